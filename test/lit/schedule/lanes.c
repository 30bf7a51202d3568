// Whole-body widening: masks, divergent loops, and each kind of access.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t %{same}

#include "guarded.h"
#include <math.h>

NOINLINE static void branches(int n, int mode) {
  RANDOM(int, x, n, 5, 1);
  RANDOM(int, y, n, 1000, 1);
  INEXACT(z, n);
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: 16 lanes across level 0
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float v = z[i], root = sqrtf(v + 1) / sqrtf(v + 2);
    if (x[i] == 4)
      continue;
    if (x[i] != 0) {
      y[i] = mode ? y[i] / x[i] : y[i] % x[i];
      if (i + 1 < n && x[i + 1] > 2)
        root = sqrtf(root) / 3;
    } else if (mode) {
      root = -root;
    }
    z[i] = root;
  }
  SHOW(y);
  SHOW(z);
}

NOINLINE static void escapes(int n, int rounds) {
  INEXACT(c, n);
  RANDOM(int, steps, n, 1, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes{{.*}} interleaved chunks
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    int total = 0, last = -1;
    float start = c[i];
    for (int round = 0; round < rounds; round++) {
      float z = start * round;
      int k = 0;
      while (z < 4) {
        z = z * z + start;
        if (++k == 40)
          break;
        if (z > 3.9f && z < 4)
          goto done;
        if (k % 3 == 0)
          continue;
        last = k;
      }
      total += k;
    }
  done:
    steps[i] = total * 64 + last;
  }
  SHOW(steps);
}

NOINLINE static void strides(int n, int gap) {
  RANDOM(unsigned char, rgb, 3 * n, 256, 1);
  RANDOM(unsigned char, swapped, 3 * n, 256, 1);
  RANDOM(short, pairs, 2 * n - 1, 999, 1);
  RANDOM(int, order, n, n, 1);
  INEXACT(far, (n - 1) * gap + 1);
  INEXACT(back, n);
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    swapped[3 * i + 2] = rgb[3 * i] * 3 / 4;
    swapped[3 * i] = rgb[3 * i + 2] + pairs[2 * i];
    swapped[3 * i + 1] = rgb[3 * i + 1] >> 1;
    pairs[2 * i] = rgb[order[i]];
    back[n - 1 - i] += sqrtf(far[i * gap]);
    far[i * gap] = i;
  }
  SHOW(swapped);
  SHOW(pairs);
  SHOW(far);
  SHOW(back);
}

NOINLINE static void privateArrays(int n, int length) {
  INEXACT(x, n);
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 0
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float powers[24];
    union {
      unsigned words[4];
      unsigned char bytes[16];
    } mixed = {{i, i * 77, i * 991, 5}};
    powers[0] = x[i];
    for (int k = 1; k < length; k++) {
      powers[k] = 1;
      if (powers[k - 1] < 0.9f)
        powers[k] = sqrtf(powers[k - 1]);
    }
    x[i] = powers[i % length] + mixed.bytes[i % 16];
  }
  SHOW(x);
}

NOINLINE static void state(int n) {
  RANDOM(int, x, n, 50, 1);
  WIDEST sum = 0.5;
  int least = 99, where = -1;
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 0
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    sum += x[i] * 0.25f;
    if (x[i] < least)
      least = x[i], where = i;
  }
  printf("%g %d %d\n", (double)sum, least, where);
}

/// The narrow index wraps in the middle of a vector.
NOINLINE static void wrappingIndex(unsigned n, unsigned start) {
  INEXACT(x, n + 9);
  INEXACT(y, n);
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes{{.*}} boundaries peeled
#pragma kfe parallel
  for (unsigned i = 0; i < n; i++)
    if (i + start < n)
      y[i] = sqrtf(x[i + start]);
  SHOW(y);
}

NOINLINE static void histogram(int n, int bins) {
  INEXACT(x, n);
  RANDOM(int, counts, bins, 9, 1);
  RANDOM(int, sums, bins, 9, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes{{.*}} atomic targets privatised
#pragma kfe parallel reduction(+ : sums[0 : bins])
  for (int i = 0; i < n; i++) {
    int bin = (unsigned)(sqrtf(sqrtf(x[i])) * 50) % 4096u;
    if (bin < bins) {
#pragma kfe atomic
      counts[bin]++;
      sums[bin] += i;
    }
  }
  SHOW(counts);
  SHOW(sums);
}

NOINLINE static void channels(int n) {
  RANDOM(unsigned char, pixels, 3 * n, 256, 1);
  RANDOM(signed char, noise, 3 * n, 256, 1);
  int total = 0;
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes across level 0{{.*}} short level
#pragma kfe parallel collapse(2)
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 3; c++) {
      // Only some of these fit in 16 bits.
      int p = pixels[3 * i + c], q = noise[3 * i + c];
      int mixed = (p * q - 9) / 4 + ((p * 200) >> 7) + (q - p) % 7;
      pixels[3 * i + c] = mixed > 255 ? 255 : mixed < 0 ? -mixed >> 6 : mixed;
      total += p * p + c;
    }
  SHOW(pixels);
  PRINT(total);
}

// Several lanes hold the greatest value, and the first place must win.
NOINLINE static void firstPlace(int n) {
  RANDOM(int, x, n, 40, 1);
  RANDOM(int, y, n, 1000, 1);
  int best = -1, place = -1;
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (x[i] > best) {
      best = x[i];
      place = i;
    }
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i] += x[i] * place + best;
  SHOW(y);
}

int main(void) {
  static const int sizes[] = {1, 15, 16, 17, 130, 1037};
  for (int s = 0; s < 6; s++) {
    int n = sizes[s];
    branches(n, s % 2);
    escapes(n, s);
    strides(n, 1 + 2 * s);
    privateArrays(n, 4 * s + 1);
    state(n);
    wrappingIndex(n, s % 2 ? -5u : 3);
    histogram(n, 48);
    channels(n);
  }
  firstPlace(4099);
}
