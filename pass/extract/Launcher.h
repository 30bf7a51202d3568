// Builds the host function that describes a launch to libkfe.

#ifndef KFE_PASS_EXTRACT_LAUNCHER_H
#define KFE_PASS_EXTRACT_LAUNCHER_H

#include "pass/extract/Descriptor.h"

namespace kfe {

/// `i1 launcher(live-ins..., ptr results)`. If it returns true, the device has
/// taken the loop, and `results` is a struct of the loop's live-outs.
llvm::Function *createLauncher(const Extraction &Parts);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_LAUNCHER_H
