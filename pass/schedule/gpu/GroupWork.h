// Lets a work-group run one iteration together. Its work-items take turns at
// the iterations of the shared loops, so that their accesses coalesce. They all
// run the rest of the body alike, except that only the first stores. Barriers
// keep each write apart from the others' reads.

#ifndef KFE_PASS_SCHEDULE_GPU_GROUPWORK_H
#define KFE_PASS_SCHEDULE_GPU_GROUPWORK_H

#include "pass/ir/Optimiser.h"
#include "pass/schedule/transform/Outline.h"

namespace kfe::schedule {

/// Replaces \p Inner by \p Outlined for a group of up to \p Capacity
/// work-items, a power of two. A tree folds its reductions. If the loop's test
/// fails, the first work-item runs it all. Each of the loop's iterations is \p
/// Parts iterations of \p Outlined.
void shareLoop(const InnerLoop &Inner, const OutlinedLoop &Outlined,
               llvm::ScalarEvolution &SE, unsigned Capacity,
               unsigned Parts = 1);

/// What writes memory outside the shared loops, and so must run only once.
class SequentialWork {
public:
  /// \p Shared are those loops' headers.
  SequentialWork(const llvm::LoopInfo &Loops, llvm::Function &F,
                 llvm::ArrayRef<llvm::BasicBlock *> Shared);

  /// The other work-items get the results that are used.
  void leaveToFirstItem(llvm::Function &F, Optimiser &Passes) const;

  bool IsPossible = true;

private:
  llvm::SmallVector<llvm::BasicBlock *> Headers;
  llvm::SmallVector<llvm::Instruction *> Accesses;
};

/// Completes \p F once its loops and writes have been dealt with.
void finishSharing(llvm::Function &F);

/// Memory that the group shares, for a value of the type of \p Model.
class GroupVariable {
public:
  explicit GroupVariable(llvm::Instruction &Model);
  void write(llvm::IRBuilderBase &B, llvm::Value *V) const;
  llvm::Value *read(llvm::IRBuilderBase &B) const;

private:
  llvm::Type *Held;
  llvm::AllocaInst *Memory;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_GPU_GROUPWORK_H
