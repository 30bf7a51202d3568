// Replaces each integer of a width that OpenCL C lacks by limbs, lowest first:
// one of the next legal width, or several of 64 bits. The bits above the
// integer's width are always zero; a signed operation extends into them first
// and clears them afterwards.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Splitter.h"

using namespace llvm;

namespace kfe::legalise {

namespace {

class IntegerSplitter : public Splitter {
public:
  using Splitter::Splitter;

private:
  bool isSplit(const Type *T) const override {
    return T->isIntegerTy() && !isLegalType(T);
  }

  static unsigned limbBits(const Type *T) {
    unsigned Bits = T->getIntegerBitWidth();
    return Bits == 1 ? 1 : std::clamp(bit_ceil(Bits), 8U, 64U);
  }

  static unsigned limbCount(const Type *T) {
    return divideCeil(T->getIntegerBitWidth(), limbBits(T));
  }

  static unsigned spareBits(const Type *T) {
    return limbCount(T) * limbBits(T) - T->getIntegerBitWidth();
  }

  Parts splitConstant(Constant &C) override {
    Type *T = C.getType();
    unsigned Bits = limbBits(T);
    if (isa<UndefValue>(C))
      return Parts(limbCount(T), B.getIntN(Bits, 0));
    if (auto *Computed = dyn_cast<ConstantExpr>(&C)) {
      Instruction *I = B.Insert(Computed->getAsInstruction());
      Parts Limbs = *lower(*I);
      I->eraseFromParent();
      return Limbs;
    }
    APInt Whole = C.getUniqueInteger().zext(limbCount(T) * Bits);
    Parts Limbs;
    for (unsigned N : seq(limbCount(T)))
      Limbs.push_back(B.getInt(Whole.extractBits(Bits, N * Bits)));
    return Limbs;
  }

  Parts clearSpare(Parts Limbs, const Type *T) {
    if (unsigned Spare = spareBits(T))
      Limbs.back() =
          B.CreateAnd(Limbs.back(), APInt::getAllOnes(limbBits(T)).lshr(Spare));
    return Limbs;
  }

  /// The limbs of \p V, with its sign in the spare bits if \p Signed.
  Parts limbs(Value *V, bool Signed) {
    Parts Limbs = parts(V);
    if (unsigned Spare = spareBits(V->getType()); Signed && Spare)
      Limbs.back() = B.CreateAShr(B.CreateShl(Limbs.back(), Spare), Spare);
    return Limbs;
  }

  Value *fillAbove(Value *Top, bool Signed) {
    return Signed ? B.CreateAShr(Top, Top->getType()->getIntegerBitWidth() - 1)
                  : Constant::getNullValue(Top->getType());
  }

  Parts resize(Parts Limbs, Type *To, bool Signed) {
    Limbs[0] = B.CreateIntCast(Limbs[0], B.getIntNTy(limbBits(To)), Signed);
    Limbs.resize(limbCount(To), fillAbove(Limbs.back(), Signed));
    return clearSpare(Limbs, To);
  }

  Parts addOrSubtract(Instruction::BinaryOps Opcode, const Parts &X,
                      const Parts &Y) {
    Parts Result;
    Value *Carry = B.getFalse();
    auto Step = [&](Value *Left, Value *Right, Value *&Wrapped) {
      Value *Limb = B.CreateBinOp(Opcode, Left, Right);
      Wrapped = B.CreateOr(Wrapped, Opcode == Instruction::Add
                                        ? B.CreateICmpULT(Limb, Right)
                                        : B.CreateICmpULT(Left, Right));
      return Limb;
    };
    for (auto [Left, Right] : zip(X, Y)) {
      Value *CarryIn =
          B.CreateZExt(std::exchange(Carry, B.getFalse()), Left->getType());
      Result.push_back(Step(Step(Left, Right, Carry), CarryIn, Carry));
    }
    return Result;
  }

  Parts multiply(const Parts &X, const Parts &Y) {
    Parts Sum(X.size(), B.getInt64(0));
    for (size_t Row : seq(X.size())) {
      Parts Low(X.size(), B.getInt64(0)), High = Low;
      for (size_t N : seq(Row, X.size())) {
        Low[N] = B.CreateMul(X[Row], Y[N - Row]);
        if (N + 1 < X.size())
          High[N + 1] = callBuiltin(B, {HighProduct, Signature::Unsigned},
                                    B.getInt64Ty(), {X[Row], Y[N - Row]});
      }
      Sum = addOrSubtract(Instruction::Add, Sum,
                          addOrSubtract(Instruction::Add, Low, High));
    }
    return Sum;
  }

  /// Moves whole limbs by each power of two in \p Count, then the bits.
  Parts shift(Instruction::BinaryOps Opcode, Parts X, Value *Count) {
    bool Left = Opcode == Instruction::Shl;
    Value *Fill = fillAbove(X.back(), Opcode == Instruction::AShr);
    if (Left)
      std::reverse(X.begin(), X.end());
    auto At = [&](size_t N) { return N < X.size() ? X[N] : Fill; };
    for (size_t Step = 1; Step < X.size(); Step *= 2) {
      Value *Moves = B.CreateIsNotNull(B.CreateAnd(Count, 64 * Step));
      for (size_t N : seq(X.size()))
        X[N] = B.CreateSelect(Moves, At(N + Step), X[N]);
    }
    auto Out = Left ? Instruction::Shl : Instruction::LShr;
    auto In = Left ? Instruction::LShr : Instruction::Shl;
    Count = B.CreateAnd(Count, 63);
    for (size_t N : seq(X.size())) {
      // Two steps keep each shift below 64.
      Value *Entering = B.CreateBinOp(In, At(N + 1), B.getInt64(1));
      Entering = B.CreateBinOp(In, Entering, B.CreateXor(Count, 63));
      X[N] = B.CreateOr(B.CreateBinOp(Out, X[N], Count), Entering);
    }
    if (Left)
      std::reverse(X.begin(), X.end());
    return X;
  }

