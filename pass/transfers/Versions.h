// The ways from a function to its resident version.

#ifndef KFE_PASS_TRANSFERS_VERSIONS_H
#define KFE_PASS_TRANSFERS_VERSIONS_H

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace kfe::transfers {

/// For \p F, or a call of it. libkfe writes memory through pointers that the
/// function never gave it, so not even `restrict` holds.
llvm::AttributeList withoutPromises(llvm::AttributeList Attributes,
                                    const llvm::Function &F);

/// Replaces the body of \p F by a call to \p Resident, after which all but
/// mapped data comes back.
void reduceToCall(llvm::Function &F, llvm::Function &Resident,
                  llvm::FunctionAnalysisManager &FAM);

/// Returns a function, to be inlined, that runs \p Resident while anything is
/// on the device, and else \p F.
llvm::Function *chooseVersion(llvm::Function &F, llvm::Function &Resident);

/// Has \p F run \p Resident in its place while anything is on the device.
void divertWhileResident(llvm::Function &F, llvm::Function &Resident);

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_VERSIONS_H
