// 128-bit division, on the digit patterns that need each of its corrections.
// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 Wide;
enum { N = 20000 };

static Wide pattern(uint64_t *seed) {
  static const uint32_t edges[] = {
      0, 0, 1, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff};
  Wide value = 0;
  for (int digit = 0; digit < 4; digit++) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    value = value << 32 |
            (*seed >> 62 ? edges[*seed >> 59 & 7] : (uint32_t)(*seed >> 24));
  }
  return value >> (*seed >> 20 & 3) * (*seed >> 12 & 31);
}

int main(void) {
  static Wide x[N], y[N], results[N][2];
  uint64_t seed = 1;
  for (int i = 0; i < N; i++) {
    x[i] = pattern(&seed);
    do
      y[i] = pattern(&seed);
    while (y[i] == 0 || y[i] == (Wide)-1);
  }
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    results[i][0] = x[i] / y[i];
    results[i][1] = (__int128)x[i] % (__int128)y[i];
  }
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 2; k++)
      printf("%lx %lx\n", (uint64_t)(results[i][k] >> 64),
             (uint64_t)results[i][k]);
}
