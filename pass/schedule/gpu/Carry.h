// Global memory in which each iteration passes values from one kernel of a
// variant to the next.

#ifndef KFE_PASS_SCHEDULE_GPU_CARRY_H
#define KFE_PASS_SCHEDULE_GPU_CARRY_H

#include "pass/ir/Iteration.h"

namespace kfe::schedule {

/// Whether there is room for these values and private arrays of \p F.
bool canCarry(llvm::Function &F, llvm::ArrayRef<llvm::Instruction *> Carried);

/// Gives a copy of \p F an array for each, so that it is seen which are only
/// read.
llvm::Function *
cloneWithCarriedArrays(llvm::Function &F,
                       llvm::ArrayRef<llvm::Instruction *> Carried);

/// Lays out that memory in the copy. Every kernel must name the same values in
/// the same order, though it may stop early.
class CarriedMemory {
public:
  explicit CarriedMemory(llvm::Function &F);

  /// Moves \p Array there.
  void hold(llvm::AllocaInst &Array);
  /// Stores \p Result for later kernels.
  void send(llvm::Instruction &Result);
  /// Gives the users of \p Result what an earlier kernel has stored.
  void receive(llvm::Instruction &Result);

private:
  llvm::Value *nextAddress(const llvm::Instruction &Carried);

  llvm::Function &F;
  llvm::SmallVector<llvm::Argument *> Arrays;
  unsigned Next = 0;
  uint64_t Offset = 0;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_GPU_CARRY_H
