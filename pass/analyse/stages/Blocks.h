// Strip-mines a loop, so that an iteration runs a block of the old ones.

#ifndef KFE_PASS_ANALYSE_STAGES_BLOCKS_H
#define KFE_PASS_ANALYSE_STAGES_BLOCKS_H

#include "pass/analyse/stages/Staging.h"

namespace kfe {

class Blocks {
public:
  /// No power of two, which would put all blocks in one set of a cache.
  static constexpr uint64_t Length = 528;

  static bool canCut(const CountedNest &Loops);

  /// Puts the old loop inside a parallel one, which passes its recurrences on.
  /// With \p SkipsLast, that leaves out the last block, and so all that it runs
  /// are full. No analysis of the function survives this.
  Blocks(ScratchLoop &Copy, const CountedNest &Loops, bool SkipsLast);

  /// The outer loop's phi for the old header phi \p Phi.
  llvm::PHINode &outerPhi(llvm::PHINode &Phi) const {
    return *OuterPhis.at(&Phi);
  }
  /// What \p Phi started from in the old loop.
  llvm::Value *firstValue(llvm::PHINode &Phi) const {
    return outerPhi(Phi).getIncomingValueForBlock(Launch->getParent());
  }
  void startEachFrom(llvm::PHINode &Phi, llvm::Value *Start) const {
    Phi.setIncomingValueForBlock(Before->getParent(), Start);
  }

  /// Both are i64s.
  llvm::Value *Count;
  llvm::PHINode *Number;
  /// Where code goes that runs once, before each block, and after each.
  llvm::Instruction *Launch, *Before, *After;

private:
  llvm::DenseMap<llvm::PHINode *, llvm::PHINode *> OuterPhis;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_STAGES_BLOCKS_H
