// Every form of reduction. The sums are of small whole numbers, so their order
// does not show.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -lm -o %t && %{check}

#include "support.h"
#include <complex.h>
#include <math.h>
#include <stdbool.h>

NOINLINE static void inferred(int n, const int *x) {
  WIDEST sum = 0.5, sign = 1;
  float low = 1e9f, high = -1e9f, nearest = 1e9f;
  unsigned long product = 3;
  unsigned char parity = 0;
  unsigned common = ~0u, seen = 0;
  short largest = 0;
  bool positive = true, special = false;
  int where = -1, found = 0, turn = 5;
  __int128 wide = 1;
  float complex centre = I;
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    sum -= x[i];
    sign *= x[i] % 2 ? -1 : 1;
    turn *= x[i] % 3 ? 1 : -1;
    low = fminf(low, x[i]);
    if (x[i] > high)
      high = x[i];
    product *= x[i] | 1;
    parity ^= x[i];
    common &= x[i] | 0x50;
    seen |= 1u << x[i] % 23;
    largest = largest > (short)x[i] ? largest : (short)x[i];
    positive = positive && x[i] > 0;
    special = special || x[i] == 77;
    wide += (__int128)x[i] << 61;
    centre += x[i] + i % 5 * I;
    if (x[i] == 13)
      found = 4;
    float distance = fabsf(x[i] - 40.5f);
    if (distance < nearest) {
      nearest = distance;
      where = i;
    }
  }
  PRINT(sum), PRINT(sign), PRINT(low), PRINT(high), PRINT(product % 1000003);
  PRINT(parity), PRINT(common), PRINT(seen), PRINT(largest), PRINT(positive);
  PRINT(special), PRINT(wide), PRINT(crealf(centre)), PRINT(cimagf(centre));
  PRINT(found), PRINT(nearest), PRINT(where), PRINT(turn);
}

NOINLINE static void declared(int n, const int *x, int groups, float *sums,
                              long *tops) {
  int total = 1, least = 50, all = 1;
  unsigned masks[3] = {1, 2, 4};
#pragma kfe parallel reduction(+ : total, sums[1 : groups])                    \
    reduction(min : least) reduction(max : tops[0 : groups])                   \
        reduction(&& : all) reduction(^ : masks)
  for (int i = 0; i < n; i++) {
    int group = x[i] % groups;
    total += x[i];
    least = x[i] < least ? x[i] : least;
    all = all && x[i] < 99;
    sums[1 + group] += x[i];
    if (i > tops[group])
      tops[group] = i;
    masks[i % 3] ^= x[i];
  }
  PRINT(total), PRINT(least), PRINT(all), PRINT_ARRAY(masks);
}

int main(void) {
  static int x[1500];
  static float sums[72];
  static long tops[72];
  for (int i = 0; i < 1500; i++)
    x[i] = randomBelow(100);
  for (int n = 0; n < 1500; n = 11 * n + 1) {
    inferred(n, x);
    declared(n, x, n % 70 + 1, sums, tops);
    PRINT_ARRAY(sums), PRINT_ARRAY(tops);
  }
}
