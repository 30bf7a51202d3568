// Careful access to the program's own memory.

#ifndef KFE_RUNTIME_SUPPORT_HOSTMEMORY_H
#define KFE_RUNTIME_SUPPORT_HOSTMEMORY_H

#include "runtime/support/Ranges.h"

namespace kfe::runtime {

struct HostRead {
  char *To;
  Range From;
};

/// Copies memory that may be unmapped, another object's or another thread's.
/// What is unreadable gives zeros. Sanitizers do not see these reads.
void readTolerantly(std::span<const HostRead> Reads);

/// The aligned 4-byte words, cut to \p Host, in which it differs from the bytes
/// at \p Expected. Unreadable memory counts as zeros.
RangeSet changedWords(Range Host, const char *Expected);

/// Stores to \p Host just those aligned elements of \p Grain bytes, a power of
/// two, in which \p After differs from \p Before.
void storeChanges(Range Host, const char *Before, const char *After,
                  uint64_t Grain = 1);

/// The block that `free(Block)` would release, or an empty range if the
/// allocator in use cannot tell.
Range heapBlockAt(void *Block);

/// Whether no block of the allocator in use begins where another ends.
bool heapHasGaps();

constexpr uint64_t HugePageBytes = 2 << 20;

/// For memory that is about to be written throughout. If it is fresh, a thread
/// that reads before it writes takes two faults a page, and the second stalls
/// all other threads.
void preferHugePages(Range Host);

/// Zeroed, page-aligned memory that costs nothing until it is touched.
class Pages {
public:
  Pages() = default;
  explicit Pages(uint64_t Bytes);
  Pages(Pages &&Other) noexcept { *this = std::move(Other); }
  Pages &operator=(Pages &&Other) noexcept {
    std::swap(Mapped, Other.Mapped);
    return *this;
  }
  ~Pages();

  char *data() const { return Mapped.pointer(); }
  Range range() const { return Mapped; }

private:
  Range Mapped;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_HOSTMEMORY_H
