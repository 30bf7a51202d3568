// Runs iterations whose counter is reserved a block at a time.

#ifndef KFE_PASS_SCHEDULE_CPU_RESERVECOUNTER_H
#define KFE_PASS_SCHEDULE_CPU_RESERVECOUNTER_H

#include "pass/schedule/emit/TileCaller.h"
#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

/// Has \p Run cover [Begin, End) of the last level, in blocks. \p Indices has
/// those of the other levels.
void runReserved(
    KernelBuilder &B, const Body &Reserved, Values Indices, llvm::Value *Begin,
    llvm::Value *End,
    llvm::function_ref<void(llvm::Value *Begin, llvm::Value *End)> Run);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_CPU_RESERVECOUNTER_H
