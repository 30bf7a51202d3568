// An IR integer has no sign, so each expression carries the sign that its text
// has in C, and each operator casts its operands to the sign that it needs.
// Signed arithmetic appears only for `nsw`, which legal IR keeps only where
// there is no overflow. C computes scalars narrower than int as int, so each
// such result is cast back.

#include "backend/print/Expressions.h"

#include "backend/LegalIR.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kfe {

static bool isPlainInteger(const Type *T) {
  return T->isIntOrIntVectorTy() && T->getScalarSizeInBits() > 1;
}

static CType withSign(Type *T, bool Unsigned) {
  return {T, Unsigned && isPlainInteger(T)};
}

static bool isLiteral(const Value *V) {
  return isa<Constant>(V) && !isa<GlobalValue>(V);
}

Expr Expressions::variable(const Variable &V) {
  auto [Entry, IsNew] = Declared.try_emplace(&V);
  if (IsNew) {
    bool IsParameter = !V.Values.empty() && isa<Argument>(V.Values.front());
    Entry->second = {Scope.claim(IsParameter ? V.Hint : sourceName(V.Hint)),
                     chooseType(V)};
  }
  return Entry->second;
}

Expr Expressions::value(const Value *V) {
  if (const Variable *Home = Vars.holding(V))
    return variable(*Home);
  if (auto Symbol = Named.find(V); Symbol != Named.end())
    return Symbol->second;
  if (const auto *I = dyn_cast<Instruction>(V))
    return definition(*I);
  CType T{V->getType()};
  if (isMask(T.IR))
    T.MaskBits = naturalMaskBits(V);
  if (T.IR->isPointerTy())
    T.Pointee = Type::getInt8Ty(V->getContext());
  return value(V, T);
}

Expr Expressions::value(const Value *V, const CType &T) {
  return isLiteral(V) ? opaqueIfReal(literal(*cast<Constant>(V), T, Types))
                      : convert(value(V), T);
}

/// Whether \p V can be written more briefly beside another operand.
bool Expressions::isLoose(const Value *V) const {
  // A scalar beside a vector may not outrank its elements.
  return isLiteral(V) ||
         (Vars.isNested(V) && V->getType()->getScalarSizeInBits() >= 32 &&
          getSplatValue(V) && Vars.isNested(cast<User>(V)->getOperand(0)));
}

/// \p V as the operand of an operator whose other operand is exactly a \p T.
Expr Expressions::beside(const Value *V, const CType &T) {
  if (isLiteral(V))
    return opaqueIfReal(looseLiteral(*cast<Constant>(V), T, Types));
  if (!isLoose(V))
    return value(V, T);
  Expr Scalar = value(getSplatValue(V), {T.IR->getScalarType(), T.Unsigned});
  Scalar.Type = T;
  return Scalar;
}

Expr Expressions::assigned(const Value *V, const CType &T) {
  if (!isLiteral(V))
    return assigned(value(V), T);
  return T.IR->isVectorTy() ? value(V, T) : beside(V, T);
}

Expr Expressions::assigned(const Expr &E, const CType &T) {
  // Assignment converts integers by itself.
  if (!T.IR->isIntegerTy())
    return convert(E, T);
  return E.Uncast ? *E.Uncast : E;
}

/// C's cast, which vectors spell as a call.
Expr Expressions::castTo(const CType &T, const Expr &E) {
  if (T.IR->isVectorTy())
    return markCast(call("convert_" + Types.name(T), {E.Text}, T), E.Type);
  Expr Cast{"(" + Types.name(T) + ")" + E.at(Precedence::Prefix), T,
            Precedence::Prefix};
  if (isPlainInteger(T.IR) && E.Type.IR->isIntegerTy())
    Cast.Uncast = std::make_shared<Expr>(E);
  return markCast(Cast, E.Type);
}

/// The same IR value in another C type.
Expr Expressions::convert(const Expr &E, const CType &T) {
  if (E.Type == T)
    return E;
  if (T.IR->isVectorTy() && !T.MaskBits)
    return call("as_" + Types.name(T), {E.Text}, T);
  return castTo(T, E);
}

