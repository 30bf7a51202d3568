// What the host has zeroed is cleared on the device, and not uploaded. A later
// write by either side ends that.

// RUN: clang -O2 -w %s -o %t && %t > %t.expected
// RUN: kfe-cc -O2 %s -o %t
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_PROFILE=%t.json %t | diff %t.expected -
// RUN: %{profile} 'bytes_to_device < 2 * 400000'

#include <stdio.h>
#include <string.h>

enum { N = 100000 };
static unsigned sums[N];

static struct {
  unsigned *values;
  int count;
} view = {sums, 10};

int main(void) {
  unsigned hash = 0;
  for (int step = 0; step < 10; step++) {
    memset(sums + step, 0, sizeof sums - 4 * step);
    sums[500] = step;
    for (int pass = 0; pass < 2; pass++) {
#pragma kfe parallel
      for (int i = 0; i < N; i++)
        sums[i] += i + step;
    }
    // This loop fetches only its own range, though it loads its pointer.
    for (int i = 0; i < view.count; i++)
      hash = hash * 31 + view.values[495 + i] + view.values[i];
    view.count++;
  }
  printf("%u %u\n", hash, sums[N - 1]);
}
