// Builds the few kinds of AST node that KFE adds to a function.

#ifndef KFE_ANNOTATIONS_CLANG_ASTBUILDER_H
#define KFE_ANNOTATIONS_CLANG_ASTBUILDER_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace kfe {

/// The nodes bypass Sema, so operands must already have the right types.
class ASTBuilder {
public:
  /// Builds in the function of \p Neighbour, and at its location.
  explicit ASTBuilder(clang::VarDecl &Neighbour);
  ASTBuilder(clang::DeclContext &Function, clang::SourceLocation Location);

  clang::ASTContext &context() const { return Context; }
  clang::SourceLocation location() const { return Location; }

  /// Reports an error, and returns null for the caller to pass on.
  std::nullptr_t error(clang::SourceLocation At, const llvm::Twine &Message);
  void warning(clang::SourceLocation At, const llvm::Twine &Message);

  // The arguments of markers: `long long` and `void *`.
  clang::Expr *number(uint64_t Value);
  clang::Expr *asNumber(clang::Expr *Integer);
  clang::Expr *sizeOf(clang::QualType Type);
  clang::Expr *text(llvm::StringRef Text);
  clang::Expr *null();
  clang::Expr *asPointer(clang::Expr *Pointer);

  clang::Expr *convert(clang::Expr *Value, clang::QualType To,
                       clang::CastKind Kind);
  /// \p Value as an integer or floating-point \p Type.
  clang::Expr *constant(uint64_t Value, clang::QualType Type);
  clang::Expr *addressOf(clang::Expr *Object);
  clang::Expr *dereference(clang::Expr *Pointer);
  clang::Expr *read(clang::Expr *Object);
  clang::Expr *assign(clang::Expr *Object, clang::Expr *Value);
  clang::Expr *choose(clang::Expr *Condition, clang::Expr *IfTrue,
                      clang::Expr *IfFalse);
  /// `Count > 0 ? Pointer : null`
  clang::Expr *unlessEmpty(clang::Expr *Count, clang::Expr *Pointer);
  clang::Expr *refer(clang::VarDecl *Variable);
  /// Ends the lives of the temporaries in \p Value.
  clang::Expr *fullExpression(clang::Expr *Value);

  /// An operation whose result has the type of \p Left.
  clang::Expr *binary(clang::BinaryOperatorKind Operation, clang::Expr *Left,
                      clang::Expr *Right);
  clang::Expr *element(clang::Expr *Pointer, clang::Expr *Index);

  clang::VarDecl *variable(clang::Expr *Initial);
  /// A variable with the name and type of \p Model, and no value.
  clang::VarDecl *variableLike(const clang::VarDecl &Model);
  clang::Stmt *declare(clang::VarDecl *Variable);
  clang::Stmt *block(llvm::ArrayRef<clang::Stmt *> Statements);

  clang::FunctionDecl *markerFunction(llvm::StringRef Name,
                                      llvm::ArrayRef<clang::QualType> Types);
  /// Calls a marker. Constant evaluation runs \p AtCompileTime instead.
  clang::Stmt *marker(llvm::StringRef Name,
                      llvm::ArrayRef<clang::Expr *> Arguments,
                      clang::Stmt *AtCompileTime = nullptr);

private:
  clang::ASTContext &Context;
  clang::DeclContext *Function;
  clang::SourceLocation Location;
};

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_ASTBUILDER_H
