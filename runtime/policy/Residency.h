// How long data is worth keeping on the device while the program does small
// things with it. The more there is to fetch, the longer.

#ifndef KFE_RUNTIME_POLICY_RESIDENCY_H
#define KFE_RUNTIME_POLICY_RESIDENCY_H

#include <cstdint>

namespace kfe::runtime {

/// How many calls of kfe_touch after a launch are cheaper than fetching all of
/// its \p ResidentBytes.
inline uint64_t touchBudget(uint64_t ResidentBytes) {
  return (1 << 14) + ResidentBytes / 256;
}

/// A new block that is smaller is uploaded like any other memory.
constexpr uint64_t MinUndefinedBytes = 1024;

/// Fewer zeros are sooner uploaded than written by a command of their own.
constexpr uint64_t MinClearedBytes = 16 << 10;

/// A block that is smaller comes back for unseen code, even if that cannot
/// reach it.
constexpr uint64_t MinHiddenBytes = 16 << 10;

/// A download, or a call of the system, costs as much as this many.
constexpr uint64_t TouchesPerDownload = 128;

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_RESIDENCY_H
