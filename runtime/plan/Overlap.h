// Whether two accesses can touch the same byte.

#ifndef KFE_RUNTIME_PLAN_OVERLAP_H
#define KFE_RUNTIME_PLAN_OVERLAP_H

#include "kfe/abi.h"

namespace kfe::runtime {

enum class Overlap { Independent, Conflict, Unknown };

/// Whether two different iterations of a loop with \p Levels parallel levels
/// touch one byte, through \p A and \p B. With no levels, whether the accesses
/// meet at all. Both must be bounded, and only certain ones can conflict.
Overlap overlap(const kfe_access &A, const kfe_access &B, uint64_t Levels);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_OVERLAP_H
