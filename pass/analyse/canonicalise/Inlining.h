// Takes the functions that a loop calls along.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_INLINING_H
#define KFE_PASS_ANALYSE_CANONICALISE_INLINING_H

#include "llvm/Support/Error.h"

namespace llvm {
class CallBase;
class Function;
} // namespace llvm

namespace kfe {

/// Inlines every call that can be, expands library calls, and drops unwinding.
/// Returns whether there was such a call.
llvm::Expected<bool> inlineCalls(llvm::Function &F);

/// Explains why \p Call, which inlineCalls left, cannot run on a device.
llvm::Error refuseCall(llvm::CallBase &Call);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_INLINING_H
