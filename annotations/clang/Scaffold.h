// How a directive gets through Clang's parser.
//
// A plugin's pragma handler sees only tokens, so it puts this in the pragma's
// place, and the annotated statement becomes the `else` branch:
//
//   if ((0)) {
//     int kfe.directive = KIND; (void)kfe.directive;
//     { (void)CLAUSE; (void)OPERATOR; (void)(OPERAND); }
//     { (void)CLAUSE; (void)OPERATOR; (void)((BASE)[0]);
//       (void)(+(START)); (void)(+(COUNT)); }
//   } else
//
// That is one statement, it means what the bare statement means, and Clang
// resolves names, captures variables and instantiates templates in it. No user
// can write the variable's name, and declaring it keeps instantiations from
// sharing the `if` with their template. Rewriter.cpp replaces the branches.

#ifndef KFE_ANNOTATIONS_CLANG_SCAFFOLD_H
#define KFE_ANNOTATIONS_CLANG_SCAFFOLD_H

#include "annotations/clang/Directive.h"

namespace clang {
class Expr;
class IfStmt;
class Preprocessor;
class Stmt;
class VarDecl;
} // namespace clang

namespace kfe {

inline constexpr llvm::StringLiteral ScaffoldVariable = "kfe.directive";

/// The `annotate` attribute that takes the place of `serial` before a function.
inline constexpr llvm::StringLiteral SerialAnnotation = "kfe.serial";
inline constexpr const char *SerialPlaces = "a loop, a block or a function";

std::vector<clang::Token> writeSerialAttribute(clang::SourceLocation Location,
                                               clang::Preprocessor &PP);

/// A ParsedItem after Clang has parsed it.
struct Item {
  ClauseKind Clause;
  ReductionOperator Operator;
  clang::Expr *Operand; ///< For a section, its base's element 0.
  clang::Expr *Start = nullptr, *Count = nullptr;
};

struct Scaffold {
  DirectiveKind Kind;
  clang::IfStmt *If;
  clang::VarDecl *Variable;
  std::vector<Item> Items;
};

std::vector<clang::Token> writeScaffold(const ParsedDirective &Directive,
                                        clang::SourceLocation Location,
                                        clang::Preprocessor &PP);

/// Recognises a scaffold in code that has no errors.
std::optional<Scaffold> readScaffold(clang::Stmt *S);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_SCAFFOLD_H
