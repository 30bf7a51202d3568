// The driver is loaded early only after a run that has used it.

// RUN: kfe-cc -O2 %s -o %t && rm -rf %t.cache
// RUN: export KFE_CACHE_DIR=%t.cache KFE_OFFLOAD=require
// RUN: %t launch | grep -x 'not loaded'
// RUN: %t launch | grep -x loaded
// RUN: env LD_BIND_NOW=1 %t | grep -x 'not loaded'
// RUN: %t | grep -x loaded
// RUN: %t | grep -x 'not loaded'

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int has_driver(void) {
  char line[4096];
  int found = 0;
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps))
    found |= strstr(line, "libpocl") != NULL;
  fclose(maps);
  return found;
}

int main(int count, char **arguments) {
  static int squares[100];
  if (fork() == 0) {
    puts(has_driver() ? "loaded" : "not loaded");
    return 0;
  }
  wait(NULL);
  if (count == 1)
    return 0;
#pragma kfe parallel
  for (int i = 0; i < 100; i++)
    squares[i] = i * i;
  return squares[99] != 99 * 99;
}
