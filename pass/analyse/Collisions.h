// Finds writes whose subscripts take several iterations to one element, such as
// `b[i / 8] += x` and `p[i % m] = x`.

#ifndef KFE_PASS_ANALYSE_COLLISIONS_H
#define KFE_PASS_ANALYSE_COLLISIONS_H

#include "pass/analyse/Nest.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/ranges/IndexRanges.h"

namespace kfe {

/// An i1 from before the loop: whether the subscript of \p Store has fewer
/// values than the nest has iterations. \p Varying follows the levels'
/// counters, and \p View is from the store's block.
llvm::Value *mayCollide(llvm::StoreInst &Store, const ScratchLoop &Copy,
                        const Nest &Loops, const ForwardSlice &Varying,
                        IndexRanges &View, IntervalBuilder &Math);

/// Whether \p V is computed from no memory that changes with \p Varying.
bool followsFromCounters(llvm::Value *V, const ForwardSlice &Varying);

/// Whether \p Store updates an element that \p L also loads.
bool isUpdate(const llvm::Instruction &Store, const llvm::Loop &L);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_COLLISIONS_H
