// A loop's tables are compressed, and several threads may need them first.

// RUN: kfe-cc -O2 -fPIC -c %s -o %t.o
// RUN: not grep -q second_array %t.o
// RUN: kfe-cc -pthread %t.o -o %t
// RUN: env KFE_OFFLOAD=require %t | FileCheck %s
// RUN: not env KFE_OFFLOAD=require %t overlap 2>&1 | FileCheck %s --check-prefix=NAMES

// A program works without the pass too.
// RUN: rm -rf %t.temps && kfe-cc -O2 -mllvm -kfe-save-temps=%t.temps -c %s -o %t.o
// RUN: %kfe-opt %t.temps/packed.annotated.ll -o %t.bc \
// RUN:   -passes=kfe-extract,kfe-pack,kfe-place-transfers,kfe-schedule,kfe-embed
// RUN: clang -O2 -c %t.bc -o %t.o && grep -q second_array %t.o
// RUN: kfe-cc -pthread %t.o -o %t
// RUN: env KFE_OFFLOAD=require %t | FileCheck %s

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, N = 1000 };
static int arrays[THREADS][2 * N];
static pthread_barrier_t start;

static void add(int *first_array, const int *second_array) {
  // NAMES: packed.c:[[#@LINE+2]]: {{.*}}'first_array' and 'second_array' overlap
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    first_array[i] += second_array[i] + i;
}

static void *run(void *array) {
  pthread_barrier_wait(&start);
  add(array, (int *)array + N);
  return NULL;
}

int main(int count, char **arguments) {
  if (count > 1)
    add(arrays[0] + 1, arrays[0]);
  pthread_t threads[THREADS];
  pthread_barrier_init(&start, NULL, THREADS);
  for (int t = 0; t < THREADS; t++)
    pthread_create(&threads[t], NULL, run, arrays[t]);
  int sum = 0;
  for (int t = 0; t < THREADS; t++) {
    pthread_join(threads[t], NULL);
    sum += arrays[t][N - 1];
  }
  // CHECK: 7992
  printf("%d\n", sum);
}
