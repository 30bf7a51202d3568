// The sections that `data` and `enter` keep on the device. As in OpenMP and
// OpenACC, they are called present, and have reference counts.

#ifndef KFE_RUNTIME_MEMORY_PRESENTTABLE_H
#define KFE_RUNTIME_MEMORY_PRESENTTABLE_H

#include "kfe/transfers.h"
#include "runtime/memory/SectionTable.h"
#include "runtime/support/WriteCoverage.h"
#include <functional>

namespace kfe::runtime {

class PresentTable : public SectionTable {
public:
  /// Returns whether this made a new entry. Throws FatalError, as exit() does,
  /// if the section partly overlaps a present one.
  bool enter(const kfe_directive &D, uint64_t Base, Range Section);
  /// Returns the entry's bytes if this was its last reference. The caller then
  /// moves the data, and calls release().
  Range exit(const kfe_directive &D, Range Section);
  void release(Range Bytes);

  /// The bytes of `out` and `scratch` sections, and of new blocks, that have no
  /// value on the host yet, and so are not uploaded.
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
  SectionEntry *containing(const kfe_directive &D, Range Section);
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_PRESENTTABLE_H
