// Refuses what no device can do.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_DEVICEOPERATIONS_H
#define KFE_PASS_ANALYSE_CANONICALISE_DEVICEOPERATIONS_H

#include "pass/analyse/loop/ScratchLoop.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Support/Error.h"

namespace kfe {

/// Refuses the first call of \p F that no device can make.
llvm::Error checkCalls(ScratchLoop &Copy);

/// Refuses the first other instruction of \p L that no device can run.
llvm::Error checkOperations(llvm::Loop &L);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_DEVICEOPERATIONS_H
