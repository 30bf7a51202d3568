// A driver rejects a program, with a status that OpenCL does not know.

// RUN: %{build}

// The tuned variant gives way to the plain one.
// RUN: rm -rf %t.cache && %{posed} KFE_CACHE_DIR=%t.cache POSE_REJECT='get_global_id(1)' %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --check-prefix=TUNED --implicit-check-not=kfe: < %t.err
// TUNED: kfe: warning: {{.*}}builds.c:[[#]]: this loop runs in a slower form because {{.*}} -9999
// RUN: grep 'kernel rows_.*_gpu_plain' %t.log

// Only the loop that has no variant left runs on the host.
// RUN: rm -rf %t.cache && %{posed} KFE_CACHE_DIR=%t.cache POSE_REJECT=rows_ KFE_OFFLOAD=prefer %t 2> %t.err | diff %t.expected -
// RUN: %{profile} '[l["device_runs"] for l in loops] == [0, 1]'

// A program whose extensions are rejected is built without them.
// RUN: rm -rf %t.cache && %{posed} KFE_CACHE_DIR=%t.cache POSE_REJECT=KFE_NO_EXTENSIONS %t %{same}

#include "loops.h"

static void rows(int n, unsigned *a) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += i * j;
}

int main(void) {
  enum { N = 100 };
  unsigned *a = numbers(N * N), sum = 0;
  rows(N, a);
  rows(N, a);
#pragma kfe parallel
  for (int i = 0; i < N * N; i++)
    sum += a[i] * i;
  printf("%u\n", sum);
}
