// -kfe-save-temps: writes out the intermediate forms of a module.

#ifndef KFE_PASS_SUPPORT_SAVETEMPS_H
#define KFE_PASS_SUPPORT_SAVETEMPS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
class raw_ostream;
} // namespace llvm

namespace kfe {

bool savesTemps();

/// Under -kfe-save-temps=DIR, writes DIR/<stem of the source file><Suffix>.
void saveTemp(const llvm::Module &Host, llvm::StringRef Suffix,
              llvm::function_ref<void(llvm::raw_ostream &)> Write);

} // namespace kfe

#endif // KFE_PASS_SUPPORT_SAVETEMPS_H
