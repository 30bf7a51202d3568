// What drivers are known to get wrong must still give the right answer.

// RUN: clang -O2 %{expect}
// RUN: kfe-cc -O2 %{flags} %s -lm -o %t && %{check}

// Rusticl cuts these loops short, so there the host has to run them again.
// RUN: clang -O2 -DLONG %{expect}
// RUN: kfe-cc -O2 -DLONG %{flags} %s -lm -o %t
// RUN: %{gpu} KFE_OFFLOAD=prefer KFE_PROFILE=%t.json %t 2> %t.err \
// RUN:   | diff %t.expected -
// RUN: not grep -v "after 65,535 steps" %t.err
// RUN: %{profile} 'loops[-1]["device_runs"] > 0'

#include "support.h"
#include <math.h>
#include <string.h>

enum { Rows = 3, Columns = 64, Many = 4096 };
WIDEST terms[Rows][Columns], sums[Rows];
unsigned states[Many], found[64];
signed char bytes[64];
float reals[64], folded[64][4];

// Intel's runtime would add these in several lanes.
void sumRows(int columns) {
#pragma kfe parallel
  for (int row = 0; row < Rows; row++) {
    WIDEST sum = 0;
    for (int column = 0; column < columns; column++)
      sum += terms[row][column];
    sums[row] = sum;
  }
}

// Rusticl would lose the sign of a mask that is widened to 64 bits.
long sumSome(int n) {
  long sum = 0;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (states[i] % 7 == 0)
      sum -= (long)i * n;
  return sum;
}

// Rusticl would forget the value that ends each search.
void search(int n) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    int k = i;
    while (states[k] % 5)
      k++;
    found[i] = states[k];
  }
}

// Rusticl's optimiser would miscompile each of these with its constant.
void meetConstants(int n) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    signed char byte = bytes[i];
    float real = reals[i];
    bytes[i] = real < -3 ? -128 : real > 5 ? 0 : (signed char)(2 * real);
    folded[i][0] = (byte & 1 ? 0.5f : (float)byte) * real;
    folded[i][1] = real / 0.0f > 1 ? real * 0.0f : real + 0.0f;
    folded[i][2] = byte > 0 ? -1.0f : 0.0f;
    folded[i][3] = ((__int128)(int)states[i] - 90 | 1) < byte;
  }
}

// Rusticl would misplace these arrays, and round the copy's address down.
void punPrivately(int n) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    char before[3] = {1, 2, 3}, after[3] = {4, 5, 6};
    union {
      char bytes[12];
      unsigned words[3];
    } both = {};
    before[i % 3] = after[states[i] % 3] = both.bytes[i % 12] = i;
    memcpy(both.bytes + i % 7, &states[i], sizeof *states);
    found[i] = both.words[i % 3] + before[i / 3 % 3] + after[i % 3];
  }
}

// With vectors that are longer than the array, old LLVMs lose its stores.
void fillShortArray(int n, int length) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    unsigned tile[3];
    for (int k = 0; k < length; k++)
      tile[k] = states[i + k] + 1;
    for (int k = 0; k < length; k++)
      tile[k] += k * i;
    found[i] = tile[0] + 3 * tile[length - 1];
  }
}

// One iteration is long. It overwrites its input and feeds a reduction.
long advance(int steps) {
  long total = 7;
#pragma kfe parallel
  for (int i = 0; i < Many; i++) {
    unsigned state = states[i];
    for (int step = 0; step < (i == 5 ? steps : 1); step++)
      state = (state ^ state >> 7) * 2654435761u + i;
    states[i] = state;
    total += state;
  }
  return total;
}

// In pocl's vectors, a huge or zero argument spoils the other lanes.
WIDEST mixed[Many], remainders[Many], powers[Many];
float sines[Many];
void mixLanes(int n) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    WIDEST x = mixed[i];
    remainders[i] = _Generic(x, float: fmodf, double: fmod)(x, 7.25f);
    powers[i] = _Generic(x, float: powf, double: pow)(x * x, 0.37f);
    sines[i] = sinf(x > 0 ? 1e-20f * (float)x : 1e9f);
  }
}

int main(void) {
  for (int row = 0; row < Rows; row++)
    for (int column = 0; column < Columns; column++)
      terms[row][column] = column == row ? 0x1p53 : 1;
  sumRows(Columns);
  printDigest("sums", sums, sizeof sums);
  for (int i = 0; i < 1000; i++)
    states[i] = i * 3;
  PRINT(sumSome(1000));
  search(64);
  PRINT_ARRAY(found);
  for (int i = 0; i < 64; i++)
    bytes[i] = 5 * i, reals[i] = (20 - i) * -0.3f;
  meetConstants(64);
  PRINT_ARRAY(bytes), PRINT_ARRAY(folded);
  punPrivately(64);
  PRINT_ARRAY(found);
  fillShortArray(64, 3);
  PRINT_ARRAY(found);
  for (int i = 0; i < Many; i++)
    mixed[i] = i % 3 ? (short)(i * 40503) : i % 5 - 2;
  mixLanes(Many);
  printDigest("remainders", remainders, sizeof remainders);
  int wrong = 0;
  for (int i = 0; i < Many; i++) {
    wrong += fabs(powers[i] - pow(mixed[i] * mixed[i], 0.37f)) > 0.1;
    wrong += mixed[i] > 0 && sines[i] > 1e-10f;
  }
  PRINT(wrong);
#ifdef LONG
#pragma kfe data inout(states)
  {
    PRINT(advance(10));
    PRINT(advance(70000));
    PRINT(advance(10));
  }
  printDigest("states", states, sizeof states);
#endif
}
