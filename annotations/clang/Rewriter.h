// Turns scaffolds into the markers of annotations/Markers.h.

#ifndef KFE_ANNOTATIONS_CLANG_REWRITER_H
#define KFE_ANNOTATIONS_CLANG_REWRITER_H

#include "annotations/clang/ASTBuilder.h"
#include "annotations/clang/Scaffold.h"
#include "llvm/ADT/DenseSet.h"

namespace kfe {

/// Calls \p Visit on \p Root and on every statement and expression in it.
void forEachStmt(clang::Stmt *Root,
                 llvm::function_ref<void(clang::Stmt *)> Visit);

/// Rewrites \p Scaffolds, which are all those of some functions, or reports
/// their errors. \p InBlocks has those that are statements of a block.
void rewriteScaffolds(llvm::ArrayRef<Scaffold> Scaffolds,
                      const llvm::DenseSet<const clang::Stmt *> &InBlocks);

/// The statement that \p S is, less braces, attributes and empty statements.
clang::Stmt *soleStatement(clang::Stmt *S);

/// What \p Update becomes under `atomic`, or null after an error.
clang::Stmt *rewriteAtomic(ASTBuilder &Builder, clang::Stmt *Update);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_REWRITER_H
