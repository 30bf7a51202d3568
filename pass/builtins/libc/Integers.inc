// Functions of integers.

#define SIGNED_FUNCTIONS(type, abs, div)                                       \
  type abs(type x) { return __builtin_elementwise_abs(x); }                    \
  div##_t div(type x, type y) { return (div##_t){.quot = x / y, .rem = x % y}; }

SIGNED_FUNCTIONS(int, abs, div)
SIGNED_FUNCTIONS(long, labs, ldiv)
SIGNED_FUNCTIONS(long long, llabs, lldiv)
SIGNED_FUNCTIONS(intmax_t, imaxabs, imaxdiv)

int ffs(int x) { return __builtin_ffs(x); }
int ffsl(long x) { return __builtin_ffsl(x); }
int ffsll(long long x) { return __builtin_ffsll(x); }

// The parentheses keep the headers' macros from expanding.
uint16_t(htons)(uint16_t x) { return htons(x); }
uint16_t(ntohs)(uint16_t x) { return ntohs(x); }
uint32_t(htonl)(uint32_t x) { return htonl(x); }
uint32_t(ntohl)(uint32_t x) { return ntohl(x); }
