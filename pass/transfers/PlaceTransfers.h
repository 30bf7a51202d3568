// kfe-place-transfers.

#ifndef KFE_PASS_TRANSFERS_PLACETRANSFERS_H
#define KFE_PASS_TRANSFERS_PLACETRANSFERS_H

#include "pass/support/Stage.h"

namespace kfe {

/// Lowers data directives, and makes the host wait for the device only where
/// it may touch the results.
struct PlaceTransfersPass : Stage<PlaceTransfersPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_TRANSFERS_PLACETRANSFERS_H
