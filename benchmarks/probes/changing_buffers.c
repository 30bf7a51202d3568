// Launches a loop on buffers of ever new addresses and sizes. Prints the
// resident megabytes after a tenth of the launches, and after all.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LIVE = 61 };

static double resident_megabytes(void) {
  char line[128], *after_size;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file))
    abort();
  fclose(file);
  (void)strtol(line, &after_size, 10);
  return strtod(after_size, NULL) * getpagesize() / 1e6;
}

int main(int argc, char **argv) {
  int launches = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  int *buffers[LIVE] = {0};
  for (int launch = 1; launch <= launches; launch++) {
    int n = 1 + launch * 7919L % 10007;
    int *values = malloc(n * sizeof *values);
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      values[i] = launch + i;
    if (values[n - 1] != launch + n - 1)
      abort();
    free(buffers[launch % LIVE]);
    buffers[launch % LIVE] = values;
    if (launch == launches / 10 || launch == launches)
      printf("%f\n", resident_megabytes());
  }
  for (int k = 0; k < LIVE; k++)
    free(buffers[k]);
}
