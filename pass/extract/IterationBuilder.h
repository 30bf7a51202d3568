// Builds a loop's iteration function; docs/kernel-ir.md is its contract.

#ifndef KFE_PASS_EXTRACT_ITERATIONBUILDER_H
#define KFE_PASS_EXTRACT_ITERATIONBUILDER_H

#include "pass/extract/State.h"
#include "pass/ir/Iteration.h"

namespace kfe {

struct Iteration {
  /// Its parameters are the indices, the state, the arrays, then the scalars.
  /// It still has Loaded markers, which give an offset into the pool.
  llvm::Function *F;
  /// The scratch function's value for each scalar slot after the state's.
  llvm::SmallVector<llvm::Value *> Scalars;
};

Iteration createIteration(const ParallelLoop &Parallel, const State &Carried,
                          const llvm::Twine &Name);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_ITERATIONBUILDER_H
