// The form that the scheduler's analyses and transformations expect.

#ifndef KFE_PASS_SCHEDULE_PREPARE_H
#define KFE_PASS_SCHEDULE_PREPARE_H

#include "pass/ir/Optimiser.h"

namespace kfe::schedule {

/// Whether tuning should assume that no written array overlaps another.
bool gainsFromDisjointArrays(llvm::Function &Iteration, Optimiser &Passes);

/// Returns a clone of \p Iteration in normal form, with its inner loops rotated
/// and their invariants hoisted. With \p Disjoint, the clone is right only for
/// launches in which no written array overlaps another. Returns null if the
/// iteration is too big or too odd to tune.
llvm::Function *prepare(llvm::Function &Iteration, bool Disjoint,
                        Optimiser &Passes);

/// Simplifies \p F and puts it in normal form: loops are in simplified and
/// LCSSA form with one exit block each, and every address is a base with at
/// most one i64 index. Returns false if that is not possible.
bool normalise(llvm::Function &F, Optimiser &Passes);

/// Returns a function like \p F, and in normal form as it is, without its short
/// loops of constant length.
llvm::Function *unrollShortLoops(llvm::Function &F, Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_PREPARE_H
