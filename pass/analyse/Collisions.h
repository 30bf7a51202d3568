// Finds writes whose subscripts take several iterations to one element, such as
// `b[i / 8] += x` and `p[i % m] = x`.

#ifndef KFE_PASS_ANALYSE_COLLISIONS_H
#define KFE_PASS_ANALYSE_COLLISIONS_H

#include "pass/analyse/IndexRanges.h"
#include "pass/analyse/Influence.h"

namespace kfe {

/// An i1 from before the loop: whether the subscript of \p Store has fewer
/// values than the nest has iterations. \p Varying follows the levels'
/// counters, and \p View is from the store's block.
llvm::Value *mayCollide(llvm::StoreInst &Store, const ScratchLoop &Copy,
                        const Nest &Loops, const Influence &Varying,
                        IndexRanges &View, IntervalBuilder &Math);

/// Whether \p V is computed from no memory that changes with \p Varying.
bool followsFromCounters(llvm::Value *V, const Influence &Varying);

/// Whether \p Store updates an element that has been loaded.
bool isUpdate(const llvm::Instruction &Store);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_COLLISIONS_H
