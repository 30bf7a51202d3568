// RUN: clang -fpass-plugin=%kfe-plugin -ferror-limit=0 -fsyntax-only -Xclang -verify %s

#define PAIR(a, b) a, b

void f(int n, int *a) {
#pragma kfe // expected-error {{expected a directive; the directives are parallel, atomic}}
#pragma kfe paralel // expected-error {{unknown directive 'paralel'}}
#pragma kfe parallel for // expected-error {{unknown clause 'for'; 'parallel' takes in, out}}
#pragma kfe parallel 3 // expected-error {{expected a clause}}
#pragma kfe parallel if(n), // expected-error {{expected a clause}}
#pragma kfe parallel scratch(a[0:n]) // expected-error {{misplaced clause 'scratch'}}
#pragma kfe atomic if(n) // expected-error {{'atomic' takes no clauses}}
#pragma kfe update // expected-error {{'update' needs at least one of the clauses host, device}}
#pragma kfe parallel if(n) if(n) // expected-error {{only one 'if' clause}}
#pragma kfe parallel private // expected-error {{expected '(' after 'private'}}
#pragma kfe parallel in() // expected-error {{expected a variable or a section in 'in'}}
#pragma kfe parallel in(a[0:n],) // expected-error {{expected a variable or a section}}
#pragma kfe parallel in(a[0:n) // expected-error {{this '[' has no matching ']'}}
#pragma kfe parallel in(n)) // expected-error {{this ')' closes nothing}}
#pragma kfe parallel in(a[0:]) // expected-error {{expected a count}}
#pragma kfe parallel in([0:n]) // expected-error {{expected an array before the section}}
#pragma kfe parallel in(a[0:n][0:n]) // expected-error {{only the last subscript can be a range}}
#pragma kfe parallel reduction(n) // expected-error {{expected a reduction operator, one of + * min}}
#pragma kfe parallel reduction(+ n) // expected-error {{expected ':' after the reduction operator}}
#pragma kfe parallel group(PAIR(1, 2), 3, 4) // expected-error {{at most three sizes}}
#pragma kfe parallel name("x") // expected-error {{'name' takes one identifier}}
#pragma kfe parallel in(a[0:missing]) // expected-error {{undeclared identifier 'missing'}}
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

#pragma kfe parallel // expected-error {{'parallel' must come right before a 'for' loop}}
void g(int *a) {
#pragma kfe atomic // expected-error {{before an update, not a declaration}}
  int slot = a[0]++;
#pragma kfe data in(slot) // expected-error {{before a statement or block}}
}
