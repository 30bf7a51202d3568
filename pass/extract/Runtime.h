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

} // namespace kfe

#endif // KFE_PASS_EXTRACT_RUNTIME_H
