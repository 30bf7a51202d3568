// Finds the accesses that step through consecutive elements, which libkfe can
// check a whole inner loop at a time.

#ifndef KFE_PASS_CHECK_RUNS_H
#define KFE_PASS_CHECK_RUNS_H

#include "pass/ir/Optimiser.h"
#include <optional>

namespace kfe {

/// The bytes that one access surely touches while its loop runs once.
struct Run {
  /// The end of the loop's preheader, where both integers are known.
  llvm::Instruction *Before;
  llvm::Value *Begin, *Bytes;
};

/// Returns a clone of \p Iteration with its loops rotated, and its invariant
/// loads from arrays that it only reads hoisted. Unlike LICM, this leaves every
/// store where the user wrote it.
llvm::Function *exposeRuns(llvm::Function &Iteration, Optimiser &Passes);

/// Emits the code that computes the run of \p Access, which touches \p Size
/// bytes at a time, if it makes one.
std::optional<Run> expandRun(llvm::Instruction &Access, uint64_t Size,
                             Optimiser &Passes);

} // namespace kfe

#endif // KFE_PASS_CHECK_RUNS_H
