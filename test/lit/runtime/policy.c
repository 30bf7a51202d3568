// Under `auto`, short loops never start OpenCL, whatever their bounds suggest.
// The profile says why, and a loop that could not be offloaded is still told.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: rm -rf %t.cache
// RUN: env KFE_CACHE_DIR=%t.cache KFE_PROFILE=%t.json %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --implicit-check-not=kfe: < %t.err
// RUN: %{profile} 'device is None' \
// RUN:   '[l["host_runs"] for l in loops] == [3000, 3000, 1, 1, 2]' \
// RUN:   'all("too small" in l["host_reason"] for l in loops[:2])' \
// RUN:   'all("(estimated) on the device" in l["host_reason"] for l in loops[2:4])' \
// RUN:   'all("KFE_OFFLOAD=prefer" in l["host_reason"] for l in loops[:4])'
// RUN: env KFE_CACHE_DIR=%t.cache %t 2> %t.err | diff %t.expected -
// CHECK: kfe: warning: {{.*}} 'to' and 'from' overlap

#include "loops.h"

int main(int argc, char **argv) {
  const int n = argc << 8, limit = argc << 20;
  unsigned *data = numbers(limit + 1);
  double sum = 0;
  // A sample finds that the inner loops end early, or are skipped.
  for (int step = 0; step < 3000; step++) {
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      for (int k = 0; k < limit && data[i + k] % 2; k++)
        sum += 1;
  }
  for (int step = 0; step < 3000; step++) {
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      if (data[i] == 1234567)
        for (int k = 0; k < limit; k++)
          sum += k;
  }
  // A sample sees an iteration's own writes, and leaves memory alone.
#pragma kfe parallel
  for (int i = 0; i < 8 * n; i++) {
    data[i] = data[i] % 8 + 200;
    while (--data[i] > 100)
      sum += 1;
  }
#pragma kfe parallel
  for (int i = 0; i < limit; i++)
    sum += data[i] % 4;
  for (int step = 0; step < 2; step++)
    blend(limit / 8, data, data + 1);
  printf("%.0f %u\n", sum, data[limit / 8]);
}
