// For KFE_CHECK: finds the parts of `out` sections that nothing writes.

#ifndef KFE_RUNTIME_SUPPORT_HOLES_H
#define KFE_RUNTIME_SUPPORT_HOLES_H

#include "runtime/support/Ranges.h"
#include <map>
#include <optional>

namespace kfe::runtime {

/// Keeps a bit for each byte that has been promised a value.
class Holes {
public:
  /// \p Bytes must not meet an earlier promise.
  void promise(Range Bytes);
  void drop(Range Promised) { Sections.erase(Promised.End); }

  /// Notes stores of \p Width bytes each. A shorter gap in their section is
  /// taken for a struct's padding.
  void fill(const RangeSet &Written, uint64_t Width = 1);
  void fill(Range Written, uint64_t Width = 1);

  /// The start of the first hole in \p Bytes.
  std::optional<uint64_t> firstIn(Range Bytes) const;

private:
  struct Section {
    Range Bytes;
    std::vector<uint64_t> IsWritten;
    uint64_t Width = 1;

    /// The first address from \p From on whose bit is \p Wanted, or the end.
    uint64_t find(uint64_t From, bool Wanted) const;
  };

  /// By the end of their bytes.
  std::map<uint64_t, Section> Sections;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_HOLES_H
