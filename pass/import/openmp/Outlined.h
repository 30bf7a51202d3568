// The functions that front ends make of regions.

#ifndef KFE_PASS_IMPORT_OPENMP_OUTLINED_H
#define KFE_PASS_IMPORT_OPENMP_OUTLINED_H

#include "llvm/IR/Instructions.h"

namespace kfe::openmp {

/// Names the parameters of those among \p Functions after their variables.
void nameCaptures(llvm::ArrayRef<llvm::Function *> Functions);

/// Moves \p Target's body to a parallel region, and returns the fork, which is
/// all that is left. \p Call is \p Target's only use.
llvm::CallInst *forkBody(llvm::Function &Target, llvm::CallInst &Call);

/// Has the calling thread run \p Fork's region alone, without libomp.
void callInstead(llvm::CallInst &Fork);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_OUTLINED_H
