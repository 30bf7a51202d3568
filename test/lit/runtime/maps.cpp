// OpenMP's mapped sections stay on the device while unseen code runs.
//
// RUN: clang -c %S/Inputs/unseen.c -o %t.o
// RUN: clang++ -w %{flags} %s %t.o -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-c++ -O0 -Werror --offload-openmp %{flags} %s %t.o -o %t
// RUN: %{copy} %t %{same}
// RUN: kfe-c++ -O2 -g -Werror --offload-openmp %{flags} %s %t.o -o %t
// RUN: %{shared} %t %{same}
// RUN: %{copy} %t %{same}
// RUN: %{copy} KFE_MEMORY_LIMIT=100K %t %{same}
// RUN: %{copy} %t steps
// RUN: %{profile} 'bytes_to_device == bytes_from_device == 40000'
// RUN: %{copy} %t forms
// RUN: %{profile} 'bytes_to_device == bytes_from_device == 3 * 40000'
// RUN: %{copy} %t declared
// RUN: %{profile} 'bytes_to_device == 40000' 'bytes_from_device <= 40000'
// RUN: %{copy} %t extents
// RUN: %{profile} 'all(l["inspections"] == 0 for l in loops)'

#include "unseen.h"
#include <cstdio>
#include <cstring>
#include <vector>

enum : long { N = 10000 };

static void advance(unsigned *A) {
#pragma omp target teams distribute parallel for map(A[0 : N])
  for (long I = 0; I < N; I++)
    A[I] = A[I] * 3 + I;
}

static void advanceSome(unsigned *A) {
#pragma omp target teams distribute parallel for map(A[ : N])
  for (long I = 0; I < N; I++)
    if (A[I] % 3 != 1)
      A[I] += I;
}

// The scratch array is never copied.
static void steps(unsigned *A, unsigned *B) {
#pragma omp target data map(A[0 : N]) map(alloc : B[0 : N])
  for (int Step = 0; Step < 5; Step++) {
#pragma omp target teams distribute parallel for nowait depend(out : B[0])
    for (long I = 0; I < N; I++)
      B[I] = A[N - 1 - I];
    idle();
#pragma omp target teams distribute parallel for nowait depend(in : B[0])
    for (long I = 0; I < N; I++)
      A[I] += B[I];
#pragma omp taskwait
    idle();
  }
  idle();
  memset(B, 0, N * sizeof *B);
}

static unsigned *Watched;
static unsigned watch() { return Watched[7]; }

static void seenAccesses(unsigned *A, unsigned *) {
  Watched = A;
#pragma omp target data map(A[0 : N])
  for (auto *Kernel : {advance, advanceSome}) {
    Kernel(A);
    idle();
    printf("%u %u\n", A[5], call(watch));
    A[9] = 4;
    Kernel(A);
    idle();
    unsigned Total = 0;
    for (long I = 0; I < N; I++)
      Total += A[A[I] % N];
    printf("%u\n", Total);
  }
}

// Older results must not replace what unseen code has written.
static void unseenWrites(unsigned *A, unsigned *B) {
#pragma omp target data map(A[0 : N])
  for (auto *Kernel : {advance, advanceSome}) {
    fill(A, N, 0);
#pragma omp target update to(A[0 : N])
    Kernel(A);
    fill(A, N, 0);
#pragma omp target update to(A[0 : N])
    Kernel(A);
    fill(A + 10, 5, 77);
    printf("%u %u\n", A[9], A[10]);
#pragma omp parallel for
    for (long I = 0; I < N; I++)
      B[I] += A[I];
#pragma omp target update to(A[10 : 5])
    Kernel(A);
#pragma omp target update from(A[100 : 50])
    printf("%u\n", sum(A + 100, 50));
  }
}

// A loop outside `target` works on the host's copy.
static void hostLoops(unsigned *A, unsigned *) {
#pragma omp parallel for
  for (long I = 0; I < N; I++)
    A[I] += 2;
#pragma omp target enter data map(to : A[0 : N])
  printf("%u\n", sum(A, N));
#pragma omp parallel for
  for (long I = 0; I < N; I++)
    A[I] ^= I;
  printf("%u\n", sum(A, N));
#pragma omp target teams distribute parallel for if (A[0] == 12345)
  for (long I = 0; I < N; I++)
    A[I] *= 5;
  printf("%u\n", sum(A, N));
#pragma omp target exit data map(delete : A[0 : N])
}

template <typename T> struct Field {
  std::vector<T> Store = std::vector<T>(N, 1);
  T *Cells = Store.data();
  T Rows[100][100] = {};
};

static void forms(unsigned *A, unsigned *) {
  Field<unsigned> F;
  unsigned *Moved = A;
#pragma omp target data map(F.Cells[0 : F.Store.size()], F.Rows[ : ][0 : 100])
#pragma omp target data map(Moved[0 : N])
  {
    Moved = nullptr;
    for (int Step = 0; Step < 3; Step++) {
      advance(A), advance(F.Cells), advance(F.Rows[0]);
      idle();
    }
  }
  printf("%u %u\n", sum(F.Cells, N), sum(F.Rows[0], N));
}

#pragma omp declare target
unsigned Table[N];
#pragma omp end declare target

static void declared(unsigned *, unsigned *) {
  for (int Step = 0; Step < 4; Step++) {
#pragma omp target teams distribute parallel for
    for (long I = 0; I < N; I++)
      Table[I] += I;
    idle();
  }
#pragma omp target update from(Table[3 : 4])
  printf("%u\n", sum(Table + 3, 4));
}

// No inspector could tell where this writes.
static void extents(unsigned *A, unsigned *B) {
  unsigned Used = 0;
#pragma omp target teams distribute parallel for map(A[0 : N], B[0 : N], Used)
  for (long I = 0; I < N; I++)
    if (A[A[I]] % 2) {
      unsigned At;
#pragma omp atomic capture
      At = Used += 1 + A[I] % 2;
#pragma omp atomic
      B[At / 4] += 0;
    }
  printf("%u\n", Used);
}

int main(int Count, char **Words) {
  const std::pair<const char *, void (*)(unsigned *, unsigned *)> Tests[] = {
      {"steps", steps},    {"seen", seenAccesses}, {"unseen", unseenWrites},
      {"host", hostLoops}, {"forms", forms},       {"declared", declared},
      {"extents", extents}};
  for (auto [Name, Test] : Tests) {
    if (Count > 1 && strcmp(Words[1], Name))
      continue;
    std::vector<unsigned> A(N), B(N);
    for (long I = 0; I < N; I++)
      A[I] = I * 7 % N;
    Test(A.data(), B.data());
    printf("%s %u %u\n", Name, sum(A.data(), N), sum(B.data(), N));
  }
}
