// Spares an inspector the reports that a loop only repeats. A product of
// matrices with row pointers would otherwise make two for each multiplication.

#ifndef KFE_PASS_EXTRACT_INSPECTOR_INVARIANTRECORDS_H
#define KFE_PASS_EXTRACT_INSPECTOR_INVARIANTRECORDS_H

#include "llvm/IR/PassManager.h"

namespace kfe {

/// The only volatile accesses of \p Inspector are to the variables that keep
/// the bounds.
void hoistInvariantRecords(llvm::Function &Inspector,
                           llvm::FunctionAnalysisManager &FAM);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_INSPECTOR_INVARIANTRECORDS_H
