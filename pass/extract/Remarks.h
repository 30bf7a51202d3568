// Tells the user what became of a loop.

#ifndef KFE_PASS_EXTRACT_REMARKS_H
#define KFE_PASS_EXTRACT_REMARKS_H

#include "pass/analyse/ParallelLoop.h"
#include "pass/analyse/loop/Refusal.h"

namespace kfe {

struct RefusedLoop {
  const HostLoop *Loop;
  Refusal Why;
};

/// Gives one warning for each cause, at the first loop that it keeps.
void warnOfRefusals(llvm::ArrayRef<RefusedLoop> Refused);

/// Under -Rpass-missed=kfe: why a tentative loop keeps its order.
void remarkOnRefusal(const HostLoop &Loop, const Refusal &Why);

/// Under -Rpass=kfe: the kernel, its scalars, and each array's extent.
void remarkOnExtraction(const ParallelLoop &Parallel, llvm::StringRef Kernel);

void remarkOnFusion(const ParallelLoop &First, unsigned Loops);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_REMARKS_H
