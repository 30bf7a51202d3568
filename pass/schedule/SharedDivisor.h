// Vector division by one divisor. CPUs have no instruction for it, and dividing
// lane by lane is slower than scalar code.

#ifndef KFE_PASS_SCHEDULE_SHAREDDIVISOR_H
#define KFE_PASS_SCHEDULE_SHAREDDIVISOR_H

#include "pass/schedule/LaneShapes.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe::schedule {

/// Whether \p I is a 32-bit division or remainder whose divisor is the same in
/// all lanes, but not a constant, which LLVM deals with.
bool hasSharedDivisor(const llvm::Instruction &I, const LaneShapes &Shapes);

/// The lanes of such an \p I. It cannot trap, so it needs no mask.
llvm::Value *divideLanes(llvm::IRBuilderBase &IR, const llvm::Instruction &I,
                         llvm::Value *Dividends, llvm::Value *Divisor);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_SHAREDDIVISOR_H
