// Runs adjacent elementwise loops as one kernel.

#ifndef KFE_PASS_EXTRACT_FUSION_H
#define KFE_PASS_EXTRACT_FUSION_H

#include "pass/extract/Descriptor.h"

namespace kfe {

/// Whether \p Next is worth trying to run in one kernel with \p Group, the
/// loops before it. The launch decides whether that is safe.
bool canFuse(llvm::ArrayRef<const Extraction *> Group, const Extraction &Next);

/// Returns the launcher of the whole group. It takes each loop's live-ins in
/// turn, and gives the last loop's live-outs. If it returns false, nothing has
/// happened, and the loops are launched one by one.
llvm::Function *fuse(llvm::ArrayRef<const Extraction *> Group);

/// Moves what is computed between the loops of \p Group to before the first.
void hoistAboveGroup(llvm::ArrayRef<const Extraction *> Group);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_FUSION_H
