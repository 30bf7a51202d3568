// Prints the values of one function as C expressions.

#ifndef KFE_BACKEND_PRINT_EXPRESSIONS_H
#define KFE_BACKEND_PRINT_EXPRESSIONS_H

#include "backend/Backend.h"
#include "backend/print/Expr.h"
#include "backend/print/Names.h"
#include "backend/structure/Variables.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace kfe {

/// What has a name of its own: functions, and arrays in any address space.
using Symbols = llvm::DenseMap<const llvm::Value *, Expr>;

/// Whether C computes with a \p T as an int.
inline bool isPromoted(const llvm::Type *T) {
  return T->isIntegerTy(8) || T->isIntegerTy(16);
}

class Expressions {
public:
  Expressions(const Variables &Vars, const Symbols &Named, Names &Scope,
              TypeNames &Types, Dialect Style)
      : Vars(Vars), Named(Named), Scope(Scope), Types(Types), Style(Style) {}

  Dialect dialect() const { return Style; }

  /// Names the variable on its first mention.
  Expr variable(const Variable &V);

  /// \p V in whichever type it comes.
  Expr value(const llvm::Value *V);

  /// \p V in exactly the type \p T.
  Expr value(const llvm::Value *V, const CType &T);

  /// \p V, to be assigned to a \p T.
  Expr assigned(const llvm::Value *V, const CType &T);
  Expr assigned(const Expr &E, const CType &T);

  /// The opposite of the boolean or mask \p V.
  Expr negation(const llvm::Value *V);

  /// What \p I computes.
  Expr definition(const llvm::Instruction &I);

  /// The memory that a load or store accesses.
  Expr place(const llvm::Instruction &Access);

private:
  using ExprPair = std::pair<Expr, Expr>;

  // Expressions.cpp
  Expr convert(const Expr &E, const CType &T);
  Expr castTo(const CType &T, const Expr &E);
  bool isLoose(const llvm::Value *V) const;
  Expr beside(const llvm::Value *V, const CType &T);
  ExprPair operands(const llvm::Value *Left, const llvm::Value *Right,
                    std::optional<bool> Unsigned);
  Expr wrapping(const llvm::BinaryOperator &I, llvm::StringRef Operator);
  Expr shift(const llvm::BinaryOperator &I, llvm::StringRef Operator,
             const CType &T);
  Expr realSum(const Expr &Left, const llvm::Value *Right);
  Expr binary(const llvm::BinaryOperator &I);
  Expr comparison(const llvm::CmpInst &I, llvm::CmpInst::Predicate Predicate);
  Expr selection(const llvm::SelectInst &I);
  Expr conversion(const llvm::CastInst &I);
  Expr multiplyAdd(const llvm::CallInst &I);
  Expr invocation(const llvm::CallInst &I);

  // Addresses.cpp
  Expr pointerTo(const llvm::Value *Pointer, llvm::Type *Element);
  Expr subscript(const llvm::GetElementPtrInst &I);
  Expr address(const llvm::GetElementPtrInst &I);

  // Hooks.cpp
  Expr opaque(const Expr &E) const;
  Expr opaqueIfReal(const Expr &E) const;
  Expr markCast(const Expr &Cast, const CType &Source) const;
  Expr markPromotion(const Expr &Arm);

  // Lanes.cpp
  struct Lane;
  Expr extraction(const llvm::ExtractElementInst &I);
  Expr insertion(const llvm::InsertElementInst &I);
  Expr shuffle(const llvm::ShuffleVectorInst &I);
  Expr assemble(const llvm::Instruction &I, llvm::ArrayRef<Lane> Lanes);

  const Variables &Vars;
  const Symbols &Named;
  Names &Scope;
  TypeNames &Types;
  Dialect Style;
  llvm::DenseMap<const Variable *, Expr> Declared;
};

} // namespace kfe

#endif // KFE_BACKEND_PRINT_EXPRESSIONS_H
