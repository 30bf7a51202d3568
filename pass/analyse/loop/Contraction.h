// Decides once which products and sums are fused, so that host and device round
// alike. The host's processor has the say.

#ifndef KFE_PASS_ANALYSE_LOOP_CONTRACTION_H
#define KFE_PASS_ANALYSE_LOOP_CONTRACTION_H

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace kfe {

bool fusesMultiplyAdds(const llvm::Function &Host);

/// Leaves LLVM no choice in \p Blocks, nor in the functions that they refer to.
/// What the source let it choose keeps the flag `contract`, to no effect.
void settleContraction(llvm::ArrayRef<llvm::BasicBlock *> Blocks);

/// Whether LLVM may still fuse \p I or not, on the host.
bool mayContractOnHost(const llvm::Instruction &I);

/// For a device's copy of settled code: forbids it to choose otherwise, or lets
/// it again.
void forbidContraction(llvm::Function &Copy);
void reopenContraction(llvm::Function &Copy);

/// LLVM's vectoriser knows no reduction by `fma`. So this reopens the loops
/// that a directive lets it reorder, which are not exact anyway.
struct ReopenReductionsPass : llvm::PassInfoMixin<ReopenReductionsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM);
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_CONTRACTION_H
