// One program gives the same output however it is built.

// RUN: clang %{expect}
// RUN: kfe-cc -O0 %{flags} %s -o %t && %{cpu} %t %{same}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}
// RUN: %{cpu} kfe-run -O2 -I%S/Inputs %s %{same}

// RUN: clang -O2 -fpass-plugin=%kfe-plugin %{flags} %s -L%kfe-lib -lkfe \
// RUN:   -Wl,-rpath,%kfe-lib -o %t && %{cpu} %t %{same}

// RUN: kfe-run -O2 -I%S/Inputs --emit=annotated-ir %s \
// RUN:   | %kfe-opt -passes='kfe,default<O2>' -o %t.bc
// RUN: %{cpu} kfe-run %t.bc %{same}

#include "support.h"

NOINLINE static long blend(int n, int weight, const short *from, int *into) {
  long changed = 0;
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    int next = (into[i] * weight + from[i]) / (weight + 1);
    changed += next != into[i];
    into[i] = next;
  }
  return changed;
}

int main(void) {
  static short from[700];
  static int into[700];
  for (int i = 0; i < 700; i++)
    from[i] = randomBelow(30);
  for (int n = 0; n < 700; n = 3 * n + 1)
    PRINT(blend(n, 7, from, into));
  PRINT_ARRAY(into);
}
