// The threads of a team share what is on the device.
//
// RUN: clang -w -fopenmp %s -o %t.threads && %t.threads > %t.expected
// RUN: kfe-cc -O2 --offload-openmp %s -o %t
// RUN: %{shared} %t %{same}
// RUN: %{copy} %t %{same}
// RUN: %{copy} %t together
// RUN: %{profile} 'bytes_to_device < 41000' 'bytes_from_device < 41000'

#include <omp.h>
#include <stdio.h>

enum { N = 10000, Threads = 3 };
unsigned field[N], seen[Threads];

static void together(void) {
  for (int step = 0; step < 5; step++) {
#pragma omp parallel num_threads(Threads)
    for (int pass = 0; pass < 2; pass++) {
      int me = omp_get_thread_num();
#pragma omp for
      for (int i = 0; i < N; i++)
        field[i] = field[i] * 3 + i;
      seen[me] += field[me + 5];
#pragma omp barrier
#pragma omp single
      field[1] += seen[0];
    }
  }
}

// The first thread's launch covers elements that the others are writing.
static void racing(void) {
#pragma omp parallel num_threads(Threads)
  for (int step = 0; step < 20; step++) {
    int me = omp_get_thread_num();
    if (me == 0) {
#pragma kfe parallel
      for (int i = 0; i < N; i++)
        if (i % 100 == 0)
          field[i] += step;
    } else {
      for (int i = me; i < N; i += 100)
        field[i] += step;
    }
#pragma omp barrier
#pragma omp for
    for (int i = 0; i < N; i++)
      field[i] *= 3;
  }
}

int main(int argc, char **argv) {
  together();
  if (argc == 1)
    racing();
  unsigned total = 0;
  for (int i = 0; i < N; i++)
    total = total * 31 + field[i];
  printf("%u %u %u\n", total, seen[0], seen[Threads - 1]);
}
