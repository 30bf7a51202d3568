// For KFE_CHECK: finds the parts of `out` sections that nothing writes.

#ifndef KFE_RUNTIME_SUPPORT_WRITECOVERAGE_H
#define KFE_RUNTIME_SUPPORT_WRITECOVERAGE_H

#include "runtime/support/Ranges.h"
#include <map>
#include <optional>

namespace kfe::runtime {

/// Keeps a bit for each byte of the tracked sections: whether it has been
/// written.
class WriteCoverage {
public:
  /// \p Bytes must not overlap a tracked section.
  void track(Range Bytes);
  void untrack(Range Tracked) { Sections.erase(Tracked.End); }

  /// Notes stores of \p Width bytes each. A shorter gap in their section is
  /// taken for a struct's padding.
  void markWritten(const RangeSet &Written, uint64_t Width = 1);
  void markWritten(Range Written, uint64_t Width = 1);

  /// The first tracked byte of \p Bytes that is unwritten, padding aside.
  std::optional<uint64_t> firstGapIn(Range Bytes) const;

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

#endif // KFE_RUNTIME_SUPPORT_WRITECOVERAGE_H
