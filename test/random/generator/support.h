#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef __int128 i128;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef unsigned __int128 u128;

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define EACH(count) for (long e = 0; e < (long)(count); e++)

static inline i32 wholef(float x) { return fabsf(x) < 1e9f ? (i32)x : 7; }
static inline i64 whole(double x) { return fabs(x) < 1e18 ? (i64)x : 7; }

static u64 state = 1, digest;

static inline u64 random_below(u64 limit) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 32) % limit;
}

// Small and extreme values are the ones that find faults.
static inline u128 random_integer(int bits) {
  if (random_below(3) == 0)
    return (i128)random_below(19) - 9;
  if (random_below(8) == 0)
    return ((u128)1 << (bits - 1)) - random_below(2);
  return (u128)state * state + (state >> 29);
}

static inline double random_real(void) {
  return ((double)random_below(200001) - 100000) / 997;
}

static inline void add_integer(u128 x) {
  digest = (digest ^ digest >> 31 ^ (u64)x) * 1099511628211u + (u64)(x >> 64);
}

static inline void add_real(double x) {
  u64 bits = 1;
  if (x == x)
    memcpy(&bits, &x, sizeof x);
  add_integer(bits);
}

static inline void report(const char *name) {
  printf("%s %016lx\n", name, digest);
  digest = 0;
}

// Margins show stray writes. AddressSanitizer has better ones of its own.
enum { MARGIN = __has_feature(address_sanitizer) ? 0 : 48 };

static inline void *allocate(size_t size) {
  return (char *)memset(malloc(size + 2 * MARGIN), 0x5a, size + 2 * MARGIN) +
         MARGIN;
}

static inline void release(void *memory, size_t size) {
  char *start = (char *)memory - MARGIN;
  EACH(MARGIN) {
    if (start[e] != 0x5a || start[MARGIN + size + e] != 0x5a)
      puts("a margin was overwritten");
  }
  free(start);
}
