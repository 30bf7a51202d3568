// The forms of an iteration function that analyses and transformations expect.

#ifndef KFE_PASS_SCHEDULE_ANALYSE_FORM_H
#define KFE_PASS_SCHEDULE_ANALYSE_FORM_H

#include "llvm/IR/Function.h"

namespace kfe::schedule {

/// Whether \p Address is an array, or an array with one i64 index.
bool isNormalAddress(const llvm::Value *Address);

/// Whether \p F has one return, and loops in simplified and LCSSA form that
/// each leave to one block of the loop around them.
bool hasSimpleLoops(llvm::Function &F);

/// Whether \p F is scalar code with simple loops and normal addresses, and
/// calls no function that has a body.
bool isNormal(llvm::Function &F);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ANALYSE_FORM_H
