// The text of a C expression, with its type and how tightly it binds.

#ifndef KFE_BACKEND_PRINT_EXPR_H
#define KFE_BACKEND_PRINT_EXPR_H

#include "backend/print/Types.h"
#include "llvm/IR/Constant.h"
#include <cstdint>
#include <memory>
#include <string>

namespace kfe {

enum class Precedence : std::uint8_t {
  Conditional,
  Logical,
  Bitwise,
  Comparison,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix
};

struct Expr {
  std::string Text;
  CType Type;
  Precedence Binds = Precedence::Postfix;
  /// The outermost binary operator, if any, and its operands' text.
  llvm::StringRef Operator = {};
  std::string Left = {};
  std::string Right = {};
  /// For a cast between scalar integers: what is cast.
  std::shared_ptr<const Expr> Uncast = {};

  /// The text, in brackets if it binds less tightly than \p Needed.
  std::string at(Precedence Needed) const {
    return Binds < Needed ? "(" + Text + ")" : Text;
  }
};

Expr prefix(llvm::StringRef Operator, const Expr &Operand);
Expr infix(const Expr &Left, llvm::StringRef Operator, const Expr &Right,
           const CType &Result);
Expr call(llvm::StringRef Callee, llvm::ArrayRef<std::string> Arguments,
          const CType &Result);

/// A constant of exactly the type \p T. Poison is zero.
Expr literal(const llvm::Constant &C, const CType &T, TypeNames &Types);

/// The shortest text for a constant that C will convert to \p T's element type
/// without changing its value.
Expr looseLiteral(const llvm::Constant &C, const CType &T, TypeNames &Types);

} // namespace kfe

#endif // KFE_BACKEND_PRINT_EXPR_H
