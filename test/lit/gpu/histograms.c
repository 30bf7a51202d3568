// A small section's reduction fills the device with under 4 MB of scratch memory,
// and real sums do not depend on timing.

// RUN: %{build}
// RUN: %{posed} %t %{same}
// RUN: FileCheck %s < %t.log
// RUN: awk '$1 == "buffer" && $2 >= 4000000' %t.log | count 0
// CHECK: kernel count_{{[0-9]+}}_gpu 270336
// CHECK: kernel weigh_{{[0-9]+}}_gpu {{[0-9]{6}$}}
// CHECK: kernel weigh_{{[0-9]+}}_gpu_fold

// RUN: kfe-cc -O2 %{flags} -mllvm -kfe-save-temps=%t.temps -c %s -o %t.o
// RUN: FileCheck %s --check-prefix=KERNEL < %t.temps/histograms.cl
// KERNEL-LABEL: kernel void weigh_{{[0-9]+}}_gpu(
// KERNEL-NOT: atom
// KERNEL: kernel void

#include <stdio.h>

enum { N = 1000003, BINS = 256 };
static unsigned char data[N];
static int counts[BINS];
static float weights[BINS];

static void count(void) {
#pragma kfe parallel reduction(+ : counts[0 : BINS])
  for (int i = 0; i < N; i++)
    counts[data[i]]++;
}

static long weigh(void) {
  long odd = 0;
#pragma kfe parallel reduction(+ : weights[0 : BINS])
  for (int i = 0; i < N; i++) {
    weights[data[i]] += i % 8;
    if (i % 3) {
      weights[data[i] / 2] += 1;
      odd += i & 1;
    }
  }
  return odd;
}

int main(void) {
  for (int i = 0; i < N; i++)
    data[i] = i * 2654435761U >> 24;
  count();
  printf("%ld\n", weigh());
  for (int i = 0; i < BINS; i++)
    printf("%d %.0f\n", counts[i], weights[i]);
}
