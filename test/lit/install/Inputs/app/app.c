// A user's program. It must run its loop on the device.
// CHECK: sum 499500
// CHECK: "device_runs": 1

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  setenv("KFE_PROFILE", "/dev/stdout", 1);
  long sum = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : sum)
#elif defined _OPENACC
#pragma acc parallel loop reduction(+ : sum)
#elif !defined UNMARKED
#pragma kfe parallel
#endif
  for (int i = 0; i < 1000; i++)
    sum += i;
  printf("sum %ld\n", sum);
  fflush(stdout);
}
