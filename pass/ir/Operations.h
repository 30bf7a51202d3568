// The functions that kernel IR may call besides LLVM's intrinsics, and what
// operations cost.

#ifndef KFE_PASS_IR_OPERATIONS_H
#define KFE_PASS_IR_OPERATIONS_H

#include "llvm/IR/IRBuilder.h"
#include <optional>

namespace kfe {

/// The one function that iteration functions call and that has a body.
constexpr llvm::StringLiteral PoolLookupName = "kfe.locate";

/// If \p V calls `kfe.math.NAME.TYPE`, the OpenCL built-in NAME.
std::optional<llvm::StringRef> mathBuiltinOf(const llvm::Value &V);

/// The form of the built-in \p Scalar that has the vector type \p Wide.
llvm::FunctionCallee widenMathBuiltin(llvm::Function &Scalar,
                                      llvm::FunctionType *Wide);

/// The high half of the product of two unsigned i64s.
llvm::Value *createHighProduct(llvm::IRBuilderBase &B, llvm::Value *X,
                               llvm::Value *Y);
bool isHighProduct(const llvm::Value &V);

/// Four i32s whose total is that of the absolute differences of two vectors of
/// 16 unsigned bytes.
llvm::Value *createDistanceSums(llvm::IRBuilderBase &B, llvm::Value *X,
                                llvm::Value *Y);

/// The least value that the unsigned i64 \p X has in any active lane. Only code
/// that is about to be vectorised may have it.
llvm::Value *createLeastOfLanes(llvm::IRBuilderBase &B, llvm::Value *X);
bool isLeastOfLanes(const llvm::Value &V);

/// Whether \p V calls a math function that takes dozens of instructions.
bool isTranscendental(const llvm::Value &V);
/// Whether \p V calls one of those that KFE can compute by a short series.
bool hasSeries(const llvm::Value &V);
/// Whether \p V calls the driver for what such a series leaves over.
bool isRareCall(const llvm::Value &V);

/// The time that \p I takes in scalar code, in simple instructions. The
/// estimate of a launch's work and the scheduler both use it.
unsigned scalarCost(const llvm::Instruction &I);

/// What \p I adds to a launch's work. Counting and addressing are nearly free.
unsigned workOfOne(const llvm::Instruction &I);

} // namespace kfe

#endif // KFE_PASS_IR_OPERATIONS_H
