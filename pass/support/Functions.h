// Makes, calls and reshapes whole functions.

#ifndef KFE_PASS_SUPPORT_FUNCTIONS_H
#define KFE_PASS_SUPPORT_FUNCTIONS_H

#include "llvm/IR/IRBuilder.h"

namespace kfe {

/// An internal function for the same processor as \p Host.
llvm::Function *createHostFunction(llvm::Function &Host,
                                   const llvm::Twine &Name,
                                   llvm::FunctionType *Type);

/// Calls the C function \p Name, which does not throw.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &Builder, llvm::StringRef Name,
                            llvm::Type *Result,
                            llvm::ArrayRef<llvm::Value *> Arguments);

/// Inlines every call in \p F to a function that has a body.
void inlineAllCalls(llvm::Function &F);

/// LLVM takes quadratic time in the size of a function to optimise it, in that
/// of a block to select instructions, and in the live values to allocate
/// registers. If \p F has more than \p MaxOptimised instructions, this leaves
/// it unoptimised, in short blocks that pass values in memory.
void limitCompileTime(llvm::Function &F, unsigned MaxOptimised);

} // namespace kfe

#endif // KFE_PASS_SUPPORT_FUNCTIONS_H
