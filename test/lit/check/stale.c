// A host write is found even when it stores what the host's copy last held, and
// checking fetches neither the region's results nor the values that are scattered.
// RUN: kfe-cc -O2 %s -o %t
// DEFINE: %{run} = env KFE_CHECK=1 KFE_MEMORY=copy KFE_OFFLOAD=require KFE_PROFILE=%t.json %t
// RUN: not %{run} forget 2>&1 | FileCheck %s --check-prefix=FORGOT
// RUN: %{run} | FileCheck %s --check-prefix=RIGHT
// RUN: FileCheck %s --check-prefix=BYTES < %t.json
// FORGOT: the host wrote to 'sums'
// RIGHT: 1 8 1
// BYTES: "bytes_from_device": 8000,

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 1000;
  int *sums = calloc(n, sizeof *sums), *moved = calloc(n, sizeof *moved);
  int *to = calloc(n, sizeof *to);
  for (int i = 0; i < n; i++)
    to[i] = n - 1 - i;
#pragma kfe data inout(sums[0 : n]) out(moved[0 : n]) in(to[0 : n])
  for (int step = 0; step < 8; step++) {
    sums[0] = 0;
    if (argc == 1) {
#pragma kfe update device(sums[0 : 1])
    }
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      sums[i]++;
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      moved[to[i]] = sums[i];
  }
  printf("%d %d %d\n", sums[0], sums[1], moved[n - 1]);
}