/// Two operands in one type, with the given sign or else the first one's.
Expressions::ExprPair Expressions::operands(const Value *Left,
                                            const Value *Right,
                                            std::optional<bool> Unsigned) {
  bool Swapped = isLoose(Left) && !isLoose(Right);
  if (Swapped)
    std::swap(Left, Right);
  Expr First = Unsigned ? value(Left, withSign(Left->getType(), *Unsigned))
                        : value(Left);
  Expr Second = beside(Right, First.Type);
  return Swapped ? ExprPair(Second, First) : ExprPair(First, Second);
}

/// Addition, subtraction, multiplication or a left shift of integers.
Expr Expressions::wrapping(const BinaryOperator &I, StringRef Operator) {
  const Value *Left = I.getOperand(0);
  const Value *Right = I.getOperand(1);
  const APInt *Step = nullptr;
  if (match(&I, m_Add(m_Value(), m_APInt(Step))) && Step->isNegative() &&
      !Step->isMinSignedValue()) {
    Operator = "-";
    Right = ConstantInt::get(I.getType(), -*Step);
  }
  bool Unsigned = !I.hasNoSignedWrap() || I.isShift();
  CType T = withSign(I.getType(), Unsigned);
  if (isPromoted(T.IR)) {
    // Only a product or a shift can overflow the int that C computes in.
    Expr First = value(Left);
    if (Operator == "*" || Operator == "<<")
      First = castTo({Type::getInt32Ty(I.getContext()), true}, First);
    Expr Second = isLiteral(Right) ? beside(Right, T) : value(Right);
    return castTo(T, infix(First, Operator, Second, T));
  }
  if (match(&I, m_Neg(m_Value())))
    return prefix("-", value(Right, T));
  if (I.isShift())
    return shift(I, Operator, T);
  if (T.IR->isVectorTy() || isLiteral(Left) || isLiteral(Right)) {
    auto [First, Second] = operands(Left, Right, Unsigned);
    return infix(First, Operator, Second, T);
  }
  // One unsigned scalar makes the operation unsigned.
  Expr First = value(Left);
  Expr Second = value(Right);
  if (!Unsigned)
    return infix(convert(First, T), Operator, convert(Second, T), T);
  return infix(Second.Type.Unsigned ? First : convert(First, T), Operator,
               Second, T);
}

Expr Expressions::shift(const BinaryOperator &I, StringRef Operator,
                        const CType &T) {
  const Value *Count = I.getOperand(1);
  Expr Shifted = value(I.getOperand(0), T);
  Expr Result = infix(Shifted, Operator,
                      isLoose(Count) ? beside(Count, T) : value(Count), T);
  return isPromoted(T.IR) ? castTo(T, Result) : Result;
}

/// \p Left plus \p Right, as a subtraction if that saves a minus sign.
Expr Expressions::realSum(const Expr &Left, const Value *Right) {
  const CType &T = Left.Type;
  if (const auto *Negated = dyn_cast<UnaryOperator>(Right);
      Negated && Vars.isNested(Negated))
    return infix(Left, "-", beside(Negated->getOperand(0), T), T);
  if (const APFloat *Number = nullptr;
      match(Right, m_APFloat(Number)) && Number->isNegative())
    return infix(Left, "-", beside(ConstantFP::get(T.IR, -*Number), T), T);
  return infix(Left, "+", beside(Right, T), T);
}

Expr Expressions::binary(const BinaryOperator &I) {
  const Value *Left = I.getOperand(0);
  const Value *Right = I.getOperand(1);
  auto Apply = [&](StringRef Operator, std::optional<bool> Unsigned = {}) {
    auto [First, Second] = operands(Left, Right, Unsigned);
    CType T = First.Type;
    Expr Result = infix(First, Operator, Second, T);
    return isPromoted(T.IR) ? castTo(T, Result) : Result;
  };
  switch (I.getOpcode()) {
  case Instruction::Add:
    return wrapping(I, "+");
  case Instruction::Sub:
    return wrapping(I, "-");
  case Instruction::Mul:
    return wrapping(I, "*");
  case Instruction::Shl:
    return wrapping(I, "<<");
  case Instruction::FAdd:
    return realSum(value(Left), Right);
  case Instruction::FSub:
    return Apply("-");
  case Instruction::FMul:
    return Apply("*");
  case Instruction::FDiv:
    return Apply("/");
  case Instruction::UDiv:
  case Instruction::SDiv:
    return Apply("/", I.getOpcode() == Instruction::UDiv);
  case Instruction::URem:
  case Instruction::SRem:
    return Apply("%", I.getOpcode() == Instruction::URem);
  case Instruction::LShr:
  case Instruction::AShr:
    return shift(I, ">>", {I.getType(), I.getOpcode() == Instruction::LShr});
  case Instruction::And:
    return Apply("&");
  case Instruction::Or:
    return Apply("|");
  default:
    if (!match(Right, m_AllOnes()) || isPromoted(I.getType()))
      return Apply("^");
    return isPlainInteger(I.getType()) ? prefix("~", value(Left))
                                       : negation(Left);
  }
}

