// With no offload target, Clang emits nothing for OpenMP's `map` clauses and
// `target update`. This adds the markers that tell libkfe of them.

#ifndef KFE_ANNOTATIONS_CLANG_TARGETDATA_H
#define KFE_ANNOTATIONS_CLANG_TARGETDATA_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseSet.h"

namespace kfe {

class TargetDataRewriter {
public:
  /// To be called for each top-level declaration, before its functions.
  void noteRequirements(const clang::Decl &D);
  void rewrite(clang::FunctionDecl &Function);

private:
  bool SharesMemory = false;
  llvm::DenseSet<const clang::Stmt *> Rewritten;
};

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_TARGETDATA_H
