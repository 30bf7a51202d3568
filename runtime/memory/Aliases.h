// Finds memory that has two addresses, because one file is mapped twice.

#ifndef KFE_RUNTIME_MEMORY_ALIASES_H
#define KFE_RUNTIME_MEMORY_ALIASES_H

#include "runtime/support/Ranges.h"
#include <istream>

namespace kfe::runtime {

/// The rest of libkfe knows memory by its address alone, and so must not keep
/// such memory on the device.
class Aliases {
public:
  /// Reads the process's map again if it may have changed where \p Used is.
  void update(const RangeSet &Used);
  /// Reads a map in the format of /proc/self/maps.
  void read(std::istream &Map);

  /// All that has another address.
  const RangeSet &bytes() const { return Aliased; }
  /// Shared memory, and mappings of files other than programs.
  const RangeSet &files() const { return Files; }
  /// The other addresses of \p Bytes.
  RangeSet of(const RangeSet &Bytes) const;

private:
  /// The memory at Bytes is also at Bytes.shifted(Shift).
  struct Alias {
    Range Bytes;
    uint64_t Shift;
  };

  std::vector<Alias> All;
  RangeSet Aliased, Files, Known;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_ALIASES_H
