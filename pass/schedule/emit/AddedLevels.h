// Parallel levels that were inner loops. The runtime sizes the launch by them,
// so the host counts them.

#ifndef KFE_PASS_SCHEDULE_EMIT_ADDEDLEVELS_H
#define KFE_PASS_SCHEDULE_EMIT_ADDEDLEVELS_H

#include "llvm/IR/Function.h"

namespace kfe::schedule {

struct AddedLevel {
  /// An iteration function of the levels before, which touches no array. It
  /// stores the count through its one Extra parameter, unless that is 0.
  llvm::Function *Counter;
  /// The count differs along level 0, and the level takes the largest.
  bool IsRagged = false;
};

/// Builds a kfe_kernel's count_levels, or returns null if there are none.
llvm::Function *buildLevelCounter(llvm::ArrayRef<AddedLevel> Levels);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_EMIT_ADDEDLEVELS_H
