// Hashes that tell whether some of the host's memory has changed.

#ifndef KFE_RUNTIME_PLAN_FINGERPRINT_H
#define KFE_RUNTIME_PLAN_FINGERPRINT_H

#include "runtime/support/Ranges.h"
#include <array>

namespace kfe::runtime {

using Fingerprint = std::array<uint64_t, 2>;

/// Those of \p Bytes that lie outside \p Mapped may be unreadable, and are read
/// with care, which is slower.
Fingerprint fingerprint(const RangeSet &Bytes, const RangeSet &Mapped);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_FINGERPRINT_H
