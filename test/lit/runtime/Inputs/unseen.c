// Compiled without KFE.

void idle(void) {}

void fill(unsigned *a, long n, unsigned value) {
  for (long i = 0; i < n; i++)
    a[i] = value;
}

unsigned sum(const unsigned *a, long n) {
  unsigned total = 0;
  for (long i = 0; i < n; i++)
    total = total * 31 + a[i];
  return total;
}

unsigned *kept;
void keep(unsigned *a) { kept = a; }
unsigned peek(long at) { return kept[at]; }
unsigned call(unsigned (*function)(void)) { return function(); }
