// Copies go through pinned memory, beside the kernels where they can, and rows
// keep within the pitch.

// RUN: %{build}
// RUN: %{posed} %t %{same}
// RUN: FileCheck %s --implicit-check-not='pageable in turn {{[0-9][0-9][0-9]}}' < %t.log
// CHECK: write pinned beside kernels 4194304
// CHECK: kernel blend
// CHECK: write pinned beside kernels
// CHECK: kernel blend
// The first result comes back while the second kernel may still run.
// CHECK: read pinned beside kernels 4194304
// CHECK: rows

// With less memory free than the device claims, every loop still runs there.
// RUN: %{posed} POSE_FREE_BYTES=9000000 %t %{same}
// RUN: grep 'no room' %t.log
// RUN: %{posed} POSE_FREE_BYTES=9000000 POSE=amd %t %{same}
// RUN: grep 'no room' %t.log

// With hardly any, only the large loops are lost.
// RUN: %{posed} POSE_FREE_BYTES=100 KFE_OFFLOAD=prefer %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --check-prefix=FULL < %t.err
// FULL: runs on the host: {{.*}} memory
// RUN: %{profile} 'loops[0]["device_runs"] == 1'

#include "loops.h"

int main(void) {
  enum { N = 5000000 };
  unsigned *a = numbers(N), *b = numbers(N), *c = numbers(N), *d = numbers(N);
  blend(N, a, b);
  blend(N, c, d);
  show(N, b);
  show(N, d);
  block(700, 700, 1000, b, a + 1900);
  show(N, a);
  blend(4, a, b);
  show(4, b);
}
