// Tells the user what became of a loop.

#ifndef KFE_PASS_EXTRACT_REMARKS_H
#define KFE_PASS_EXTRACT_REMARKS_H

#include "pass/analyse/ParallelLoop.h"
#include "pass/analyse/loop/Refusal.h"

namespace kfe {

void warnOfRefusal(const HostLoop &Loop, const Refusal &Why);

/// Under -Rpass=kfe: the kernel, its scalars, and each array's extent.
void remarkOnExtraction(const ParallelLoop &Parallel, llvm::StringRef Kernel);

void remarkOnFusion(const ParallelLoop &First, unsigned Loops);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_REMARKS_H
