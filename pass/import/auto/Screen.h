// Quick reasons to leave a loop that has no directive. They spare most loops
// the time of a full analysis.

#ifndef KFE_PASS_IMPORT_AUTO_SCREEN_H
#define KFE_PASS_IMPORT_AUTO_SCREEN_H

#include "pass/analyse/loop/Refusal.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace kfe {

/// Looks at what a loop contains, and at what it calls.
class ContentScreen {
public:
  explicit ContentScreen(llvm::FunctionAnalysisManager &FAM) : FAM(FAM) {}

  llvm::Error check(const llvm::Loop &L);
  /// How deeply loops nest in what \p I calls.
  unsigned depthOfCall(const llvm::Instruction &I);

private:
  struct Summary {
    /// The first instruction that keeps the code on the host.
    llvm::Instruction *Obstacle = nullptr;
    /// With all calls inlined.
    uint64_t Instructions = 0;
    /// The most loops around any instruction.
    unsigned Depth = 0;
  };

  Summary summarise(llvm::ArrayRef<llvm::BasicBlock *> Blocks);
  Summary summarise(llvm::Function &F);

  llvm::FunctionAnalysisManager &FAM;
  llvm::DenseMap<llvm::Function *, Summary> Known;
};

/// Refuses a loop that is always short, or only drives other loops.
llvm::Error checkCounters(const llvm::Loop &L, llvm::ScalarEvolution &SE,
                          ContentScreen &Contents);

} // namespace kfe

#endif // KFE_PASS_IMPORT_AUTO_SCREEN_H
