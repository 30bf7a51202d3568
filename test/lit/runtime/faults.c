// Each OpenCL call fails in turn; Inputs/fail-each.py says what must happen.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: clang -shared -fPIC %S/Inputs/faulty-opencl.c -o %t.so
// RUN: %{python} %S/Inputs/fail-each.py %t %t.so %t.expected

#include "loops.h"

enum { N = 200000 };

int main(void) {
  unsigned *a = numbers(N);
  // Run twice over its own output, either would give another result.
  blend(N, a, a);
  printf("%u\n", total(N, a));
  blend(N, a, a);
  show(N, a);
}
