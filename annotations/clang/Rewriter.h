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

bool isForLoop(const clang::Stmt *S);
bool isLoop(const clang::Stmt *S);
clang::Stmt *bodyOf(clang::Stmt *Loop);
void prependToBody(ASTBuilder &Builder, clang::Stmt *Loop,
                   llvm::ArrayRef<clang::Stmt *> First);

/// Marks every loop in \p Root as one that -kfe-auto must leave alone.
void markSerial(ASTBuilder &Builder, clang::Stmt *Root);

/// As in LoopAnnotation.
struct LoopFlags {
  bool IsTentative = false, UsesMaps = false;
};

/// Marks the start of \p For's body, and returns the markers that precede it.
/// \p Number must be unique in the function.
clang::Stmt *markLoop(ASTBuilder &Builder, clang::Stmt *For, uint64_t Number,
                      llvm::ArrayRef<Item> Items, LoopFlags Flags = {});

/// What \p Update becomes under `atomic`, or null after an error. OpenACC's
/// may also be a plain store, a block with a capture, or on a short integer.
clang::Stmt *rewriteAtomic(ASTBuilder &Builder, clang::Stmt *Update,
                           bool IsOpenACC = false);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_REWRITER_H
