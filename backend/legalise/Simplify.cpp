// Folds what the expansions left behind: operations on constants and zero
// limbs, branches that are decided, and code that nothing needs.

#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/CFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace kfe::legalise {

/// Afterwards no branch goes to the same block both ways.
static void foldBranches(Function &F) {
  for (BasicBlock &Block : F)
    ConstantFoldTerminator(&Block);
  EliminateUnreachableBlocks(F);
}

static void simplifyFunction(Function &F) {
  SimplifyQuery Query(F.getDataLayout());
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (Value *Simpler =
              I.use_empty() ? nullptr : simplifyInstruction(&I, Query))
        I.replaceAllUsesWith(Simpler);
  foldBranches(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Block);
  removeDeadCode(F);
}

Error simplify(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      simplifyFunction(F);
  return Error::success();
}

} // namespace kfe::legalise
