#include "pass/analyse/canonicalise/Promotions.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include <cmath>

using namespace llvm;

static bool narrowComparison(ICmpInst &Compare, unsigned Side) {
  auto *Promoted = dyn_cast<CastInst>(Compare.getOperand(Side));
  Value *Other = Compare.getOperand(!Side);
  if (!isa_and_nonnull<SExtInst, ZExtInst>(Promoted) ||
      !isa<PHINode, SelectInst, MinMaxIntrinsic>(Promoted->getOperand(0)) ||
      isa<Constant>(Other))
    return false;
  const DataLayout &Layout = Compare.getDataLayout();
  Type *Narrow = Promoted->getSrcTy();
  unsigned Needed = isa<SExtInst>(Promoted)
                        ? ComputeMaxSignificantBits(Other, Layout)
                        : computeKnownBits(Other, Layout).countMaxActiveBits();
  if (Needed > Narrow->getScalarSizeInBits())
    return false;
  if (isa<ZExtInst>(Promoted))
    Compare.setPredicate(Compare.getUnsignedPredicate());
  Compare.setSameSign(false);
  Compare.setOperand(Side, Promoted->getOperand(0));
  Compare.setOperand(!Side, IRBuilder<>(&Compare).CreateTrunc(Other, Narrow));
  return true;
}

bool kfe::narrowComparisons(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (auto *Compare = dyn_cast<ICmpInst>(&I);
        Compare && Compare->isRelational())
      Changed |= narrowComparison(*Compare, 0) || narrowComparison(*Compare, 1);
  return Changed;
}

bool kfe::foldLongLogarithms(Function &F) {
  static_assert(std::numeric_limits<long double>::digits == 64);
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !I.getType()->isX86_FP80Ty() ||
        !is_contained({"logl", "llvm.log.f80"}, calleeName(I)) ||
        !isa<ConstantFP>(Call->getArgOperand(0)))
      continue;
    APInt Bits =
        cast<ConstantFP>(Call->getArgOperand(0))->getValue().bitcastToAPInt();
    long double Number = 0;
    std::memcpy(&Number, Bits.getRawData(), Bits.getBitWidth() / 8);
    if (!(Number > 0))
      continue;
    Number = std::log(Number);
    LoadIntFromMemory(Bits, reinterpret_cast<uint8_t *>(&Number),
                      Bits.getBitWidth() / 8);
    I.replaceAllUsesWith(ConstantFP::get(
        F.getContext(), APFloat(APFloat::x87DoubleExtended(), Bits)));
    I.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

void kfe::narrowExtrema(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Wide = isa<TruncInst>(I) ? dyn_cast<MinMaxIntrinsic>(I.getOperand(0))
                                   : nullptr;
    if (!Wide)
      continue;
    unsigned Bits = I.getType()->getIntegerBitWidth();
    bool FitUnsigned = true, FitSigned = Wide->isSigned();
    for (Value *V : Wide->args()) {
      const DataLayout &Layout = F.getDataLayout();
      FitUnsigned &= computeKnownBits(V, Layout).countMaxActiveBits() <= Bits;
      FitSigned &= ComputeMaxSignificantBits(V, Layout) <= Bits;
    }
    if (!FitSigned && !FitUnsigned)
      continue;
    Intrinsic::ID Unsigned = Wide->isMin() ? Intrinsic::umin : Intrinsic::umax;
    IRBuilder<> Builder(&I);
    Value *Left = Builder.CreateTrunc(Wide->getLHS(), I.getType());
    Value *Right = Builder.CreateTrunc(Wide->getRHS(), I.getType());
    I.replaceAllUsesWith(Builder.CreateBinaryIntrinsic(
        FitSigned ? Wide->getIntrinsicID() : Unsigned, Left, Right));
    I.eraseFromParent();
  }
}

void kfe::restoreExtrema(Loop &L) {
  BasicBlock *Latch = L.getLoopLatch();
  for (PHINode &Phi : L.getHeader()->phis()) {
    Value *Start = Phi.getIncomingValueForBlock(L.getLoopPreheader());
    auto *Once = dyn_cast<MinMaxIntrinsic>(Phi.getIncomingValueForBlock(Latch));
    if (!Once || !L.hasLoopInvariantOperands(Once) ||
        !is_contained(Once->args(), Start) ||
        none_of(Phi.users(), IsaPred<ICmpInst>))
      continue;
    Instruction *Again = Once->clone();
    Again->setOperand(Once->getLHS() == Start ? 0 : 1, &Phi);
    Again->insertBefore(Latch->getTerminator()->getIterator());
    Phi.setIncomingValueForBlock(Latch, Again);
  }
}
