// Derives one iteration function from another.

#ifndef KFE_PASS_IR_CLONING_H
#define KFE_PASS_IR_CLONING_H

#include "pass/ir/Iteration.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace kfe {

/// Declares a function beside \p Model, with its attributes and metadata. The
/// first parameters correspond to those of \p Model.
llvm::Function *declareLike(llvm::Function &Model, llvm::Type *Result,
                            llvm::ArrayRef<llvm::Type *> Parameters);

llvm::Function *clone(llvm::Function &F);

/// Clones \p F and appends Extra parameters, numbered from \p FirstExtra.
llvm::Function *cloneWithExtras(llvm::Function &F,
                                llvm::ArrayRef<llvm::Type *> Extras,
                                unsigned FirstExtra,
                                llvm::ValueToValueMapTy &Map);

/// Clones \p F and appends the index of one more level.
llvm::Function *cloneWithLevel(llvm::Function &F, llvm::ValueToValueMapTy &Map);

/// Replaces each operand of \p I, and each incoming block of a phi, with what
/// \p Image makes of it.
void remapOperands(llvm::Instruction &I,
                   llvm::function_ref<llvm::Value *(llvm::Value *)> Image);

} // namespace kfe

#endif // KFE_PASS_IR_CLONING_H
