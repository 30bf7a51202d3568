// Spares an inspector the inner loops that it has already been through.

#ifndef KFE_PASS_EXTRACT_REVISITS_H
#define KFE_PASS_EXTRACT_REVISITS_H

#include "llvm/IR/PassManager.h"

namespace kfe {

/// \p Inspector has \p Levels parallel loops, and reports to \p Spans. Its only
/// volatile accesses are to the variables that keep the bounds.
void skipRevisitedLoops(llvm::Function &Inspector, unsigned Levels,

                        llvm::Value *Spans, llvm::FunctionAnalysisManager &FAM);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_REVISITS_H
