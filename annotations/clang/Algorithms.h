// The calls of C++'s parallel algorithms. The headers in include/kfe/stdpar
// turn them into loops with pragmas.

#ifndef KFE_ANNOTATIONS_CLANG_ALGORITHMS_H
#define KFE_ANNOTATIONS_CLANG_ALGORITHMS_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseSet.h"

namespace kfe {

class AlgorithmCalls {
public:
  /// Reports the calls in \p D that are not offloaded. If \p D serves one that
  /// is, its loops get that call's place.
  void follow(clang::Decl &D);

private:
  void followCall(clang::CallExpr &Call, clang::SourceLocation Place);

  /// The user's first call that leads to each function of the headers.
  llvm::DenseMap<const clang::Decl *, clang::SourceLocation> Places;
  llvm::DenseSet<clang::SourceLocation> Reported;
};

/// Tells of an option that would offload what is at \p Place.
void suggestOption(clang::DiagnosticsEngine &Engine,
                   clang::SourceLocation Place, const llvm::Twine &Advice);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_ALGORITHMS_H
