// Takes the functions that a loop calls along.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_INLINING_H
#define KFE_PASS_ANALYSE_CANONICALISE_INLINING_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Inlines every call that can be, expands library calls, and drops unwinding.
/// With \p IfRecursive it goes one call deep, but into recursions too. Returns
/// whether there was such a call.
llvm::Expected<bool> inlineCalls(ScratchLoop &Copy, bool IfRecursive = false);

/// Explains why \p Call, which inlineCalls left, cannot run on a device.
llvm::Error refuseCall(llvm::CallBase &Call);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_INLINING_H
