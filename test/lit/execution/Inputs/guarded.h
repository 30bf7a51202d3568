// Arrays that end at an unmapped page, so that a stray lane crashes.

#include "support.h"
#include <sys/mman.h>

enum { PageBytes = 1 << 16 };

static inline void *guardedBytes(size_t size) {
  size_t rounded = (size + PageBytes - 1) / PageBytes * PageBytes;
  char *pages = mmap(0, rounded + PageBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + rounded, PageBytes, PROT_NONE);
  return pages + rounded - size;
}

/// Declares \p count random numbers: whole ones below \p limit, times \p unit.
#define RANDOM(type, name, count, limit, unit)                                 \
  size_t name##Bytes = (count) * sizeof(type);                                 \
  type *name = guardedBytes(name##Bytes);                                      \
  for (size_t k_ = 0; k_ < (size_t)(count); k_++)                              \
  name[k_] = randomBelow(limit) * (unit)

/// Sums of these depend on their order.
#define INEXACT(name, count) RANDOM(float, name, count, 1000, 0.001f)
#define SHOW(name) printDigest(__func__, name, name##Bytes)
