// Reads the iteration functions that docs/kernel-ir.md describes.

#ifndef KFE_PASS_SCHEDULE_ITERATION_H
#define KFE_PASS_SCHEDULE_ITERATION_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ValueMapper.h"
#include <optional>

namespace kfe::schedule {

/// What a parameter is for. Only the scheduler's own functions have Extra
/// parameters, whose values their caller supplies.
enum class Role { Index, State, Array, Scalar, Extra };

/// The level, slot, array or extra that \p A stands for, if it has that role.
std::optional<unsigned> numberIn(Role Wanted, const llvm::Argument &A);
llvm::Attribute roleAttribute(llvm::LLVMContext &Context, Role Kind,
                              unsigned Number);

llvm::SmallVector<llvm::Argument *> parametersIn(Role Wanted,
                                                 llvm::Function &F);
llvm::Argument *indexOf(llvm::Function &F, unsigned Level);
unsigned levelCount(llvm::Function &F);

/// The value of a numeric string attribute of \p F, or 0.
unsigned numericAttribute(const llvm::Function &F, llvm::StringRef Name);

/// The global that the metadata \p Kind of \p F names, or null.
llvm::Constant *linkedGlobal(const llvm::Function &F, llvm::StringRef Kind);

/// The address of a load, store or atomic update, else null.
llvm::Use *addressUse(llvm::Instruction &I);

/// The loads, stores and atomic updates of \p Base, an array or alloca.
llvm::SmallVector<llvm::Instruction *> accessesOf(llvm::Value &Base);

/// Declares a function beside \p Model, with its attributes and metadata. The
/// first parameters correspond to those of \p Model.
llvm::Function *declareLike(llvm::Function &Model, llvm::Type *Result,
                            llvm::ArrayRef<llvm::Type *> Parameters);

/// Clones \p F and appends Extra parameters, numbered from \p FirstExtra.
llvm::Function *cloneWithExtras(llvm::Function &F,
                                llvm::ArrayRef<llvm::Type *> Extras,
                                unsigned FirstExtra,
                                llvm::ValueToValueMapTy &Map);
llvm::Function *clone(llvm::Function &F);
/// Clones \p F and appends the index of one more level.
llvm::Function *cloneWithLevel(llvm::Function &F, llvm::ValueToValueMapTy &Map);

/// The values that \p F returns as its new state.
llvm::SmallVector<llvm::Value *> returnedState(llvm::Function &F);

/// What a function with the state \p Fields returns.
llvm::Type *stateType(llvm::LLVMContext &Context,
                      llvm::ArrayRef<llvm::Type *> Fields);

/// Ends the current block by returning \p State.
void returnState(llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> State);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ITERATION_H
