// What the passes that replace one instruction at a time have in common.

#ifndef KFE_BACKEND_LEGALISE_REWRITE_H
#define KFE_BACKEND_LEGALISE_REWRITE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace kfe::legalise {

/// Builds an instruction's replacement just before it, or returns null to keep
/// it. Where there is no result, any value stands for "replaced".
using Rule = llvm::function_ref<llvm::Expected<llvm::Value *>(
    llvm::Instruction &, llvm::IRBuilderBase &)>;

/// Applies \p Replace to every instruction, the ones that it builds included.
llvm::Error rewrite(llvm::Module &M, Rule Replace);

/// Erases the instructions whose results nothing needs.
void removeDeadCode(llvm::Function &F);

/// The integer type with the size and lanes of \p T.
llvm::Type *bitsOf(llvm::Type *T);

/// The low and the high half of \p Vector.
std::pair<llvm::Value *, llvm::Value *> halves(llvm::IRBuilderBase &B,
                                               llvm::Value *Vector);

/// A struct of two values.
llvm::Value *makePair(llvm::IRBuilderBase &B, llvm::Type *Pair,
                      llvm::Value *First, llvm::Value *Second);

/// The vector <0, 1, 2, ...> of i32.
llvm::Constant *laneNumbers(llvm::LLVMContext &Context, unsigned Lanes);

/// An empty function for the device to inline, with named parameters.
llvm::Function *createHelper(llvm::Module &M, const llvm::Twine &Name,
                             llvm::FunctionType *Prototype,
                             llvm::ArrayRef<llvm::StringRef> Parameters);

} // namespace kfe::legalise

#endif // KFE_BACKEND_LEGALISE_REWRITE_H
