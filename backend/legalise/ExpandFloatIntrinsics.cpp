// Writes the floating-point intrinsics that OpenCL C lacks in terms of those
// that it has.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kfe::legalise {

static Value *testClass(IRBuilderBase &B, Value *X, FPClassTest Classes) {
  const fltSemantics &Format = X->getType()->getScalarType()->getFltSemantics();
  Type *Integer = bitsOf(X->getType());
  APInt Sign = APInt::getSignMask(Integer->getScalarSizeInBits());
  APInt Zero = APInt::getZero(Sign.getBitWidth());
  APInt Normal = APFloat::getSmallestNormalized(Format).bitcastToAPInt();
  APInt Infinity = APFloat::getInf(Format).bitcastToAPInt();
  APInt Quiet = APFloat::getQNaN(Format).bitcastToAPInt();
  // Each class is a range of magnitudes, which ends where the next begins.
  const std::tuple<FPClassTest, FPClassTest, APInt> Ranges[] = {
      {fcPosZero, fcNegZero, Zero},
      {fcPosSubnormal, fcNegSubnormal, Zero + 1},
      {fcPosNormal, fcNegNormal, Normal},
      {fcPosInf, fcNegInf, Infinity},
      {fcSNan, fcSNan, Infinity + 1},
      {fcQNan, fcQNan, Quiet},
      {fcNone, fcNone, Sign}};

  Value *Bits = B.CreateBitCast(X, Integer);
  bool IgnoresSign = fneg(Classes) == Classes;
  if (IgnoresSign)
    Bits = B.CreateAnd(Bits, ~Sign);
  Value *Result = ConstantInt::getFalse(Integer->getWithNewBitWidth(1));
  for (bool Negative : {false, true}) {
    if (Negative && IgnoresSign)
      break;
    std::optional<APInt> Start;
    for (const auto &[Plus, Minus, From] : Ranges) {
      bool Wanted = (Classes & (Negative ? Minus : Plus)) != fcNone;
      if (Wanted && !Start)
        Start = From;
      if (Wanted || !Start)
        continue;
      Value *Offset = B.CreateSub(
          Bits, ConstantInt::get(Integer, Negative ? *Start | Sign : *Start));
      Result = B.CreateOr(
          B.CreateICmpULT(Offset, ConstantInt::get(Integer, From - *Start)),
          Result);
      Start.reset();
    }
  }
  return Result;
}

/// The minima and maxima that put -0 below +0.
static Value *orderedExtreme(IRBuilderBase &B, Value *X, Value *Y, bool IsMax,
                             bool KeepsNaN) {
  Value *XBits = B.CreateBitCast(X, bitsOf(X->getType()));
  Value *YBits = B.CreateBitCast(Y, XBits->getType());
  Value *Tie = B.CreateBitCast(IsMax ? B.CreateAnd(XBits, YBits)
                                     : B.CreateOr(XBits, YBits),
                               X->getType());
  Value *Plain = IsMax ? B.CreateMaxNum(X, Y) : B.CreateMinNum(X, Y);
  Value *Result = B.CreateSelect(B.CreateFCmpOEQ(X, Y), Tie, Plain);
  return KeepsNaN ? B.CreateSelect(B.CreateFCmpUNO(X, Y),
                                   ConstantFP::getNaN(X->getType()), Result)
                  : Result;
}

static Value *saturatingCast(IRBuilderBase &B, Value *X, Type *To,
                             bool Signed) {
  unsigned Bits = To->getScalarSizeInBits();
  APInt Least = Signed ? APInt::getSignedMinValue(Bits) : APInt::getZero(Bits);
  Value *Result = Signed ? B.CreateFPToSI(X, To) : B.CreateFPToUI(X, To);
  for (const auto &[Limit, Beyond] : {std::pair(Least, CmpInst::FCMP_OLT),
                                      std::pair(~Least, CmpInst::FCMP_OGT)}) {
    APFloat Bound(X->getType()->getScalarType()->getFltSemantics());
    Bound.convertFromAPInt(Limit, Signed, APFloat::rmTowardZero);
    Result = B.CreateSelect(
        B.CreateFCmp(Beyond, X, ConstantFP::get(X->getType(), Bound)),
        ConstantInt::get(To, Limit), Result);
  }
  return B.CreateSelect(B.CreateFCmpUNE(X, X), Constant::getNullValue(To),
                        Result);
}

