#include "kfe/bench.h"
#include "bfv.h"

#include <array>
#include <cstring>

using namespace kfe::bench;

/// Adds the schoolbook product of two messages to \p Sum.
static void addProduct(const uint8_t *X, const uint8_t *Y, uint8_t *Sum) {
  for (int I = 0; I < DEGREE; ++I) {
    for (int J = 0; I + J < DEGREE; ++J)
      Sum[I + J] += X[I] * Y[J];
    for (int J = DEGREE - I; J < DEGREE; ++J)
      Sum[I + J - DEGREE] -= X[I] * Y[J];
  }
}

void describe(Benchmark &B) {
  int Count = B.size({.Usual = 64, .Quick = 2}), N = Count * DEGREE;
  auto Within = [&](double Bound, int Size) {
    return B.array<int64_t>("random", Role::Input, Size, -Bound, Bound);
  };
  key_material Key = {Within(2, DEGREE), Within(0x1p49, DEGREE),
                      Within(5, DEGREE)};
  std::array<plaintexts, 3> In;
  for (plaintexts &Batch : In)
    Batch = {B.array<uint8_t>("message", Role::Input, N, 0, 256), Within(2, N),
             Within(5, N), Within(5, N)};
  auto Result = B.array<uint8_t>("result", Role::Output, N);
  B.program<void(int, key_material, const plaintexts *, uint8_t *)>(
      "bfv", [=](auto *Compute) { Compute(Count, Key, In.data(), Result); });

  auto Plain = B.array<uint8_t>("plain", Role::Scratch, N);
  std::memcpy(Plain, In[2].message, N);
  for (int First = 0; First < N; First += DEGREE)
    addProduct(In[0].message + First, In[1].message + First, &Plain[First]);
  B.verify("decryption gives x * y + z",
           [=] { return std::memcmp(Result, Plain, N) == 0; });
}
