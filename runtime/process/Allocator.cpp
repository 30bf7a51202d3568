// Any thread may free a block, even in an exit handler, so its address has to
// say whose it is. All blocks come from one reserved range, in powers of two.
// Nothing here may allocate: that would lead back into the program's allocator.

#include "runtime/process/Allocator.h"
#include "kfe/allocator.h"
#include "runtime/process/DriverThread.h"
#include "runtime/support/Ranges.h"
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <utility>

using namespace kfe::runtime;
using Caller = RuntimeAllocations::Caller;

namespace {

/// Comes just before the bytes that are handed out.
struct Header {
  char *Block;
  uint64_t Bytes;
};

class Arena {
public:
  bool owns(const void *Address) const {
    const char *First = Start.load(std::memory_order_relaxed);
    return First && Range::at(First, Size).contains(Range::at(Address, 1));
  }

  /// A zeroed block of \p Bytes, which is a power of two; or null.
  char *take(uint64_t Bytes) {
    std::lock_guard Guard(Lock);
    if (char *Block = freeList(Bytes)) {
      freeList(Bytes) = std::exchange(link(Block), nullptr);
      return Block;
    }
    uint64_t Offset = alignUp(Used, std::min(Bytes, PageBytes));
    if (!reserve() || Bytes > Size - Offset)
      return nullptr;
    Used = Offset + Bytes;
    return Start + Offset;
  }

  void giveBack(char *Block, uint64_t Bytes) {
    if (Bytes < SmallestUnmapped || madvise(Block, Bytes, MADV_DONTNEED) != 0)
      std::memset(Block, 0, Bytes);
    std::lock_guard Guard(Lock);
    link(Block) = std::exchange(freeList(Bytes), Block);
  }

  static constexpr uint64_t Size = uint64_t(1) << 38;

private:
  static constexpr uint64_t PageBytes = 4096, SmallestUnmapped = 1 << 18;

  static char *&link(char *Block) { return *reinterpret_cast<char **>(Block); }
  char *&freeList(uint64_t Bytes) { return Free[std::countr_zero(Bytes)]; }

  bool reserve() {
    if (!Start)
      if (void *New = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
          New != MAP_FAILED)
        Start = static_cast<char *>(New);
    return Start;
  }

  std::mutex Lock;
  std::atomic<char *> Start = nullptr;
  uint64_t Used = 0;
  char *Free[64] = {};
};

constinit Arena Reserved;

/// The other models of thread-local storage call malloc.
[[gnu::tls_model("initial-exec")]] thread_local Caller Current =
    Caller::Unknown;

} // namespace

RuntimeAllocations::RuntimeAllocations()
    : Outer(std::exchange(Current, Caller::Runtime)) {}

RuntimeAllocations::~RuntimeAllocations() { Current = Outer; }

static bool isCalledByRuntime() {
  if (Current == Caller::Unknown) {
    char Name[16] = "";
    prctl(PR_GET_NAME, Name);
    Current = std::strcmp(Name, DriverThreadName) == 0 ? Caller::Runtime
                                                       : Caller::Program;
  }
  return Current == Caller::Runtime;
}

static Header &headerOf(void *Address) {
  return static_cast<Header *>(Address)[-1];
}

void *kfe_allocate(uint64_t Count, uint64_t Size, uint64_t Alignment) {
  Size = multiplySaturating(Count, Size);
  Alignment = std::max(Alignment, sizeof(Header));
  if (!isCalledByRuntime() || std::max(Size, Alignment) > Arena::Size)
    return nullptr;
  uint64_t Bytes = std::bit_ceil(std::max<uint64_t>(Size, 1) + Alignment);
  char *Block = Reserved.take(Bytes);
  if (!Block)
    return nullptr;
  char *Address =
      Block + (Alignment - reinterpret_cast<uint64_t>(Block) % Alignment);
  headerOf(Address) = {Block, Bytes};
  return Address;
}

void *kfe_reallocate(void *Old, uint64_t Size) {
  if (!Old)
    return kfe_allocate(1, Size, 1);
  if (!Reserved.owns(Old))
    return nullptr;
  auto [Block, Bytes] = headerOf(Old);
  uint64_t Room = Block + Bytes - static_cast<char *>(Old);
  if (Size <= Room)
    return Old;
  RuntimeAllocations Own;
  void *New = kfe_allocate(1, Size, 1);
  if (New) {
    std::memcpy(New, Old, Room);
    kfe_deallocate(Old);
  }
  return New;
}

void *kfe_deallocate(void *Address) {
  if (!Reserved.owns(Address))
    return nullptr;
  Reserved.giveBack(headerOf(Address).Block, headerOf(Address).Bytes);
  return Address;
}