  Parts binary(BinaryOperator &I) {
    Instruction::BinaryOps Opcode = I.getOpcode();
    bool Divides = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
    Parts X = limbs(I.getOperand(0), Divides || Opcode == Instruction::AShr);
    Parts Y = limbs(I.getOperand(1), Divides);
    if (X.size() == 1 || I.isBitwiseLogicOp()) {
      for (auto [Left, Right] : zip(X, Y))
        Left = B.CreateBinOp(Opcode, Left, Right);
      return X;
    }
    if (I.isShift())
      return shift(Opcode, X, Y[0]);
    return Opcode == Instruction::Mul ? multiply(X, Y)
                                      : addOrSubtract(Opcode, X, Y);
  }

  Value *compare(ICmpInst &I) {
    Parts X = limbs(I.getOperand(0), I.isSigned());
    Parts Y = limbs(I.getOperand(1), I.isSigned());
    Value *Result = nullptr;
    for (size_t N : seq(X.size())) {
      // The highest limbs that differ decide, and only the top has a sign.
      Value *Own = B.CreateICmp(N + 1 == X.size() ? I.getPredicate()
                                                  : I.getUnsignedPredicate(),
                                X[N], Y[N]);
      if (!Result)
        Result = Own;
      else if (I.isEquality())
        Result = I.isTrueWhenEqual() ? B.CreateAnd(Result, Own)
                                     : B.CreateOr(Result, Own);
      else
        Result = B.CreateSelect(B.CreateICmpEQ(X[N], Y[N]), Result, Own);
    }
    return Result;
  }

  Parts convert(CastInst &I) {
    Value *Source = I.getOperand(0);
    Type *To = I.getType();
    bool Signed = isa<SExtInst, SIToFPInst>(I);
    if (!Source->getType()->isIntegerTy())
      return resize({B.CreateCast(I.getOpcode(), Source, B.getInt64Ty())}, To,
                    false);
    Parts Limbs = limbs(Source, Signed);
    if (To->isIntegerTy())
      return resize(Limbs, To, Signed);
    return {B.CreateCast(I.getOpcode(), Limbs[0], To)};
  }

  /// Accesses just the integer's own bytes, in pieces of legal sizes.
  Parts access(Instruction &I) {
    Type *T = getLoadStoreType(&I);
    auto *Store = dyn_cast<StoreInst>(&I);
    Parts Limbs =
        parts(Store ? Store->getValueOperand() : Constant::getNullValue(T));
    uint64_t Size = Layout.getTypeStoreSize(T);
    for (uint64_t Offset = 0; Offset < Size;) {
      uint64_t Bytes = std::min<uint64_t>(bit_floor(Size - Offset), 8);
      Type *Piece = B.getIntNTy(8 * Bytes);
      Value *&Limb = Limbs[Offset / 8];
      uint64_t Shift = Offset % 8 * 8;
      if (Store) {
        storePart(*Store, B.CreateTrunc(B.CreateLShr(Limb, Shift), Piece),
                  Offset);
      } else {
        Value *Loaded = loadPart(cast<LoadInst>(I), Piece, Offset);
        Limb = B.CreateOr(
            Limb, B.CreateShl(B.CreateZExt(Loaded, Limb->getType()), Shift));
      }
      Offset += Bytes;
    }
    return Store ? Parts() : clearSpare(Limbs, T);
  }

  Value *address(GetElementPtrInst &I) {
    Instruction *Copy = I.clone();
    for (Use &Index : Copy->operands())
      if (isSplit(Index->getType()))
        Index = B.CreateSExt(limbs(Index, true)[0], B.getInt64Ty());
    return B.Insert(Copy);
  }

  std::optional<Parts> lower(Instruction &I) override {
    if (auto *Binary = dyn_cast<BinaryOperator>(&I))
      return clearSpare(binary(*Binary), I.getType());
    if (auto *Compare = dyn_cast<ICmpInst>(&I))
      return Parts{compare(*Compare)};
    if (auto *Cast = dyn_cast<CastInst>(&I))
      return convert(*Cast);
    if (isa<LoadInst, StoreInst>(I))
      return access(I);
    if (auto *Offset = dyn_cast<GetElementPtrInst>(&I))
      return Parts{address(*Offset)};
    if (!isa<FreezeInst>(I))
      return std::nullopt;
    Parts Limbs = parts(I.getOperand(0));
    for (Value *&Limb : Limbs)
      Limb = B.CreateFreeze(Limb);
    return clearSpare(Limbs, I.getType());
  }
};

} // namespace

Error splitIntegers(Module &M) { return IntegerSplitter(M).run(); }

} // namespace kfe::legalise
