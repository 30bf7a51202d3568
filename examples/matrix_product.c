// Multiplies two matrices on the host and on the device, and compares.
//
//   kfe-cc -O3 matrix_product.c && ./a.out [SIZE]

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int offload;

static void multiply(int n, const float *a, const float *b, float *c) {
#pragma kfe parallel collapse(2) if (offload)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

int main(int argc, char **argv) {
  long n = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
  float *a = n > 0 && n <= 20000 ? malloc(4 * n * n * sizeof *a) : NULL;
  if (!a) {
    fprintf(stderr, "the size must be from 1 to 20000, and fit in memory\n");
    return 1;
  }
  float *b = a + n * n, *on_host = b + n * n, *on_device = on_host + n * n;
  // Small integers, whose sums are exact.
  for (long i = 0; i < 2 * n * n; i++)
    a[i] = i * i % 13 - 6;

  double start = milliseconds();
  multiply(n, a, b, on_host);
  double host_end = milliseconds();
  offload = 1;
  multiply(n, a, b, on_device);
  double first_end = milliseconds();
  multiply(n, a, b, on_device);
  double device = milliseconds() - first_end, host = host_end - start;

  int same = memcmp(on_host, on_device, n * n * sizeof *a) == 0;
  printf("%ld x %ld matrices\n", n, n);
  printf("sequential      %8.1f ms\n", host);
  printf("device, first   %8.1f ms, with building the kernel\n",
         first_end - host_end);
  printf("device, again   %8.1f ms\n", device);
  printf("speed-up        %8.1fx\n", host / device);
  printf("the results %s\n", same ? "are the same" : "DIFFER");
  free(a);
  return !same;
}
