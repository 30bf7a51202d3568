// Resident memory does not grow with launches on ever different buffers. An
// argument gives their number.
//
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: env KFE_OFFLOAD=require %t 10000
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy %t 10000

#include "loops.h"
#include <sys/resource.h>

enum { Arena = 1 << 20 };

// If it were hidden, its copy would stay on the device, and grow to its size.
unsigned *arena;

static long peakKiB(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char **argv) {
  long launches = argc > 1 ? atol(argv[1]) : 100000, warm = 0;
  arena = numbers(Arena);
  for (long i = 0; i < launches; i++) {
    long n = 100 + i * 37 % 900;
    unsigned *fresh = malloc(n * sizeof *fresh);
    blend(n, arena + i * 7919 % (Arena - 1000), fresh);
    free(fresh);
    if (i % 1000 == 999 && i < 3000)
      warm = peakKiB();
    else if (i % 1000 == 999)
      peakKiB();
  }
  printf("grew by %ld KiB\n", peakKiB() - warm);
  return peakKiB() - warm > 1024;
}
