// Spares an inspector the inner loops that it has already been through.

#ifndef KFE_PASS_EXTRACT_INSPECTOR_MEMOISE_H
#define KFE_PASS_EXTRACT_INSPECTOR_MEMOISE_H

#include "llvm/Analysis/LoopInfo.h"

namespace kfe {

/// \p Inspector has \p Levels parallel loops, and reports to \p Spans. Its only
/// volatile accesses are to the variables that keep the bounds.
void memoiseInnerLoops(llvm::Function &Inspector, unsigned Levels,
                       llvm::Value *Spans, llvm::FunctionAnalysisManager &FAM);

/// Whether an inspector's loop \p L leaves nothing behind but what it reports.
bool canSkip(const llvm::Loop &L);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_INSPECTOR_MEMOISE_H
