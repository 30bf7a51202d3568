// Writes the integer intrinsics that OpenCL C lacks, or lacks at their width,
// in plain operations of the same width.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kfe::legalise {

namespace {

/// Builds operations on one integer type, scalar or vector.
class Expander {
public:
  Expander(IRBuilderBase &B, Type *T)
      : B(B), T(T), Bits(T->getScalarSizeInBits()) {}

  Value *expand(IntrinsicInst &Call) {
    Value *X = Call.getArgOperand(0);
    Value *Y = Call.getArgOperand(Call.arg_size() > 1);
    if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call))
      return B.CreateSelect(B.CreateICmp(Extreme->getPredicate(), X, Y), X, Y);
    if (auto *Order = dyn_cast<CmpIntrinsic>(&Call))
      return threeWay(*Order);
    if (auto *Checked = dyn_cast<WithOverflowInst>(&Call)) {
      auto [Result, Overflows] = checked(*Checked);
      return makePair(B, Call.getType(), Result, Overflows);
    }
    if (auto *Saturating = dyn_cast<SaturatingInst>(&Call))
      return saturate(*Saturating);
    switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
    case Intrinsic::abs:
      return B.CreateBinaryIntrinsic(Intrinsic::smax, X, B.CreateNeg(X));
    case Intrinsic::ctpop:
      return countOnes(X);
    case Intrinsic::ctlz:
      return countLeadingZeros(X);
    case Intrinsic::cttz: {
      Value *Below = B.CreateSub(X, constant(1));
      return B.CreateUnaryIntrinsic(Intrinsic::ctpop,
                                    B.CreateAnd(B.CreateNot(X), Below));
    }
    case Intrinsic::bswap:
      return reverse(X, 8);
    case Intrinsic::bitreverse:
      return reverse(X, 1);
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return funnel(X, Y, Call.getArgOperand(2), ID == Intrinsic::fshl);
    case Intrinsic::ushl_sat:
    case Intrinsic::sshl_sat:
      return saturatingShift(X, Y, ID == Intrinsic::sshl_sat);
    default:
      return nullptr;
    }
  }

