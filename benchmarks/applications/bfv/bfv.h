// BFV homomorphic encryption, as a workload. NOT FOR REAL SECRETS: the
// parameters, the randomness and the timing are all unsafe.

#ifndef KFE_BENCHMARKS_BFV_BFV_H
#define KFE_BENCHMARKS_BFV_BFV_H

#include <stdint.h>

// Polynomials are taken modulo x^DEGREE + 1. Messages have 8-bit coefficients,
// and ciphertexts 50-bit ones.
enum { DEGREE = 2048, PLAIN_BITS = 8, CIPHER_BITS = 50 };

// One polynomial each: a small secret, a uniform mask and a small error.
struct key_material {
  const int64_t *secret, *mask, *error;
};

// A batch of messages, and small random polynomials to encrypt each with.
struct plaintexts {
  const uint8_t *message;
  const int64_t *blind, *error0, *error1;
};

#endif // KFE_BENCHMARKS_BFV_BFV_H
