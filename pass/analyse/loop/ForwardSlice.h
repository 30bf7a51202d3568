// What depends on some values, within one iteration of a loop. LLVM's
// UniformityInfo cannot be asked that: its sources are fixed by the target.

#ifndef KFE_PASS_ANALYSE_LOOP_FORWARDSLICE_H
#define KFE_PASS_ANALYSE_LOOP_FORWARDSLICE_H

#include "pass/analyse/loop/ScratchLoop.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace kfe {

/// Follows data, control and private memory forwards from the sources.
class ForwardSlice {
public:
  using Region = llvm::SmallPtrSet<llvm::BasicBlock *, 8>;

  ForwardSlice(const ScratchLoop &Copy, const llvm::Loop &L,
               llvm::ArrayRef<llvm::Value *> Sources);

  /// Whether what \p V computes depends on the sources.
  bool reaches(const llvm::Value *V) const { return Values.contains(V); }
  /// Whether they decide if, or how often, \p Block runs.
  bool controls(const llvm::BasicBlock *Block) const {
    return Controlled.contains(Block);
  }

  /// Each influenced branch, and the blocks that it decides on.
  llvm::MapVector<llvm::BasicBlock *, Region> Branches;
  /// The loop's header phis whose next values are influenced.
  llvm::SmallSetVector<llvm::PHINode *, 4> Carried;
  /// Whether a write to memory, or a check, is influenced.
  bool HasEffects = false;

private:
  void add(llvm::Value *V);
  void addWrite(llvm::Instruction &Write);
  void addBranch(llvm::BasicBlock &Block);

  const ScratchLoop &Copy;
  const llvm::Loop &L;
  llvm::SmallPtrSet<const llvm::Value *, 32> Values;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> Controlled;
  llvm::SmallVector<llvm::Value *> Pending;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_FORWARDSLICE_H
