// Code that KFE has not compiled sees results after `update`, and in `host_data`.
// A routine in another file sees them at once.

// RUN: clang -O2 -DLIBRARY -c %s -o %t.library.o
// RUN: kfe-cc -O2 --offload-openacc -DROUTINE -c %s -o %t.routine.o
// RUN: kfe-cc -O2 --offload-openacc %s %t.library.o %t.routine.o -o %t
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy %t

#include <assert.h>

enum { N = 50000 };
int bump(int *a);
#pragma acc routine seq
int last(const int *a);

#if defined(LIBRARY)
int bump(int *a) { return ++a[N / 2]; }
#elif defined(ROUTINE)
int last(const int *a) { return a[N - 1]; }
#else
static int values[N];

static void add(int *a) {
#pragma acc parallel loop present(a[0 : N])
  for (int i = 0; i < N; i++)
    a[i] += 10;
}

int main(int count, char **arguments) {
  int *a = values;
#pragma acc data copy(a[0 : N]) if (count)
  {
    add(a);
#pragma acc update self(a[N / 2 : 1])
    assert(bump(a) == 11);
#pragma acc update device(a[N / 2 : 1])
    add(a);
#pragma acc host_data use_device(a)
    assert(bump(a) == 22);
    add(a);
#pragma acc serial
    assert(last(a) == 30);
  }
  assert(bump(a) == 33);
}
#endif
