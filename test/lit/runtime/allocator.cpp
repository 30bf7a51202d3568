// A program's own allocator serves the program alone.
//
// DEFINE: %{cold} = rm -rf %t.cache && %{copy} XDG_CACHE_HOME=%t.cache
// RUN: clang++ -w %{flags} %s -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-c++ -O2 %{flags} %s -o %t && %{cold} %t %{same}
// RUN: kfe-c++ -O0 -DMALLOC %{flags} %s -o %t && %{cold} %t %{same}

#include "loops.h"
#include <cstring>
#include <vector>

alignas(16) static char Arena[1 << 20];
static size_t Used, Calls;

static void *take(size_t Bytes) {
  size_t Start = Used + 16;
  Used = Start + (Bytes + 15) / 16 * 16;
  if (Used > sizeof Arena)
    abort();
  ++Calls;
  memcpy(Arena + Start - 16, &Bytes, sizeof Bytes);
  return Arena + Start;
}

#ifdef MALLOC
extern "C" {
void *malloc(size_t Bytes) { return take(Bytes); }
void *calloc(size_t Count, size_t Bytes) { return take(Count * Bytes); }
void *aligned_alloc(size_t, size_t Bytes) { return take(Bytes); }
void *memalign(size_t, size_t Bytes) { return take(Bytes); }
void free(void *) {}
void *realloc(void *Old, size_t Bytes) {
  size_t OldBytes = Old ? static_cast<size_t *>(Old)[-2] : 0;
  return memcpy(take(Bytes), Old, std::min(Bytes, OldBytes));
}
}
#else
void *operator new(size_t Bytes) { return take(Bytes); }
void operator delete(void *) noexcept {}
void operator delete(void *, size_t) noexcept {}
#endif

int main() {
  std::vector<unsigned> Data(1000, 7);
  size_t Before = Calls;
  blend(Data.size(), Data.data(), Data.data());
  unsigned Sum = total(Data.size(), Data.data());
  printf("%u after %zu allocations\n", Sum, Calls - Before);
}
