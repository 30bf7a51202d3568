// The instructions that take a value from the start of an iteration to its end.

#ifndef KFE_PASS_ANALYSE_REDUCTIONS_CHAIN_H
#define KFE_PASS_ANALYSE_REDUCTIONS_CHAIN_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

/// Everything in the loop that is computed from one value by arithmetic, casts,
/// phis and selects.
struct Chain {
  /// \p End is the header phi or store in which the chain should end.
  Chain(llvm::Instruction &Start, llvm::Instruction &End, const llvm::Loop &L);

  /// The one operation that all the Operations apply, with the running value as
  /// one operand, or None.
  llvm::RecurKind commonOperation() const;
  /// Whether the value is only passed on or replaced, and never looked at.
  bool isOnlyReplaced() const {
    return Operations.empty() && Tests.empty() && !Escapes;
  }
  /// Whether another order could change the result, and no flag allows that.
  bool mustKeepOrder() const;
  /// Lets the operations run in any order without making poison.
  void allowReordering() const;

  llvm::SmallSetVector<llvm::Value *, 8> Members;
  llvm::SmallVector<llvm::Instruction *> Operations;
  llvm::SmallSetVector<llvm::CmpInst *, 2> Tests;
  /// The inputs, of member phis and selects and of End, that replace the value.
  llvm::SmallVector<llvm::Use *> Assignments;
  /// Whether a member has any other use.
  bool Escapes = false;
};

/// Combines two partial results of the reduction \p Kind.
llvm::Value *foldReduction(llvm::IRBuilderBase &B, llvm::RecurKind Kind,
                           llvm::Value *Left, llvm::Value *Right);
/// Null for a minimum or maximum, where repeating any value does no harm.
llvm::Constant *identityOf(llvm::RecurKind Kind, llvm::Type *T);

/// A new header phi that begins as \p Start, and becomes \p Assigned wherever
/// the header phi \p Phi is assigned.
llvm::PHINode *followAssignments(llvm::PHINode &Phi, const llvm::Loop &L,
                                 llvm::Value &Start, llvm::Value &Assigned,
                                 const llvm::Twine &Name);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_REDUCTIONS_CHAIN_H
