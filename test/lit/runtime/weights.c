// Inner loops weigh what they run, not what their counters or types span.

// RUN: %{expect}
// RUN: kfe-cc -O2 %s -o %t
// RUN: env KFE_PROFILE=%t.json %t %{same}
// RUN: %{profile} '["too small" in l["host_reason"] for l in loops] == [1, 1, 0, 1, 1]'

#include <stdio.h>

enum { N = 2000 };
static unsigned in[N + 8], out[N + 8];

int main(int argc, char **argv) {
  const int n = N * argc, width = 4 * argc;
  for (int i = 0; i < n; i++)
    in[i] = i * 7;
#pragma kfe parallel
  for (int block = 0; block < n; block += width)
    for (int i = block; i < (block + width < n ? block + width : n); i++)
      out[i] = in[i] + 1;
  printf("%u\n", out[n - 1]);
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = i; j < i + width; j++)
      out[i] += in[j];
  printf("%u\n", out[n / 2]);
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      out[i] ^= in[j];
  printf("%u\n", out[n - 1]);
#pragma kfe parallel
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < (i == 5 ? width : 1); j++)
      out[i] = out[i] * 3 + j;
  printf("%u\n", out[5]);
#pragma kfe parallel
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < (int)(in[i] >> j); j++)
      out[i] += j;
  printf("%u\n", out[99]);
}
