// What floating-point arithmetic leaves in the C library on the host, and not
// on a device: exception flags, `errno` and `signgam`.

#ifndef KFE_PASS_ANALYSE_LIBRARYSTATE_H
#define KFE_PASS_ANALYSE_LIBRARYSTATE_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Refuses if the program may read any of that after the loop.
llvm::Error checkLibraryState(const ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LIBRARYSTATE_H
