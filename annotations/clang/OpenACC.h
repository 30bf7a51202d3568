// Clang checks OpenACC, but emits only each construct's statement. This puts
// markers in the constructs' places.

#ifndef KFE_ANNOTATIONS_CLANG_OPENACC_H
#define KFE_ANNOTATIONS_CLANG_OPENACC_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseSet.h"

namespace kfe {

class OpenACCRewriter {
public:
  /// Rewrites the functions in \p D, and returns those that have directives.
  llvm::SmallVector<clang::FunctionDecl *> rewrite(clang::Decl &D);

private:
  /// The variables in `declare` directives.
  llvm::DenseSet<const clang::Decl *> Declared;
  llvm::DenseSet<const clang::FunctionDecl *> Seen;
};

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_OPENACC_H