static Value *splitExponent(IRBuilderBase &B, Value *X, Type *Pair) {
  Type *Int = X->getType()->getWithNewType(B.getInt32Ty());
  Value *Exponent = B.CreateSelect(
      testClass(B, X, fcNormal | fcSubnormal),
      B.CreateAdd(callBuiltin(B, {"ilogb", Signature::Signed}, Int, X),
                  ConstantInt::get(Int, 1)),
      Constant::getNullValue(Int));
  return makePair(B, Pair, B.CreateLdexp(X, B.CreateNeg(Exponent)),
                  B.CreateSExtOrTrunc(Exponent, Pair->getStructElementType(1)));
}

static Value *splitFraction(IRBuilderBase &B, Value *X, Type *Pair) {
  Value *Whole = B.CreateUnaryIntrinsic(Intrinsic::trunc, X);
  Value *Fraction = B.CreateSelect(B.CreateFCmpOEQ(X, Whole),
                                   Constant::getNullValue(X->getType()),
                                   B.CreateFSub(X, Whole));
  return makePair(B, Pair, B.CreateCopySign(Fraction, X), Whole);
}

/// \p N as an int for each lane of \p X, saturated.
static Value *exponentFor(IRBuilderBase &B, Value *X, Value *N) {
  if (X->getType()->isVectorTy() && !N->getType()->isVectorTy())
    N = B.CreateVectorSplat(laneCount(X->getType()), N);
  Type *T = N->getType();
  if (T->getScalarSizeInBits() > 32) {
    N = B.CreateBinaryIntrinsic(Intrinsic::smin, N,
                                ConstantInt::get(T, INT32_MAX));
    N = B.CreateBinaryIntrinsic(Intrinsic::smax, N,
                                ConstantInt::getSigned(T, INT32_MIN));
  }
  return B.CreateSExtOrTrunc(N, T->getWithNewBitWidth(32));
}

static Expected<Value *> expand(Instruction &I, IRBuilderBase &B) {
  Type *T = I.getType();
  if (I.getOpcode() == Instruction::FRem)
    return callBuiltin(B, {"fmod", Signature::Signed}, T,
                       {I.getOperand(0), I.getOperand(1)});
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call || Call->arg_empty())
    return nullptr;
  Value *X = Call->getArgOperand(0);
  Value *Y = Call->getArgOperand(Call->arg_size() - 1);
  switch (Intrinsic::ID ID = Call->getIntrinsicID()) {
  case Intrinsic::is_fpclass:
    return testClass(
        B, X, static_cast<FPClassTest>(cast<ConstantInt>(Y)->getZExtValue()));
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    return orderedExtreme(B, X, Y, ID == Intrinsic::maximum, true);
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum:
    return orderedExtreme(B, X, Y, ID == Intrinsic::maximumnum, false);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return saturatingCast(B, X, T, ID == Intrinsic::fptosi_sat);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return B.CreateFPToSI(B.CreateUnaryIntrinsic(Intrinsic::round, X), T);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return B.CreateFPToSI(B.CreateUnaryIntrinsic(Intrinsic::rint, X), T);
  case Intrinsic::ldexp:
  case Intrinsic::powi:
    return callBuiltin(
        B, {ID == Intrinsic::powi ? "pown" : "ldexp", Signature::Signed}, T,
        {X, exponentFor(B, X, Y)});
  case Intrinsic::frexp:
    return splitExponent(B, X, T);
  case Intrinsic::modf:
    return splitFraction(B, X, T);
  case Intrinsic::sincos: {
    Value *Sine = B.CreateUnaryIntrinsic(Intrinsic::sin, X);
    return makePair(B, T, Sine, B.CreateUnaryIntrinsic(Intrinsic::cos, X));
  }
  default:
    return nullptr;
  }
}

Error expandFloatIntrinsics(Module &M) { return rewrite(M, expand); }

} // namespace kfe::legalise