Expr Expressions::negation(const Value *V) {
  if (Vars.isNested(V)) {
    if (const auto *Compare = dyn_cast<CmpInst>(V))
      return comparison(*Compare, Compare->getInversePredicate());
    if (const Value *Inner = nullptr; match(V, m_Not(m_Value(Inner))))
      return value(Inner);
  }
  return prefix(isMask(V->getType()) ? "~" : "!", value(V));
}

static StringRef comparisonOperator(CmpInst::Predicate Predicate) {
  switch (Predicate) {
  case CmpInst::ICMP_EQ:
  case CmpInst::FCMP_OEQ:
    return "==";
  case CmpInst::ICMP_SLT:
  case CmpInst::ICMP_ULT:
  case CmpInst::FCMP_OLT:
    return "<";
  case CmpInst::ICMP_SLE:
  case CmpInst::ICMP_ULE:
  case CmpInst::FCMP_OLE:
    return "<=";
  case CmpInst::ICMP_SGT:
  case CmpInst::ICMP_UGT:
  case CmpInst::FCMP_OGT:
    return ">";
  case CmpInst::ICMP_SGE:
  case CmpInst::ICMP_UGE:
  case CmpInst::FCMP_OGE:
    return ">=";
  default:
    return "!=";
  }
}

Expr Expressions::comparison(const CmpInst &I, CmpInst::Predicate Predicate) {
  CType T{I.getType()};
  if (isMask(T.IR))
    T.MaskBits = naturalMaskBits(&I);
  if (CmpInst::isUnordered(Predicate) && Predicate != CmpInst::FCMP_UNE)
    return prefix(T.MaskBits ? "~" : "!",
                  comparison(I, CmpInst::getInversePredicate(Predicate)));
  const auto *Integers = dyn_cast<ICmpInst>(&I);
  std::optional<bool> Unsigned;
  if (Integers && Integers->isRelational() && !Integers->hasSameSign())
    Unsigned = Integers->isUnsigned();
  auto [Left, Right] = operands(I.getOperand(0), I.getOperand(1), Unsigned);
  return infix(Left, comparisonOperator(Predicate), Right, T);
}

