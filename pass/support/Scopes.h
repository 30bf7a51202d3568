// Remembers in which loop's body an array is declared. Unlike lifetime markers,
// these notes are in nobody's way.

#ifndef KFE_PASS_SUPPORT_SCOPES_H
#define KFE_PASS_SUPPORT_SCOPES_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace kfe {

/// Makes the notes from the lifetime markers of \p F.
void noteScopes(llvm::Function &F);

/// Gives \p Backedge the notes of \p From, whose copy it closes.
void copyScopes(const llvm::Loop &From, llvm::BranchInst &Backedge);

/// Whether no iteration of \p L may use what an earlier one left in \p Array.
bool isDeclaredIn(const llvm::AllocaInst &Array, const llvm::Loop &L);

} // namespace kfe

#endif // KFE_PASS_SUPPORT_SCOPES_H
