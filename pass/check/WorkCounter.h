// Bounds are not work: an inner loop may end early, or be skipped. Where data
// decides that, libkfe counts the work of a sample of the iterations.

#ifndef KFE_PASS_CHECK_WORKCOUNTER_H
#define KFE_PASS_CHECK_WORKCOUNTER_H

#include "pass/ir/Optimiser.h"

namespace kfe {

/// \p IsData tells the loads that read the user's arrays.
bool dataDecidesLoops(llvm::Function &F,
                      llvm::function_ref<bool(llvm::Instruction &)> IsData,
                      Optimiser &Passes);

/// If data decides how often the loops of \p F run, has it take its work from
/// the i64 at \p Budget, and return once that is negative. Says whether it did.
bool countWork(llvm::Function &F, llvm::Value &Budget,
               llvm::function_ref<bool(llvm::Instruction &)> IsData,
               Optimiser &Passes);

} // namespace kfe

#endif // KFE_PASS_CHECK_WORKCOUNTER_H