Expr Expressions::selection(const SelectInst &I) {
  const Value *Left = nullptr, *Right = nullptr;
  bool IsAnd = match(&I, m_LogicalAnd(m_Value(Left), m_Value(Right)));
  if (IsAnd || match(&I, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    auto [First, Second] = operands(Left, Right, {});
    StringRef Operator = IsAnd ? "&&" : "||";
    return infix(First, Operator.drop_back(isMask(I.getType())), Second,
                 First.Type);
  }
  Expr Condition = value(I.getCondition());
  Left = I.getTrueValue();
  Right = I.getFalseValue();
  bool RightLeads = isLiteral(Left) && !isLiteral(Right);
  Expr Leader = value(RightLeads ? Right : Left);
  CType T = Leader.Type;
  const Value *Second = RightLeads ? Left : Right;
  Expr Other = T.IR->isVectorTy() ? value(Second, T) : beside(Second, T);
  Leader = markPromotion(Leader);
  if (Condition.Type.MaskBits)
    Condition = convert(
        Condition, {Condition.Type.IR, false,
                    T.MaskBits ? T.MaskBits : T.IR->getScalarSizeInBits()});
  Expr Result{Condition.at(Precedence::Comparison) + " ? " +
                  (RightLeads ? Other : Leader).at(Precedence::Logical) +
                  " : " + (RightLeads ? Leader : Other).Text,
              T, Precedence::Conditional};
  return isPromoted(T.IR) ? castTo(T, Result) : Result;
}

Expr Expressions::conversion(const CastInst &I) {
  const Value *Source = I.getOperand(0);
  Type *From = I.getSrcTy();
  CType To = chooseType({&I});
  if (isMask(From)) {
    // Only sext is legal, and a mask is its own sign extension.
    Expr Wide = value(Source, {From, false, To.IR->getScalarSizeInBits()});
    Wide.Type = {To.IR};
    return Wide;
  }
  switch (I.getOpcode()) {
  case Instruction::BitCast:
    return opaqueIfReal(call("as_" + Types.name(To), {value(Source).Text}, To));
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return castTo(To, I.hasNonNeg() ? value(Source)
                                    : value(Source, withSign(From, true)));
  case Instruction::SExt:
  case Instruction::SIToFP:
    return castTo(To, value(Source, {From}));
  case Instruction::FPToUI:
  case Instruction::FPToSI:
    return castTo(withSign(To.IR, isa<FPToUIInst>(I)), value(Source));
  case Instruction::Trunc:
    // Only a conversion to an unsigned type is sure to wrap.
    if (To.IR->isVectorTy())
      To.Unsigned = true;
    return castTo(To, value(Source));
  default:
    return castTo(To, value(Source));
  }
}

/// `a * b + c`, which the function's FP_CONTRACT pragma lets the device fuse.
Expr Expressions::multiplyAdd(const CallInst &I) {
  CType T{I.getType()};
  auto [Left, Right] = operands(I.getArgOperand(0), I.getArgOperand(1), {});
  Expr Product = infix(Left, "*", Right, T);
  return realSum(Product, I.getArgOperand(2));
}

Expr Expressions::invocation(const CallInst &I) {
  if (isa<IntrinsicInst>(I))
    return multiplyAdd(I);
  SmallVector<std::string> Arguments;
  std::optional<Builtin> Callee = calledBuiltin(&I);
  if (!Callee) {
    const Function *Helper = I.getCalledFunction();
    for (auto [Given, Parameter] : zip(I.args(), Helper->args()))
      Arguments.push_back(assigned(Given, chooseType({&Parameter})).Text);
    return call(Named.at(Helper).Text, Arguments, resultType(*Helper));
  }

  Signature Overload = Callee->Overload;
  if (Overload == Signature::Fence)
    Arguments.push_back("CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE");
  bool Unsigned = Overload == Signature::Unsigned;
  for (const Value *Given : I.args()) {
    Type *T = Given->getType();
    if (T->isPointerTy() && is_contained({Prefetch, NextItem}, Callee->Name))
      Arguments.push_back(value(Given, chooseType({Given})).Text);
    else if (T->isPointerTy())
      Arguments.push_back(value(Given, {T, Unsigned, 0, I.getType()}).Text);
    else
      Arguments.push_back(value(Given, withSign(T, Unsigned)).Text);
  }
  Expr Result =
      call(Callee->Name, Arguments,
           withSign(I.getType(),
                    Unsigned || Overload == Signature::SignedToUnsigned));
  return Overload == Signature::ReturnsSize ? castTo({I.getType()}, Result)
                                            : Result;
}

Expr Expressions::definition(const Instruction &I) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&I))
    return binary(*Binary);
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    return comparison(*Compare, Compare->getPredicate());
  if (const auto *Cast = dyn_cast<CastInst>(&I))
    return conversion(*Cast);
  switch (I.getOpcode()) {
  case Instruction::FNeg:
    return prefix("-", value(I.getOperand(0)));
  case Instruction::Select:
    return selection(cast<SelectInst>(I));
  case Instruction::Call:
    return invocation(cast<CallInst>(I));
  case Instruction::Load:
    return getLoadStoreAddressSpace(&I) == GlobalSpace ? place(I)
                                                       : opaqueIfReal(place(I));
  case Instruction::GetElementPtr:
    return address(cast<GetElementPtrInst>(I));
  case Instruction::ExtractElement:
    return extraction(cast<ExtractElementInst>(I));
  case Instruction::InsertElement:
    return insertion(cast<InsertElementInst>(I));
  default:
    return shuffle(cast<ShuffleVectorInst>(I));
  }
}

} // namespace kfe
