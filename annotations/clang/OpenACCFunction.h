// What the files that rewrite a function's OpenACC directives share.

#ifndef KFE_ANNOTATIONS_CLANG_OPENACCFUNCTION_H
#define KFE_ANNOTATIONS_CLANG_OPENACCFUNCTION_H

#include "annotations/clang/MapMarkers.h"
#include "annotations/clang/OpenACCClauses.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/StmtOpenACC.h"

namespace kfe::openacc {

using Statements = llvm::SmallVector<clang::Stmt *>;
using Variables = llvm::DenseSet<const clang::Decl *>;

/// What the constructs around a statement have decided.
struct Scope {
  enum { None, Parallel, Kernels, Serial } Compute = None;
  bool InParallelLoop = false;
  /// Whether loops may go to the device, or null.
  clang::Expr *Condition = nullptr;
  /// The variables that data clauses name.
  Variables Shared;
  llvm::DenseMap<const clang::Decl *, clang::VarDecl *> Copies;
  /// The arrays of which each gang has its own.
  llvm::SmallVector<Item> OfGang;
  /// The clauses of a compute construct that is not also a loop's.
  ClauseList OfRegion;
};

class FunctionRewriter {
public:
  FunctionRewriter(clang::FunctionDecl &Function, const Variables &Declared)
      : Function(Function), Declared(Declared) {}

  void rewrite(clang::Stmt *&Root);
  bool HasDirectives = false;

private:
  clang::Expr *rewritten(clang::Expr *E) {
    clang::Stmt *Slot = E;
    rewrite(Slot);
    return llvm::cast<clang::Expr>(Slot);
  }
  void rewriteName(clang::Stmt *&Slot);
  clang::Stmt *rewriteConstruct(clang::OpenACCConstructStmt &Construct);
  void followCondition(const ClauseList &Clauses, MapMarkers &Around);
  void followDataClauses(clang::OpenACCConstructStmt &Construct,
                         MapMarkers &Around);
  clang::Stmt *rewriteSet(clang::OpenACCConstructStmt &Set, MapMarkers &Around);

  // OpenACCLoops.cpp
  void enterCompute(clang::OpenACCConstructStmt &Construct, MapMarkers &Around);
  void privatise(clang::Expr *Listed, bool IsInitialised, bool IsOfGang,
                 MapMarkers &Around, Statements &Declarations);
  clang::Stmt *rewriteLoop(clang::Stmt *For, const ClauseList &Clauses,
                           clang::SourceLocation At);
  bool addReductions(const ClauseList &Clauses, MapMarkers &Around,
                     llvm::SmallVectorImpl<Item> &Items);
  void addLocalArrays(clang::Stmt *Region, ASTBuilder &Builder);

  clang::FunctionDecl &Function;
  const Variables &Declared;
  Scope Current;
  /// The numbers of the function's other loops are small.
  uint64_t NextLoop = 1ULL << 32;
};

/// Null for a directive that stands alone.
clang::Stmt *regionOf(clang::Stmt &Construct);

/// Adds the variables that are themselves among a clause's \p Items.
void addNames(llvm::ArrayRef<clang::Expr *> Items, Variables &Into);

} // namespace kfe::openacc

#endif // KFE_ANNOTATIONS_CLANG_OPENACCFUNCTION_H
