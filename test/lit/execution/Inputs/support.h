// Repeatable inputs and short outputs for the execution tests.

#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static inline unsigned randomBelow(unsigned limit) {
  static unsigned long state = 5;
  state = state * 2862933555777941757u + 3037000493u;
  return (state >> 32) % limit;
}

static inline void printDigest(const char *name, const void *data,
                               size_t size) {
  unsigned long digest = 0;
  for (size_t i = 0; i < size; i++)
    digest = digest * 1000003 + ((const unsigned char *)data)[i];
  printf("%s %016lx\n", name, digest);
}

#define PRINT(x) printf("%s %.17g\n", #x, (double)(x))
#define PRINT_ARRAY(x) printDigest(#x, x, sizeof(x))
