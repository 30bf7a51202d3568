#ifndef KFE_BENCHMARKS_PROBES_CLOCK_H
#define KFE_BENCHMARKS_PROBES_CLOCK_H

#include <time.h>

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

#endif // KFE_BENCHMARKS_PROBES_CLOCK_H
