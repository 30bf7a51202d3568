// How long to leave a loop on the host after a launch that was wasted.

#ifndef KFE_RUNTIME_POLICY_BACKOFF_H
#define KFE_RUNTIME_POLICY_BACKOFF_H

#include <algorithm>
#include <cstdint>

namespace kfe::runtime {

/// Each wasted launch makes the pause longer, so that few are wasted.
class Backoff {
public:
  void wasted() {
    constexpr uint64_t Growth = 8, Longest = uint64_t(1) << 32;
    Left = Length;
    Length = std::min(std::max(Length * Growth, Growth), Longest);
  }

  /// Counts a launch, and returns whether it falls in a pause.
  bool skips() {
    if (Left == 0)
      return false;
    --Left;
    return true;
  }

private:
  uint64_t Length = 0, Left = 0;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_BACKOFF_H
