// Encrypts pairs of bits, applies NAND to the ciphertexts, and decrypts. NOT
// FOR REAL SECRETS; see gsw.h.

#include "gsw.h"

#include <stdint.h>
#include <stdlib.h>

typedef uint32_t ciphertext[ROWS][COLUMNS];

// The matrix that puts a column of binary digits back together.
static uint32_t gadget(int row, int column) {
  return column / BITS == row ? 1u << column % BITS : 0;
}

static void encrypt(int count, const uint32_t key[ROWS][SAMPLES],
                    const uint8_t coins[][SAMPLES][COLUMNS], const uint8_t *bit,
                    ciphertext *out) {
#pragma kfe parallel collapse(3)
#pragma omp parallel for
  for (int n = 0; n < count; n++)
    for (int row = 0; row < ROWS; row++)
      for (int column = 0; column < COLUMNS; column++) {
        uint32_t sum = bit[n] * gadget(row, column);
        for (int k = 0; k < SAMPLES; k++)
          sum += key[row][k] * coins[n][k][column];
        out[n][row][column] = sum;
      }
}

// The gadget, less a times the binary digits of b.
static void nand(int count, ciphertext *a, ciphertext *b, ciphertext *out) {
#pragma kfe parallel collapse(3)
#pragma omp parallel for
  for (int n = 0; n < count; n++)
    for (int row = 0; row < ROWS; row++)
      for (int column = 0; column < COLUMNS; column++) {
        uint32_t sum = gadget(row, column);
        for (int k = 0; k < ROWS; k++)
          for (int digit = 0; digit < BITS; digit++)
            sum -= a[n][row][k * BITS + digit] * (b[n][k][column] >> digit & 1);
        out[n][row][column] = sum;
      }
}

// The secret times the last column is the bit times 2^31, plus noise.
static void decrypt(int count, const uint32_t *secret, ciphertext *in,
                    uint8_t *bit) {
#pragma kfe parallel
#pragma omp parallel for
  for (int n = 0; n < count; n++) {
    uint32_t sum = 1u << 30;
    for (int row = 0; row < ROWS; row++)
      sum += secret[row] * in[n][row][COLUMNS - 1];
    bit[n] = sum >> 31;
  }
}

// The gates' left inputs come first in `coins` and `bit`, then the right ones.
void gsw_nand(int gates, const uint32_t *secret,
              const uint32_t key[ROWS][SAMPLES],
              const uint8_t coins[][SAMPLES][COLUMNS], const uint8_t *bit,
              uint8_t *result) {
  ciphertext *in = malloc(2 * sizeof *in * gates);
  ciphertext *out = malloc(sizeof *out * gates);
  encrypt(2 * gates, key, coins, bit, in);
  nand(gates, in, in + gates, out);
  decrypt(gates, secret, out, result);
  free(in);
  free(out);
}
