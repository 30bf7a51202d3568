// On a GPU, a launch that may take long runs in slices.

// RUN: %{build}
// RUN: %{posed} POSE_UNITS=1 %t %{same}
// RUN: %{profile} 'loops[0]["device_runs"] == 1' 'kernel_launches > 2'

#include "../execution/Inputs/support.h"

enum { N = 5001 };
unsigned seeds[N];

// The estimate cannot know that the inner loop seldom runs.
NOINLINE static void churn(int steps) {
  unsigned long total = 3;
  int last = -1;
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    unsigned x = seeds[i];
    if (x % 5000 == 4999)
      for (int step = 0; step < steps; step++)
        x = x * x + step;
    seeds[i] = x + i;
    total += x;
    if (x % 7 == 0)
      last = i;
  }
  PRINT(total);
  PRINT(last);
  PRINT_ARRAY(seeds);
}

int main(void) {
  for (int i = 0; i < N; i++)
    seeds[i] = i;
  churn(1 << 20);
}
