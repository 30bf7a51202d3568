// What generated host code shares: its functions, and its calls to libkfe.

#ifndef KFE_PASS_EXTRACT_RUNTIME_H
#define KFE_PASS_EXTRACT_RUNTIME_H

#include "llvm/IR/IRBuilder.h"

namespace kfe {

/// An internal function for the same processor as \p Host.
llvm::Function *createHostFunction(llvm::Function &Host,
                                   const llvm::Twine &Name,
                                   llvm::FunctionType *Type);

llvm::CallInst *callRuntime(llvm::IRBuilderBase &Builder, llvm::StringRef Name,
                            llvm::Type *Result,
                            llvm::ArrayRef<llvm::Value *> Arguments);

/// Several of LLVM's passes take quadratic time in the size of a function, and
/// its instruction selector in that of a block. If \p F has more than
/// \p MaxOptimised instructions, this keeps it from the passes and cuts it up.
void limitCompileTime(llvm::Function &F, unsigned MaxOptimised);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_RUNTIME_H
