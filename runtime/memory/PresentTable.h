// The sections that `data` and `enter` keep on the device. As in OpenMP and
// OpenACC, they are called present, and have reference counts.

#ifndef KFE_RUNTIME_MEMORY_PRESENTTABLE_H
#define KFE_RUNTIME_MEMORY_PRESENTTABLE_H

#include "kfe/transfers.h"
#include "runtime/support/Ranges.h"
#include "runtime/support/WriteCoverage.h"
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace kfe::runtime {

/// Base is the address of the array's element 0. Name and Place are for
/// messages.
struct PresentEntry {
  Range Bytes;
  uint64_t Base, RefCount;
  std::string Name, Place;
};

/// The runtime's lock must be held, except for findIn().
class PresentTable {
public:
  /// Returns whether this made a new entry. Throws FatalError, as exit() does,
  /// if the section partly overlaps a present one.
  bool enter(const kfe_directive &D, uint64_t Base, Range Section);
  /// Returns the entry's bytes if this was its last reference. The caller then
  /// moves the data, and calls remove().
  Range exit(const kfe_directive &D, Range Section);
  void remove(Range Bytes);

  /// The bytes of an entry that overlaps \p Block. An empty block has an
  /// unknown size, and matches an entry whose array begins there. This takes
  /// only the table's own lock, since a driver's thread may call it through
  /// `free`.
  std::optional<Range> findIn(Range Block) const;

  const PresentEntry &at(uint64_t Address) const;
  /// The bytes of all entries.
  const RangeSet &ranges() const { return Ranges; }

  /// The bytes of `out` and `scratch` sections that have no value on the host
  /// yet, and so are not uploaded.
  RangeSet Undefined;
  /// For KFE_CHECK: which bytes of those sections have been written.
  WriteCoverage Coverage;

  /// Notes that the device's results have been copied to \p Bytes.
  void noteWriteBack(const RangeSet &Bytes) {
    Undefined -= Bytes;
    if (OnWriteBack)
      OnWriteBack(Bytes);
  }
  std::function<void(const RangeSet &)> OnWriteBack;

private:
  PresentEntry *containing(const kfe_directive &D, Range Section);

  /// By the end of their bytes.
  std::map<uint64_t, PresentEntry> Table;
  std::multimap<uint64_t, Range> ByBase;
  RangeSet Ranges;
  mutable std::mutex TableLock;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_PRESENTTABLE_H
