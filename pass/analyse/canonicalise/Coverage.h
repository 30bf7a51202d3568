// Whether each iteration writes what it reads of a private array.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_COVERAGE_H
#define KFE_PASS_ANALYSE_CANONICALISE_COVERAGE_H

#include "llvm/Analysis/LoopInfo.h"

namespace kfe {

/// Whether an iteration of \p L may read one of the \p Bytes at \p Variable
/// that it has not written. It sees only pointers that derive from \p Variable,
/// and counts passing one to a call, or storing it, as such a read.
bool mayReadUnwritten(llvm::Loop &L, llvm::Value &Variable, uint64_t Bytes,
                      llvm::FunctionAnalysisManager &FAM);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_COVERAGE_H
