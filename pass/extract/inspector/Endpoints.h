// Spares an inspector the middle of a loop whose indices only rise or fall, as
// in `x[first[i] + j]`.

#ifndef KFE_PASS_EXTRACT_INSPECTOR_ENDPOINTS_H
#define KFE_PASS_EXTRACT_INSPECTOR_ENDPOINTS_H

#include "llvm/IR/PassManager.h"

namespace kfe {

/// The only volatile accesses of \p Inspector are to the variables that keep
/// the bounds.
void visitOnlyEndpoints(llvm::Function &Inspector,
                        llvm::FunctionAnalysisManager &FAM);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_INSPECTOR_ENDPOINTS_H
