// Exact products of integer polynomials modulo x^DEGREE + 1: number-theoretic
// transforms modulo two 62-bit primes, joined by the Chinese remainder theorem.
// A spectrum has one row of DEGREE residues per prime.

#ifndef KFE_BENCHMARKS_BFV_RING_H
#define KFE_BENCHMARKS_BFV_RING_H

#include "bfv.h"

typedef unsigned __int128 wide;

enum { PRIMES = 2, SPECTRUM = PRIMES * DEGREE };

struct prime {
  uint64_t p, inverse; // p * inverse is 1 modulo 2^64.
};

// The constants are in Montgomery's form: times 2^64.
struct ring {
  struct prime primes[PRIMES];
  uint64_t roots[PRIMES][DEGREE], inverse_roots[PRIMES][DEGREE];
  uint64_t scale[PRIMES]; // Undoes DEGREE, and one product's 2^-64.
  uint64_t bridge;        // The first prime's inverse modulo the second.
};

static uint64_t plus(uint64_t a, uint64_t b, struct prime m) {
  return a + b >= m.p ? a + b - m.p : a + b;
}

static uint64_t minus(uint64_t a, uint64_t b, struct prime m) {
  return a < b ? a - b + m.p : a - b;
}

// a * b / 2^64.
static uint64_t times(uint64_t a, uint64_t b, struct prime m) {
  wide product = (wide)a * b;
  uint64_t multiple = (uint64_t)product * m.inverse;
  return minus(product >> 64, (wide)multiple * m.p >> 64, m);
}

static int64_t centred(uint64_t x) {
  return (int64_t)(x << (64 - CIPHER_BITS)) >> (64 - CIPHER_BITS);
}

static uint64_t power(uint64_t base, uint64_t exponent, uint64_t p) {
  uint64_t result = 1;
  for (; exponent; exponent /= 2, base = (wide)base * base % p)
    if (exponent % 2)
      result = (wide)result * base % p;
  return result;
}

static uint64_t montgomery(uint64_t x, uint64_t p) {
  return ((wide)x << 64) % p;
}

// The powers of `root`, in bit-reversed order.
static void tabulate(uint64_t root, struct prime m, uint64_t *table) {
  table[0] = montgomery(1, m.p);
  for (int filled = 1; filled < DEGREE; filled *= 2) {
    uint64_t step = montgomery(power(root, DEGREE / 2 / filled, m.p), m.p);
    for (int i = 0; i < filled; i++)
      table[filled + i] = times(table[i], step, m);
  }
}

static void make_ring(struct ring *ring) {
  static const uint64_t P[PRIMES] = {0x3fffffffffff0001, 0x3ffffffffffe8001};
  static const uint64_t NON_SQUARE[PRIMES] = {7, 3};
  for (int k = 0; k < PRIMES; k++) {
    struct prime m = {P[k], P[k]};
    while (m.p * m.inverse != 1) // Newton's iteration.
      m.inverse *= 2 - m.p * m.inverse;
    uint64_t root = power(NON_SQUARE[k], (m.p - 1) / 2 / DEGREE, m.p);
    ring->primes[k] = m;
    tabulate(root, m, ring->roots[k]);
    tabulate(power(root, m.p - 2, m.p), m, ring->inverse_roots[k]);
    ring->scale[k] =
        montgomery(montgomery(power(DEGREE, m.p - 2, m.p), m.p), m.p);
  }
  ring->bridge = montgomery(power(P[0], P[1] - 2, P[1]), P[1]);
}

static void transform(const struct ring *ring, int count, const int64_t *in,
                      uint64_t *spectra) {
#pragma kfe parallel collapse(3)
#pragma omp parallel for collapse(2)
  for (int poly = 0; poly < count; poly++)
    for (int k = 0; k < PRIMES; k++)
      for (int i = 0; i < DEGREE; i++) {
        int64_t x = in[poly * DEGREE + i];
        spectra[poly * SPECTRUM + k * DEGREE + i] =
            x < 0 ? x + ring->primes[k].p : (uint64_t)x;
      }

  for (int blocks = 1, half = DEGREE / 2; half > 0; blocks *= 2, half /= 2) {
#pragma kfe parallel collapse(3)
#pragma omp parallel for
    for (int row = 0; row < count * PRIMES; row++)
      for (int block = 0; block < blocks; block++)
        for (int i = 0; i < half; i++) {
          struct prime m = ring->primes[row % PRIMES];
          uint64_t *x = &spectra[row * DEGREE + 2 * half * block + i];
          uint64_t a = x[0];
          uint64_t b =
              times(x[half], ring->roots[row % PRIMES][blocks + block], m);
          x[0] = plus(a, b, m);
          x[half] = minus(a, b, m);
        }
  }
}

// Turns products of spectra back into polynomials, divided by 2^shift, rounded
// and reduced. It destroys the spectra.
static void restore(const struct ring *ring, int count, uint64_t *spectra,
                    int shift, int64_t *out) {
  for (int blocks = DEGREE / 2, half = 1; blocks > 0; blocks /= 2, half *= 2) {
#pragma kfe parallel collapse(3)
#pragma omp parallel for
    for (int row = 0; row < count * PRIMES; row++)
      for (int block = 0; block < blocks; block++)
        for (int i = 0; i < half; i++) {
          struct prime m = ring->primes[row % PRIMES];
          uint64_t *x = &spectra[row * DEGREE + 2 * half * block + i];
          uint64_t a = x[0], b = x[half];
          x[0] = plus(a, b, m);
          x[half] = times(minus(a, b, m),
                          ring->inverse_roots[row % PRIMES][blocks + block], m);
        }
  }

#pragma kfe parallel collapse(2)
#pragma omp parallel for
  for (int poly = 0; poly < count; poly++)
    for (int i = 0; i < DEGREE; i++) {
      struct prime m0 = ring->primes[0], m1 = ring->primes[1];
      const uint64_t *x = &spectra[poly * SPECTRUM + i];
      uint64_t r0 = times(x[0], ring->scale[0], m0);
      uint64_t r1 = times(x[DEGREE], ring->scale[1], m1);
      uint64_t gap = minus(r1, plus(r0, 0, m1), m1);
      wide value = r0 + (wide)m0.p * times(gap, ring->bridge, m1);
      if (value > (wide)m0.p * m1.p / 2)
        value -= (wide)m0.p * m1.p;
      out[poly * DEGREE + i] =
          centred((value + ((wide)1 << shift) / 2) >> shift);
    }
}

#endif // KFE_BENCHMARKS_BFV_RING_H
