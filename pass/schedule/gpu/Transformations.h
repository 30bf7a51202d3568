// The transformations that only the GPU shape uses. Where they involve a group,
// all its work-items must call their results together.

#ifndef KFE_PASS_SCHEDULE_GPU_TRANSFORMATIONS_H
#define KFE_PASS_SCHEDULE_GPU_TRANSFORMATIONS_H

#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

/// Makes the threads of a team the work-items of a group, all along dimension
/// 0, which have the same indices and state.
extern const Transformation MapThreads;

/// The most work-items that may run the result of MapThreads.
unsigned threadCapacity(const Body &Mapped);

/// Lets inner loops be judged array by array. The result is right under the
/// condition of KFE_VARIANT_POINTWISE.
extern const Transformation AssumePointwise;

/// Makes each long reduction among the outermost loops fill an array of partial
/// results in an independent loop, and then fold that.
extern const Transformation SplitReductions;

/// Keeps only `part` of the body. Running each part for all iterations before
/// the next does what the whole does. Without `carry`, every part is a loop,
/// and only the launch's arrays pass between them.
extern const Transformation Distribute;

/// Adds a level of StridingIterations, which deal out those of an independent
/// loop that is the whole body.
extern const Transformation StrideInnerLoop;
constexpr uint64_t StridingIterations = 8192;

/// Deals out the iterations of inner loops among the work-items of a group,
/// which have the same indices and state.
extern const Transformation ShareInnerLoops;

/// The most work-items that may share an iteration, all along dimension 0.
inline unsigned sharingItems(const Target &Device) {
  return Device.GroupSize / 2;
}

/// Loads the operands that a row or column of a work-group shares into local
/// memory, a block at a time. The group has `side` work-items along dimension
/// 0, which runs the level `x`, and along dimension 1 if that runs a level `y`.
extern const Transformation StageInLocalMemory;

/// Passes the loads of a transposition or a wide stencil through local memory.
/// The group is as for StageInLocalMemory.
extern const Transformation ExchangeLoads;

/// Lets the work-items of a group, all along dimension 0, add to one copy of
/// each section in a fixed order. An Extra parameter says whether this one has
/// an iteration.
extern const Transformation MergeUpdates;

/// Computes indices in 32 bits. The result is right within its Reach.
extern const Transformation NarrowIndices;

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_GPU_TRANSFORMATIONS_H
