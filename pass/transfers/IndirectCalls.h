// Lets data stay on the device across virtual calls, function pointers and
// aliases.

#ifndef KFE_PASS_TRANSFERS_INDIRECTCALLS_H
#define KFE_PASS_TRANSFERS_INDIRECTCALLS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/InstrTypes.h"

namespace kfe::transfers {

/// Has calls to an alias call its function. Clang makes one for most
/// constructors and destructors. Returns whether anything has changed.
bool bypassAliases(llvm::Module &M);

class IndirectCalls {
public:
  explicit IndirectCalls(llvm::Module &M);

  /// Has the indirect calls that may well lead to \p F test for it, and call it
  /// directly.
  void promote(llvm::Function &F);

private:
  struct Site {
    llvm::CallBase *Call;
    unsigned Tests = 0;
  };
  llvm::DenseMap<llvm::FunctionType *, llvm::SmallVector<Site>> Sites;
};

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_INDIRECTCALLS_H
