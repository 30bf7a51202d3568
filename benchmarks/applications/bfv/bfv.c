// Encrypts three batches of messages, computes x * y + z on the ciphertexts,
// and decrypts. NOT FOR REAL SECRETS; see bfv.h.

#include "ring.h"

#include <stdlib.h>

enum { SCALE_BITS = CIPHER_BITS - PLAIN_BITS };

// It decrypts as c0 + c1 s + c2 s^2. Only a product has a third part.
struct ciphertexts {
  int64_t *c0, *c1, *c2;
};

struct context {
  struct ring ring;
  uint64_t secret[SPECTRUM], public0[SPECTRUM], public1[SPECTRUM];
};

// Room for the spectra of batches.
struct workspace {
  uint64_t *a0, *a1, *b0, *b1, *product;
};

// Multiplies each polynomial by a key, which is given as a spectrum.
static void times_key(const struct ring *ring, int count, const int64_t *in,
                      const uint64_t *key, uint64_t *spectra, int64_t *out) {
  transform(ring, count, in, spectra);
#pragma kfe parallel collapse(2)
#pragma omp parallel for
  for (int poly = 0; poly < count; poly++)
    for (int i = 0; i < SPECTRUM; i++)
      spectra[poly * SPECTRUM + i] =
          times(spectra[poly * SPECTRUM + i], key[i], ring->primes[i / DEGREE]);
  restore(ring, count, spectra, 0, out);
}

static void add_to(int count, int64_t *sum, const int64_t *term) {
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < count * DEGREE; i++)
    sum[i] = centred(sum[i] + term[i]);
}

static void make_keys(struct context *c, struct key_material key,
                      struct workspace w, int64_t *spare) {
  transform(&c->ring, 1, key.secret, c->secret);
  transform(&c->ring, 1, key.mask, c->public1);
  times_key(&c->ring, 1, key.mask, c->secret, w.product, spare);
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < DEGREE; i++)
    spare[i] = centred(key.error[i] - spare[i]);
  transform(&c->ring, 1, spare, c->public0);
}

static void encrypt(const struct context *c, int count, struct plaintexts in,
                    struct workspace w, struct ciphertexts out) {
  times_key(&c->ring, count, in.blind, c->public0, w.product, out.c0);
  times_key(&c->ring, count, in.blind, c->public1, w.product, out.c1);
  int n = count * DEGREE;
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out.c0[i] += (int64_t)in.message[i] << SCALE_BITS;
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out.c0[i] = centred(out.c0[i] + in.error0[i]);
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out.c1[i] = centred(out.c1[i] + in.error1[i]);
}

static void multiply(const struct ring *ring, int count, struct ciphertexts a,
                     struct ciphertexts b, struct workspace w,
                     struct ciphertexts out) {
  transform(ring, count, a.c0, w.a0);
  transform(ring, count, a.c1, w.a1);
  transform(ring, count, b.c0, w.b0);
  transform(ring, count, b.c1, w.b1);
  int n = count * SPECTRUM;
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    struct prime m = ring->primes[i / DEGREE % PRIMES];
    w.product[i] =
        plus(times(w.a0[i], w.b1[i], m), times(w.a1[i], w.b0[i], m), m);
  }
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    w.a0[i] = times(w.a0[i], w.b0[i], ring->primes[i / DEGREE % PRIMES]);
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    w.a1[i] = times(w.a1[i], w.b1[i], ring->primes[i / DEGREE % PRIMES]);
  restore(ring, count, w.a0, SCALE_BITS, out.c0);
  restore(ring, count, w.product, SCALE_BITS, out.c1);
  restore(ring, count, w.a1, SCALE_BITS, out.c2);
}

// By Horner's rule, in place in the third part.
static void decrypt(const struct context *c, int count, struct ciphertexts in,
                    struct workspace w, uint8_t *message) {
  times_key(&c->ring, count, in.c2, c->secret, w.product, in.c2);
  add_to(count, in.c2, in.c1);
  times_key(&c->ring, count, in.c2, c->secret, w.product, in.c2);
  add_to(count, in.c2, in.c0);
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < count * DEGREE; i++)
    message[i] = (in.c2[i] + (INT64_C(1) << (SCALE_BITS - 1))) >> SCALE_BITS;
}

void bfv(int count, struct key_material key, const struct plaintexts in[3],
         uint8_t *result) {
  size_t polys = (size_t)count * DEGREE, spectra = (size_t)count * SPECTRUM;
  struct context *c = malloc(sizeof *c);
  int64_t *parts = malloc(7 * polys * sizeof *parts);
  uint64_t *room = malloc(5 * spectra * sizeof *room);
  struct workspace w = {room, room + spectra, room + 2 * spectra,
                        room + 3 * spectra, room + 4 * spectra};
  struct ciphertexts x = {parts, parts + polys, NULL};
  struct ciphertexts y = {parts + 2 * polys, parts + 3 * polys, NULL};
  struct ciphertexts sum = {parts + 4 * polys, parts + 5 * polys,
                            parts + 6 * polys};

  make_ring(&c->ring);
  make_keys(c, key, w, parts);
  encrypt(c, count, in[0], w, x);
  encrypt(c, count, in[1], w, y);
  multiply(&c->ring, count, x, y, w, sum);
  encrypt(c, count, in[2], w, x);
  add_to(count, sum.c0, x.c0);
  add_to(count, sum.c1, x.c1);
  decrypt(c, count, sum, w, result);
  free(c);
  free(parts);
  free(room);
}
