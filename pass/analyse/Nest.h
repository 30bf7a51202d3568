// The iteration space of a parallel loop.

#ifndef KFE_PASS_ANALYSE_NEST_H
#define KFE_PASS_ANALYSE_NEST_H

#include "pass/analyse/CountedLoop.h"
#include "pass/analyse/Recurrences.h"
#include "llvm/ADT/MapVector.h"

namespace kfe {

struct Nest {
  /// The loops that become the kernel's indices, outermost first.
  llvm::SmallVector<CountedLoop, 3> Levels;
  /// Those, and each inner loop whose count is the same in every iteration.
  llvm::MapVector<llvm::Loop *, CountedLoop> Counted;
  llvm::MapVector<const llvm::PHINode *, Induction> Inductions;
  llvm::SmallVector<Recurrence, 0> Recurrences;
  /// Annotated loops inside the levels whose iterations are independent too.
  llvm::SmallPtrSet<llvm::Loop *, 4> InnerParallel;
  /// The marker on the loop's one exit. Its operands, and those of the Write
  /// markers beside it, see the header phis at their final values.
  llvm::CallInst *Exit = nullptr;

  llvm::Loop &outermost() const { return *Levels.front().L; }
  /// What changes from one iteration of the levels to another.
  llvm::SmallVector<llvm::Value *> levelPhis() const;
  const Induction *inductionOf(const llvm::PHINode &Phi) const {
    const auto *Found = Inductions.find(&Phi);
    return Found == Inductions.end() ? nullptr : &Found->second;
  }
};

llvm::Expected<Nest> analyseNest(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_NEST_H
