// What is known to hold at a point of a loop, and what tests and choices are
// made of.

#ifndef KFE_PASS_SUPPORT_CONDITIONS_H
#define KFE_PASS_SUPPORT_CONDITIONS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace kfe {

/// An i1 and its value. Conjunctions and negations have been taken apart.
struct Condition {
  llvm::Value *Test;
  bool Holds;
};
using Conditions = llvm::SmallVector<Condition>;

/// The conditions of the branches that must be taken to reach \p Block,
/// outermost first.
Conditions conditionsAt(const llvm::BasicBlock &Block,
                        const llvm::DominatorTree &Dominators);

/// What else holds when this edge is taken.
Conditions conditionsOfEdge(const llvm::BasicBlock &From,
                            const llvm::BasicBlock &To);

/// The tests that \p Test joins with `&&` and `||`.
llvm::SmallVector<llvm::Value *> termsOf(llvm::Value *Test);

/// Whether \p Term orders floating-point values, as a cut-off distance does.
bool isCutOff(const llvm::Value *Term);

/// \p V and all that it is computed from, as far back as loads.
llvm::SmallSetVector<llvm::Value *, 16> sourcesOf(llvm::Value *V);

/// The values that a phi or select chooses from.
inline llvm::User::op_range inputsOf(llvm::Value &Choice) {
  return llvm::drop_begin(llvm::cast<llvm::User>(Choice).operands(),
                          llvm::isa<llvm::SelectInst>(Choice));
}

/// Inserts a phi or select of type \p T that chooses as \p Choice does. Its
/// inputs must be set, in order, with setChoiceInput().
llvm::Instruction *cloneChoice(llvm::Instruction &Choice, llvm::Type *T,
                               const llvm::Twine &Name);
void setChoiceInput(llvm::Value &Clone, const llvm::Use &Input,
                    llvm::Value *Instead);

/// What else holds when a phi or select takes this input.
Conditions conditionsOfChoice(const llvm::Use &Input);

} // namespace kfe

#endif // KFE_PASS_SUPPORT_CONDITIONS_H
