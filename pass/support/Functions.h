// Makes, calls and reshapes whole functions.

#ifndef KFE_PASS_SUPPORT_FUNCTIONS_H
#define KFE_PASS_SUPPORT_FUNCTIONS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

using BlockSet = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

/// \p Start, and what can be reached from it through blocks that \p Enters.
BlockSet blocksFrom(
    llvm::BasicBlock &Start,
    llvm::function_ref<bool(llvm::BasicBlock *)> Enters =
        [](llvm::BasicBlock *) { return true; });

/// The blocks from which \p F can still return.
BlockSet blocksThatReturn(llvm::Function &F);

/// The name of what \p V calls. It is empty if \p V is no call.
llvm::StringRef calleeName(const llvm::Value &V);

/// Whether the processor that \p F is compiled for has \p Feature, such as
/// "fma".
bool hasFeature(const llvm::Function &F, llvm::StringRef Feature);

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

void eraseLifetimeMarkers(llvm::Function &F);

/// LLVM takes quadratic time in the size of a function to optimise it, in that
/// of a block to select instructions, and in the live values to allocate
/// registers. If \p F has more than \p MaxOptimised instructions, this leaves
/// it unoptimised, in short blocks that pass values in memory.
void limitCompileTime(llvm::Function &F, unsigned MaxOptimised);

} // namespace kfe

#endif // KFE_PASS_SUPPORT_FUNCTIONS_H
