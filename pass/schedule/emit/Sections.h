// Section reductions: each work-item accumulates into a copy of its own, and a
// second kernel folds the copies into the array.

#ifndef KFE_PASS_SCHEDULE_EMIT_SECTIONS_H
#define KFE_PASS_SCHEDULE_EMIT_SECTIONS_H

#include "pass/ir/KernelRecord.h"

namespace kfe::schedule {

class KernelBuilder;

/// Fills this work-item's copies, or its group's, with the identity, and
/// redirects the iteration's accesses to them.
void startCopies(KernelBuilder &Kernel);

/// Runs \p Body with the atomic updates of \p Arrays redirected to the
/// work-group's local memory, and then adds that to the arrays.
void withLocalBins(KernelBuilder &Kernel,
                   llvm::ArrayRef<llvm::Argument *> Arrays,
                   llvm::function_ref<void()> Body);

/// Builds the second kernel of the variant that \p First belongs to, if it
/// needs one.
void buildFoldKernel(llvm::Function &Iteration, const KernelRecord &First);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_EMIT_SECTIONS_H
