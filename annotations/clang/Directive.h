// The grammar of `#pragma kfe`. Expressions stay tokens, for Clang to parse.

#ifndef KFE_ANNOTATIONS_CLANG_DIRECTIVE_H
#define KFE_ANNOTATIONS_CLANG_DIRECTIVE_H

#include "annotations/Annotations.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/ArrayRef.h"
#include <variant>
#include <vector>

namespace kfe {

enum class DirectiveKind {
  Parallel,
  Atomic,
  Serial,
  Data,
  Enter,
  Exit,
  Update
};

/// The first four are in the order of Direction.
enum class ClauseKind {
  In,
  Out,
  InOut,
  Scratch,
  Host,
  Device,
  Private,
  Reduction,
  Collapse,
  If,
  Group,
  Name
};

llvm::StringRef spelling(DirectiveKind Kind);
llvm::StringRef spelling(ClauseKind Kind);

/// Whether the clause lists variables and sections.
inline bool namesMemory(ClauseKind Kind) {
  return Kind <= ClauseKind::Reduction;
}

inline bool standsAlone(DirectiveKind Kind) {
  return Kind >= DirectiveKind::Enter;
}

/// Whether \p Word is a directive, clause or operator.
bool isReservedWord(llvm::StringRef Word);

using TokenRange = llvm::ArrayRef<clang::Token>;

/// One argument of a clause.
struct ParsedItem {
  ClauseKind Clause;
  ReductionOperator Operator = ReductionOperator::Add;
  TokenRange Operand; ///< For a section, its base.
  TokenRange Start;   ///< Empty means 0.
  TokenRange Count;   ///< Empty unless this is a section.
};

struct ParsedDirective {
  DirectiveKind Kind;
  std::vector<ParsedItem> Items;
};

struct SyntaxError {
  clang::SourceLocation Location;
  std::string Message;
};

/// Parses what follows `#pragma kfe`. The last token is the `eod`.
std::variant<ParsedDirective, SyntaxError> parseDirective(TokenRange Tokens);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_DIRECTIVE_H
