#include "backend/print/Expr.h"

#include "backend/LegalIR.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include <array>
#include <charconv>

using namespace llvm;

namespace kfe {

Expr prefix(StringRef Operator, const Expr &Operand) {
  // "--x" would be another operator.
  bool Joins = Operator == "-" && Operand.Text.starts_with('-');
  return {Operator.str() +
              Operand.at(Joins ? Precedence::Postfix : Precedence::Prefix),
          Operand.Type, Precedence::Prefix};
}

Expr infix(const Expr &Left, StringRef Operator, const Expr &Right,
           const CType &Result) {
  auto Binds = StringSwitch<Precedence>(Operator)
                   .Cases({"*", "/", "%"}, Precedence::Product)
                   .Cases({"+", "-"}, Precedence::Sum)
                   .Cases({"<<", ">>"}, Precedence::Shift)
                   .Cases({"&", "|", "^"}, Precedence::Bitwise)
                   .Cases({"&&", "||"}, Precedence::Logical)
                   .Default(Precedence::Comparison);
  // Bits and shifts get the brackets that readers, and compilers, ask for.
  Precedence Needed = static_cast<Precedence>(static_cast<int>(Binds) + 1);
  if (Binds == Precedence::Shift || Binds == Precedence::Bitwise)
    Needed = Precedence::Prefix;
  else if (Binds == Precedence::Logical)
    Needed = Precedence::Comparison;
  bool Chains = Left.Binds == Binds && Binds != Precedence::Comparison &&
                (Binds >= Precedence::Sum || Left.Operator == Operator);
  std::string Text = (Chains ? Left.Text : Left.at(Needed)) + " " +
                     Operator.str() + " " + Right.at(Needed);
  return {Text, Result, Binds, Operator, Left.Text, Right.Text};
}

Expr call(StringRef Callee, ArrayRef<std::string> Arguments,
          const CType &Result) {
  return {Callee.str() + "(" + join(Arguments, ", ") + ")", Result};
}

static Expr number(const std::string &Text, const CType &T) {
  bool HasPrefix = Text[0] == '-' || Text[0] == '(';
  return {Text, T, HasPrefix ? Precedence::Prefix : Precedence::Postfix};
}

static std::string floatText(const APFloat &Value, bool IsDouble) {
  if (Value.isNaN())
    return (IsDouble ? "as_double(0x" : "as_float(0x") +
           utohexstr(Value.bitcastToAPInt().getZExtValue(), true) +
           (IsDouble ? "UL)" : "u)");
  if (Value.isInfinity())
    return std::string(Value.isNegative() ? "-" : "") +
           (IsDouble ? "(double)INFINITY" : "INFINITY");
  // The shortest digits that read back as the same value.
  std::array<char, 32> Digits;
  char *Begin = Digits.data(), *End = Begin + Digits.size();
  std::string Text(
      Begin, IsDouble ? std::to_chars(Begin, End, Value.convertToDouble()).ptr
                      : std::to_chars(Begin, End, Value.convertToFloat()).ptr);
  if (Text.find_first_of(".e") == std::string::npos)
    Text += ".0";
  return IsDouble ? Text : Text + "f";
}

static std::string integerText(const APInt &Value, const CType &T, bool Loose) {
  unsigned Bits = Value.getBitWidth();
  if (!T.Unsigned && Bits >= 32 && Value.isMinSignedValue())
    return Bits == 32 ? "INT_MIN" : "LONG_MIN";
  bool Negative = !T.Unsigned && Value.isNegative();
  uint64_t Magnitude = (Negative ? -Value : Value).getZExtValue();
  constexpr uint64_t Large = 1 << 24;
  bool LooksLikeBits =
      Magnitude >= Large && !Negative && (T.Unsigned || Value.isShiftedMask());
  std::string Text = LooksLikeBits ? "0x" + utohexstr(Magnitude, true)
                                   : (Negative ? "-" : "") + utostr(Magnitude);
  if (Loose && Magnitude <= INT32_MAX)
    return Text;
  if (Bits < 32)
    return "(" + arithmeticTypeName(T.IR, T.Unsigned) + ")" + Text;
  if (Bits == 32)
    return T.Unsigned ? Text + "u" : Text;
  return Text + (T.Unsigned ? "UL" : "L");
}

static Expr scalarLiteral(const Constant &C, const CType &T, bool Loose) {
  CType Element{T.IR->getScalarType(), T.Unsigned};
  const Constant *Defined =
      isa<UndefValue>(C) ? Constant::getNullValue(Element.IR) : &C;
  if (const auto *Real = dyn_cast<ConstantFP>(Defined))
    return number(floatText(Real->getValue(), Element.IR->isDoubleTy()),
                  Element);
  const APInt &Value = cast<ConstantInt>(Defined)->getValue();
  if (T.MaskBits)
    return number(Value.isZero() ? "0" : "-1", Element);
  if (Value.getBitWidth() == 1)
    return {Value.isZero() ? "false" : "true", Element};
  return number(integerText(Value, Element, Loose), Element);
}

Expr literal(const Constant &C, const CType &T, TypeNames &Types) {
  if (T.Pointee)
    return number("(" + Types.name(T) + ")0", T);
  if (!T.IR->isVectorTy())
    return scalarLiteral(C, T, false);
  if (isa<UndefValue>(C))
    return literal(*Constant::getNullValue(T.IR), T, Types);
  SmallVector<std::string> Lanes;
  if (const Constant *Splat = C.getSplatValue(/*AllowPoison=*/true))
    Lanes.push_back(scalarLiteral(*Splat, T, true).Text);
  else
    for (unsigned Lane = 0; Lane < laneCount(T.IR); ++Lane)
      Lanes.push_back(
          scalarLiteral(*C.getAggregateElement(Lane), T, true).Text);
  return number("(" + Types.name(T) + ")(" + join(Lanes, ", ") + ")", T);
}

Expr looseLiteral(const Constant &C, const CType &T, TypeNames &Types) {
  if (T.Pointee)
    return literal(C, T, Types);
  if (!T.IR->isVectorTy())
    return scalarLiteral(C, T, true);
  // A scalar beside a vector may not outrank its elements, as an int would.
  const Constant *Splat = C.getSplatValue(/*AllowPoison=*/true);
  if (!Splat || T.IR->getScalarSizeInBits() < 32)
    return literal(C, T, Types);
  Expr Scalar = scalarLiteral(*Splat, T, true);
  Scalar.Type = T;
  return Scalar;
}

} // namespace kfe
