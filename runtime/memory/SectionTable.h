// Sections of memory that directives have named, with reference counts.

#ifndef KFE_RUNTIME_MEMORY_SECTIONTABLE_H
#define KFE_RUNTIME_MEMORY_SECTIONTABLE_H

#include "runtime/support/Ranges.h"
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace kfe::runtime {

/// Base is the address of the array's element 0, or 0 if a pointer to it could
/// also lead to other members of an object. Name and Place are for messages.
struct SectionEntry {
  Range Bytes;
  uint64_t Base, RefCount;
  std::string Name = {}, Place = {};
};

/// No two entries overlap. The runtime's lock must be held, except for empty()
/// and findIn().
class SectionTable {
public:
  ~SectionTable();

  void add(SectionEntry Entry);
  /// \p Bytes must be those of an entry.
  void remove(Range Bytes);

  /// The first entry that overlaps \p Section, or null.
  SectionEntry *meeting(Range Section);
  const SectionEntry &at(uint64_t Address) const;
  /// The bytes of an entry that overlaps \p Block. An empty block has an
  /// unknown size, and matches an entry whose array begins there. This takes
  /// only the table's own lock, since a driver's thread may call it through
  /// `free`.
  std::optional<Range> findIn(Range Block) const;
  /// The hull of the entries that a pointer with the value \p Base leads to.
  Range reachedFrom(uint64_t Base) const;

  /// The bytes of all entries.
  const RangeSet &ranges() const { return Ranges; }
  bool empty() const { return Count == 0; }

private:
  /// By the end of their bytes.
  std::map<uint64_t, SectionEntry> Table;
  std::multimap<uint64_t, Range> ByBase;
  RangeSet Ranges;
  std::atomic<size_t> Count = 0;
  mutable std::mutex TableLock;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_SECTIONTABLE_H
