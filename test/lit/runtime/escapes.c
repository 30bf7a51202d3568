// A call fetches only the arrays that it could reach.
//
// RUN: clang -c %S/Inputs/unseen.c -o %t.o
// RUN: clang -w %{flags} %s %t.o -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-cc -O0 %{flags} %s %t.o -o %t && %{copy} %t %{same}
// RUN: kfe-cc -O2 %{flags} %s %t.o -o %t && %{shared} %t %{same}
// RUN: %{copy} %t %{same}
// RUN: %{copy} %t hidden
// RUN: %{profile} 'bytes_to_device == 3 * 40000' 'bytes_from_device < 40100'
// RUN: %{copy} %t known size
// RUN: %{profile} 'loops[0]["inspections"] == 0'

#include "unseen.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 10000 };

#define ADVANCE(a)                                                             \
  _Pragma("kfe parallel") for (long i = 0; i < N; i++) a[i] = a[i] * 3 + i

static unsigned fixed[N], *held;
static void advance(unsigned *a) { ADVANCE(a); }

static void hidden(void) {
  unsigned *local = calloc(N, sizeof *local);
  held = calloc(N, sizeof *held);
  for (int step = 0; step < 5; step++) {
    advance(local), advance(held), advance(fixed);
    idle();
    printf("%u %u %u\n", local[9], held[9], fixed[9]);
  }
  free(local), free(held);
}

static unsigned shown[N], *shared;
static unsigned look(void) { return shown[3] + shared[4]; }

static void reachable(void) {
  struct {
    unsigned *cells;
  } box = {calloc(N, 4)}, copy;
  unsigned *given = calloc(N, 4), *disguised = calloc(N, 4),
           *stored = calloc(N, 4);
  unsigned **table = malloc(sizeof *table);
  shared = calloc(N, 4), *table = stored, copy = box;
  for (int step = 0; step < 2; step++) {
    keep(given + 1);
    ADVANCE(given);
    printf("%u\n", peek(2));
    keep((unsigned *)((unsigned long)disguised + 4));
    ADVANCE(disguised);
    printf("%u\n", peek(2));
    keep(copy.cells);
    ADVANCE(box.cells);
    printf("%u\n", peek(2));
    keep(*table);
    ADVANCE(stored);
    printf("%u\n", peek(2));
    ADVANCE(shown);
    ADVANCE(shared);
    printf("%u\n", call(look));
  }
}

// A block's size bounds the subscripts.
static void gather(void) {
  unsigned *table = calloc(N, 4), *index = calloc(N, 4), *found = calloc(N, 4);
  for (long i = 0; i < N; i++)
    table[i] = i, index[i] = i * 7 % N;
#pragma kfe parallel
  for (long i = 0; i < N; i++)
    found[i] = table[index[i]];
  printf("%u\n", found[N - 1]);
}

int main(int argc, char **argv) {
  if (argc != 2)
    gather();
  if (argc != 3)
    hidden();
  if (argc == 1)
    reachable();
}