private:
  Constant *constant(uint64_t N) {
    return ConstantInt::get(T, APInt(64, N).zextOrTrunc(Bits));
  }

  Value *threeWay(CmpIntrinsic &Call) {
    auto Test = [&](CmpInst::Predicate Predicate) {
      return B.CreateZExt(B.CreateICmp(Predicate, Call.getLHS(), Call.getRHS()),
                          Call.getType());
    };
    Value *Greater = Test(Call.getGTPredicate());
    return B.CreateNSWSub(Greater, Test(Call.getLTPredicate()));
  }

  Value *productOverflows(Value *X, Value *Y, Value *Product, bool Signed) {
    if (Bits == 64) {
      Value *High = callBuiltin(
          B, {"mul_hi", Signed ? Signature::Signed : Signature::Unsigned}, T,
          {X, Y});
      return B.CreateICmpNE(High,
                            Signed ? B.CreateAShr(Product, 63) : constant(0));
    }
    Type *Wide = T->getWithNewBitWidth(2 * Bits);
    Value *WideX = B.CreateIntCast(X, Wide, Signed);
    Value *Exact = B.CreateMul(WideX, B.CreateIntCast(Y, Wide, Signed));
    return B.CreateICmpNE(Exact, B.CreateIntCast(Product, Wide, Signed));
  }

  /// The wrapped result, and whether it wrapped.
  std::pair<Value *, Value *> checked(BinaryOpIntrinsic &Call) {
    Value *X = Call.getLHS(), *Y = Call.getRHS();
    Value *Result = B.CreateBinOp(Call.getBinaryOp(), X, Y);
    if (Call.getBinaryOp() == Instruction::Mul)
      return {Result, productOverflows(X, Y, Result, Call.isSigned())};
    bool Adds = Call.getBinaryOp() == Instruction::Add;
    if (!Call.isSigned())
      return {Result,
              Adds ? B.CreateICmpULT(Result, X) : B.CreateICmpULT(X, Y)};
    Value *Flipped = B.CreateXor(Result, X);
    return {Result, B.CreateIsNeg(B.CreateAnd(
                        Flipped, B.CreateXor(Adds ? Result : X, Y)))};
  }

  /// The signed limit on the side of \p X's sign.
  Value *limitTowards(Value *X) {
    return B.CreateXor(B.CreateAShr(X, Bits - 1),
                       APInt::getSignedMaxValue(Bits));
  }

  Value *saturate(SaturatingInst &Call) {
    auto [Result, Overflows] = checked(Call);
    Value *Limit = Call.getBinaryOp() == Instruction::Add
                       ? Constant::getAllOnesValue(T)
                       : constant(0);
    if (Call.isSigned())
      Limit = limitTowards(B.CreateNot(Result));
    return B.CreateSelect(Overflows, Limit, Result);
  }

  Value *saturatingShift(Value *X, Value *Count, bool Signed) {
    Value *Shifted = B.CreateShl(X, Count);
    Value *Back =
        Signed ? B.CreateAShr(Shifted, Count) : B.CreateLShr(Shifted, Count);
    Value *Limit = Signed ? limitTowards(X) : Constant::getAllOnesValue(T);
    return B.CreateSelect(B.CreateICmpEQ(Back, X), Shifted, Limit);
  }

  /// The 64 bits of \p X from \p Start up.
  Value *word(Value *X, unsigned Start) {
    return B.CreateZExtOrTrunc(B.CreateLShr(X, Start),
                               T->getWithNewBitWidth(64));
  }

  Value *countOnes(Value *X) {
    Value *Count = Constant::getNullValue(T->getWithNewBitWidth(64));
    for (unsigned Start = 0; Start < Bits; Start += 64)
      Count = B.CreateAdd(
          Count, B.CreateUnaryIntrinsic(Intrinsic::ctpop, word(X, Start)));
    return B.CreateZExtOrTrunc(Count, T);
  }

  Value *countLeadingZeros(Value *X) {
    Type *Word = T->getWithNewBitWidth(64);
    Value *Count = ConstantInt::get(Word, Bits);
    for (unsigned Start = 0; Start < Bits; Start += 64) {
      Value *Part = word(X, Start);
      Value *Own = B.CreateAdd(
          B.CreateBinaryIntrinsic(Intrinsic::ctlz, Part, B.getFalse()),
          ConstantInt::getSigned(Word, int64_t{Bits} - Start - 64));
      Count = B.CreateSelect(B.CreateIsNull(Part), Count, Own);
    }
    return B.CreateZExtOrTrunc(Count, T);
  }

  /// Reverses the order of the groups of \p Group bits, by swapping neighbours
  /// of twice the size each time.
  Value *reverse(Value *X, unsigned Group) {
    unsigned Width = std::max(8U, bit_ceil(Bits));
    X = B.CreateZExt(X, T->getWithNewBitWidth(Width));
    for (; Group < Width; Group *= 2) {
      APInt Low =
          APInt::getSplat(Width, APInt::getLowBitsSet(2 * Group, Group));
      Value *Up = B.CreateShl(B.CreateAnd(X, Low), Group);
      X = B.CreateOr(Up, B.CreateAnd(B.CreateLShr(X, Group), Low));
    }
    return B.CreateTrunc(B.CreateLShr(X, Width - Bits), T);
  }

  Value *funnel(Value *High, Value *Low, Value *Count, bool Left) {
    if (Bits == 1)
      return Left ? High : Low;
    Count = isPowerOf2_32(Bits) ? B.CreateAnd(Count, Bits - 1)
                                : B.CreateURem(Count, constant(Bits));
    // Two steps keep each shift below the width.
    Value *Rest = B.CreateSub(constant(Bits - 1), Count);
    High = Left ? B.CreateShl(High, Count)
                : B.CreateShl(B.CreateShl(High, 1), Rest);
    Low = Left ? B.CreateLShr(B.CreateLShr(Low, 1), Rest)
               : B.CreateLShr(Low, Count);
    return B.CreateOr(High, Low);
  }

  IRBuilderBase &B;
  Type *T;
  unsigned Bits;
};

} // namespace

Error expandIntegerIntrinsics(Module &M) {
  return rewrite(M, [](Instruction &I, IRBuilderBase &B) -> Expected<Value *> {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call || Call->arg_empty() || hasBuiltin(*Call))
      return nullptr;
    Type *T = Call->getArgOperand(0)->getType();
    return T->isIntOrIntVectorTy() ? Expander(B, T).expand(*Call) : nullptr;
  });
}

} // namespace kfe::legalise
