// Directives that parse but make no sense.
// RUN: clang -fpass-plugin=%kfe-plugin -ferror-limit=0 -fsyntax-only -Xclang -verify %s

#define LOOP for (int i = 0; i < n; i++) a[i] = 0

struct Bits {
  int narrow : 3;
};
struct Owner {
  Owner(const Owner &);
  int operator[](int);
};
int next();

void placement(int n, int *a) {
#pragma kfe parallel // expected-error {{'parallel' must come right before a 'for' loop}}
  while (n--)
    a[n] = 0;
#pragma kfe parallel collapse(2)
  for (int j = 0; j < n; j++) { // expected-error {{collapse(2) needs 2 perfectly nested loops}}
    a[j]++;
    LOOP;
  }
  if (n)
#pragma kfe update host(a[0:n]) // expected-error {{'update' must stand alone in a block}}
#pragma kfe data in(a[0:n])
    Bits declared; // expected-error {{not a declaration}}
  if (n)
    goto inside;
#pragma kfe data in(a[0:n])
  {
  inside:; // expected-error {{would skip the start of its 'data' region}}
  }
}

void clauses(int n, int *a, void *raw, const int fixed, float x, Bits bits, Owner owner) {
#pragma kfe parallel collapse(n) // expected-error {{'collapse' needs a positive integer constant}}
  LOOP;
#pragma kfe parallel group(0) // expected-error {{'group' needs a positive integer constant}}
  LOOP;
#pragma kfe parallel group(n) // expected-warning {{'group' is ignored}}
  LOOP;
#pragma kfe parallel in(a) // expected-error {{'a' in 'in' has no known size; write a section, as in 'a[0:n]'}}
  LOOP;
#pragma kfe parallel in(a[0, n]) // expected-error {{has a comma in its brackets; a section is a[start:count]}} expected-warning 0+ {{}}
  LOOP;
#pragma kfe parallel in(a[0:x]) // expected-error {{needs an integer start and count}}
  LOOP;
#pragma kfe parallel in(owner[0:n]) // expected-error {{'owner' in 'in' is not contiguous}}
  LOOP;
#pragma kfe parallel private(owner) // expected-error {{cannot be copied as plain bytes}}
  LOOP;
#pragma kfe parallel private(bits.narrow) // expected-error {{'bits.narrow' in 'private' has no address}}
  LOOP;
#pragma kfe parallel reduction(+ : fixed) // expected-error {{is const}}
  LOOP;
#pragma kfe parallel reduction(+ : bits) // expected-error {{must hold numbers}}
  LOOP;
#pragma kfe parallel reduction(^ : x) // expected-error {{must hold integers}}
  LOOP;
#pragma kfe parallel reduction(+ : x) private(x) // expected-error {{'x' is already private or a reduction}}
  LOOP;
}

void atomics(int n, int *a, short s, Bits bits) {
#pragma kfe atomic
  next(); // expected-error {{'atomic' must come before one update}}
#pragma kfe atomic
  n = 3; // expected-error {{does not read the location}}
#pragma kfe atomic
  s++; // expected-error {{a float or a double, not 'short'}}
#pragma kfe atomic
  bits.narrow++; // expected-error {{not a bit-field}}
#pragma kfe atomic
  a[n++] = a[n++] + 1; // expected-error {{must not have side effects}}
#pragma kfe atomic
  n = n > 0 ? next() : 0; // expected-error {{cannot repeat or skip this operand's side effects}}
#pragma kfe atomic
  n += *&n; // expected-error {{cannot use its target like this}}
}

template <int Depth> void dependent(int n, int *a) {
#pragma kfe parallel collapse(Depth)
  for (int i = 0; i < n; i++)
    a[i] = 0; // expected-error {{collapse(2) needs 2}}
}
template void dependent<1>(int, int *);
template void dependent<2>(int, int *);
