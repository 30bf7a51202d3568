// Division of integers of up to 128 bits, without loops or branches.

#ifndef KFE_BACKEND_LEGALISE_LONGDIVISION_H
#define KFE_BACKEND_LEGALISE_LONGDIVISION_H

#include "llvm/IR/IRBuilder.h"

namespace kfe::legalise {

/// The result of \p Division, a quotient or remainder, from 64-bit divisions.
llvm::Value *divideLong(llvm::IRBuilderBase &B, llvm::Instruction &Division);

} // namespace kfe::legalise

#endif // KFE_BACKEND_LEGALISE_LONGDIVISION_H
