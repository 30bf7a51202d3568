// Makes users' names and text safe to stand in OpenCL C.

#ifndef KFE_BACKEND_PRINT_NAMES_H
#define KFE_BACKEND_PRINT_NAMES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace kfe {

/// The identifiers of one scope.
class Names {
public:
  /// A new identifier, as near to \p Wanted as is safe.
  std::string claim(llvm::StringRef Wanted);

private:
  /// For each name taken, the last number that was added to it.
  llvm::StringMap<unsigned> Taken;
};

/// An IR value's name without what LLVM's passes have added to it.
llvm::StringRef sourceName(llvm::StringRef Name);

/// \p Text as `//` lines that nothing in it can end or extend.
std::string asComment(llvm::StringRef Text);

} // namespace kfe

#endif // KFE_BACKEND_PRINT_NAMES_H
