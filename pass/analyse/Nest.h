// The iteration space of a parallel loop.

#ifndef KFE_PASS_ANALYSE_NEST_H
#define KFE_PASS_ANALYSE_NEST_H

#include "pass/analyse/loop/CountedLoop.h"
#include "pass/analyse/reductions/Recurrences.h"

namespace kfe {

struct Nest : CountedNest {
  llvm::SmallVector<Recurrence, 0> Recurrences;
  /// Annotated loops inside the levels whose iterations are independent too.
  llvm::SmallPtrSet<llvm::Loop *, 4> InnerParallel;
  /// Whether the launcher's own checks show that no two iterations meet within
  /// one array.
  bool IsProven = false;
  /// The marker on the loop's one exit. Its operands, and those of the Write
  /// markers beside it, see the header phis at their final values.
  llvm::CallInst *Exit = nullptr;
};

/// Finds only the outermost level, the exit, and all counters.
llvm::Expected<Nest> countNest(ScratchLoop &Copy);

llvm::Expected<Nest> analyseNest(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_NEST_H
