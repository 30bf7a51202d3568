// Each of these is close to a reduction, but depends on iterations' order.
// RUN: kfe-cc -O2 -c -Xclang -verify %s -o %t.o
// RUN: not kfe-cc -Werror -c %s -o %t.o
// RUN: kfe-cc -c -foptimization-record-file=%t.yaml %s -o %t.o
// RUN: FileCheck %s < %t.yaml
// CHECK: Name: carried-scalar

#define LOOP _Pragma("kfe parallel") for (int i = 0; i < n; i++)

int nearMisses(int n, const int *x, int *y) {
  int a = 1, b = 2;
  LOOP a = 3 * a + x[i];        // expected-warning {{'a' is carried}}
  LOOP a = x[i] - a;            // expected-warning {{'a' is carried}}
  LOOP a = x[i] ? a + 1 : 0;    // expected-warning {{'a' is carried}}
  LOOP a += a > 9 ? 1 : x[i];   // expected-warning {{'a' is carried}}
  LOOP a = !a && x[i];          // expected-warning {{'a' is carried}}
  LOOP a = x[i] < a ? y[i] : a; // expected-warning {{'a' is carried}}
  LOOP a = (a + x[i]) % 1000;   // expected-warning {{'a' is carried}}
  LOOP {                        // expected-warning {{'a' is carried}}
    if (x[i] < a) {
      a = x[i];
      b++;
    }
  }
  LOOP { // expected-warning {{'a' is carried}}
    if (x[i] < a)
      a = x[i];
    else if (x[i] > b)
      b = x[i];
  }
  LOOP { // expected-warning {{'a' is carried}}
    if (x[i] < a) {
      a = x[i];
      y[i] = 1;
    }
  }
  LOOP { // expected-warning {{'a' is carried}}
    if (x[i])
      a = i;
    y[i] = a;
  }
#pragma kfe parallel reduction(+ : a)
  for (int i = 0; i < n; i++) // expected-warning {{'a' is carried}}
    a += a * x[i] + 1;
  return a + b;
}
