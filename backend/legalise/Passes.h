// The passes that turn kernel IR into legal IR. Pipeline.cpp orders them.

#ifndef KFE_BACKEND_LEGALISE_PASSES_H
#define KFE_BACKEND_LEGALISE_PASSES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class IntrinsicInst;
class Module;
} // namespace llvm

namespace kfe::legalise {

struct Pass {
  llvm::StringRef Name;
  llvm::Error (*Run)(llvm::Module &);
};

/// Every pass in the order in which it runs; some run twice.
llvm::ArrayRef<Pass> pipeline();

llvm::Error prune(llvm::Module &M);
llvm::Error checkInput(llvm::Module &M);
llvm::Error expandConstants(llvm::Module &M);
llvm::Error lowerSwitches(llvm::Module &M);
llvm::Error lowerBlockCopies(llvm::Module &M);
llvm::Error lowerMaskedMemory(llvm::Module &M);
llvm::Error lowerAtomics(llvm::Module &M);
llvm::Error inlineHelpers(llvm::Module &M);
llvm::Error formMultiplyAdds(llvm::Module &M);
llvm::Error lowerMaskTests(llvm::Module &M);
llvm::Error lowerReductions(llvm::Module &M);
llvm::Error lowerVariableLanes(llvm::Module &M);
llvm::Error expandFloatIntrinsics(llvm::Module &M);
llvm::Error expandIntegerIntrinsics(llvm::Module &M);
llvm::Error mapBuiltins(llvm::Module &M);
llvm::Error splitAggregates(llvm::Module &M);
llvm::Error splitLongVectors(llvm::Module &M);
llvm::Error scalarise(llvm::Module &M);
llvm::Error expandWideArithmetic(llvm::Module &M);
llvm::Error splitIntegers(llvm::Module &M);
llvm::Error lowerBooleans(llvm::Module &M);
llvm::Error alignAccesses(llvm::Module &M);
llvm::Error simplify(llvm::Module &M);
llvm::Error makeReducible(llvm::Module &M);
llvm::Error placeTables(llvm::Module &M);
llvm::Error shapeArrays(llvm::Module &M);
llvm::Error flattenAddresses(llvm::Module &M);
llvm::Error removePoison(llvm::Module &M);
llvm::Error sinkSteps(llvm::Module &M);
llvm::Error nameValues(llvm::Module &M);

/// Whether mapBuiltins() can turn \p Call into one OpenCL C built-in.
bool hasBuiltin(const llvm::IntrinsicInst &Call);

} // namespace kfe::legalise

#endif // KFE_BACKEND_LEGALISE_PASSES_H
