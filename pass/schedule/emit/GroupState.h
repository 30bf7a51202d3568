// Folds the reduction states of a work-group, and hands the result to the host.

#ifndef KFE_PASS_SCHEDULE_EMIT_GROUPSTATE_H
#define KFE_PASS_SCHEDULE_EMIT_GROUPSTATE_H

#include "pass/schedule/emit/TileCaller.h"

namespace kfe::schedule {

/// Folds the states of a work-group with a tree in local memory, and gives the
/// total to all. The group has \p Size items, and at most \p Capacity.
Values foldAcrossGroup(Emitter &B, llvm::Function &Iteration, const Values &Own,
                       llvm::Value *Item, llvm::Value *Size, uint64_t Capacity);

/// Stores a work-group's state among the launch's partial states. Its items
/// either have one each, or all have the same.
void storeGroupState(KernelBuilder &Kernel, const Values &Own);
void storeCommonState(KernelBuilder &Kernel, const Values &State);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_EMIT_GROUPSTATE_H
