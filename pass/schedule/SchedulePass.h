// kfe-schedule.

#ifndef KFE_PASS_SCHEDULE_SCHEDULEPASS_H
#define KFE_PASS_SCHEDULE_SCHEDULEPASS_H

#include "pass/support/Stage.h"

namespace kfe {

/// Turns each iteration function into kernels shaped for CPUs and GPUs.
struct SchedulePass : Stage<SchedulePass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_SCHEDULE_SCHEDULEPASS_H
