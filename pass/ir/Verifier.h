// Checks the rules of docs/kernel-ir.md.

#ifndef KFE_PASS_IR_VERIFIER_H
#define KFE_PASS_IR_VERIFIER_H

#include "llvm/IR/Module.h"

namespace kfe {

/// Reports each malformed iteration function or kernel, and each that disagrees
/// with its loop's descriptor, as an error through the module's context.
/// Returns whether there was none.
bool verifyKernelIR(llvm::Module &M);

} // namespace kfe

#endif // KFE_PASS_IR_VERIFIER_H
