// Past its limits, a directive is an error and not a stack overflow.
// RUN: clang -fpass-plugin=%kfe-plugin -fsyntax-only -Xclang -verify %s
// RUN: clang -fpass-plugin=%kfe-plugin -fsyntax-only -Xclang -verify=atomic -DATOMIC %s

#define NEST4(x) ((((x))))
#define NEST16(x) NEST4(NEST4(NEST4(NEST4(x))))
#define TIMES8(x) x x x x x x x x
#define TIMES512(x) TIMES8(TIMES8(TIMES8(x)))

void f(int n) {
#ifdef ATOMIC
#pragma kfe atomic
  n = TIMES512(n + n +) 1; // atomic-error {{too long for 'atomic'}}
#else
#pragma kfe parallel if(NEST16(NEST16(NEST16(NEST16(n))))) // expected-error {{brackets nest more than 64 deep}}
#pragma kfe parallel if(TIMES512(TIMES8(!)) n) // expected-error {{more than 1000 tokens}}
#pragma kfe parallel if(NEST16(NEST16(NEST16(TIMES512(!) n))))
  for (int i = 0; i < n; i++)
    ;
#endif
}
