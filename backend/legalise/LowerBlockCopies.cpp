// Turns memcpy, memmove and memset into loops, over the elements that the rest
// of the kernel sees in that memory where they fit.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace kfe::legalise {

static Type *chooseElement(const MemIntrinsic &Call) {
  constexpr Align Widest = Align::Constant<8>();
  Align Fits = std::min(Call.getDestAlign().valueOrOne(), Widest);
  if (const auto *Copy = dyn_cast<MemTransferInst>(&Call))
    Fits = std::min(Fits, Copy->getSourceAlign().valueOrOne());
  KnownBits Length = computeKnownBits(Call.getLength(), Call.getDataLayout());
  Fits =
      commonAlignment(Fits, 1U << std::min(Length.countMinTrailingZeros(), 3U));
  Type *Seen = pointeeType(getUnderlyingObject(Call.getRawDest()), true);
  unsigned Bits = Seen->getScalarSizeInBits();
  return Bits > 8 && Bits <= 8 * Fits.value()
             ? Seen
             : Type::getIntNTy(Call.getContext(), 8 * Fits.value());
}

static Value *repeatByte(IRBuilderBase &B, Value *Byte, Type *Element) {
  unsigned Bits = Element->getScalarSizeInBits();
  return B.CreateBitCast(
      B.CreateMul(B.CreateZExt(Byte, B.getIntNTy(Bits)),
                  B.getInt(APInt::getSplat(Bits, APInt(8, 1)))),
      Element);
}

static Expected<Value *> lower(Instruction &I, IRBuilderBase &B) {
  auto *Call = dyn_cast<MemIntrinsic>(&I);
  if (!Call || !isa<MemSetInst, MemTransferInst>(Call))
    return nullptr;
  if (Call->getDestAddressSpace() == ConstantSpace)
    return refuse(I, "constant memory cannot be written");
  Type *Element = chooseElement(*Call);
  Align Size(Element->getScalarSizeInBits() / 8);
  Value *Count = B.CreateZExtOrTrunc(Call->getLength(), B.getInt64Ty());
  Count = B.CreateLShr(Count, Log2(Size));
  Value *To = Call->getRawDest();
  Value *From = Call->getArgOperand(1);
  Value *Backwards = isa<MemMoveInst>(Call) && To->getType() == From->getType()
                         ? B.CreateICmpUGT(To, From)
                         : nullptr;

  Instruction *Guarded = SplitBlockAndInsertIfThen(B.CreateIsNotNull(Count),
                                                   I.getIterator(), false);
  auto [Body, Index] =
      SplitBlockAndInsertSimpleForLoop(Count, Guarded->getIterator());
  Index->setName("i");
  B.SetInsertPoint(Body);
  if (Backwards)
    Index = B.CreateSelect(
        Backwards, B.CreateNSWSub(B.CreateNSWSub(Count, B.getInt64(1)), Index),
        Index);
  Value *Moved =
      isa<MemSetInst>(Call)
          ? repeatByte(B, From, Element)
          : B.CreateAlignedLoad(Element, B.CreateGEP(Element, From, Index),
                                Size, Call->isVolatile());
  return B.CreateAlignedStore(Moved, B.CreateGEP(Element, To, Index), Size,
                              Call->isVolatile());
}

Error lowerBlockCopies(Module &M) { return rewrite(M, lower); }

} // namespace kfe::legalise
