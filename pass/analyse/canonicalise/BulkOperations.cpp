#include "pass/analyse/canonicalise/BulkOperations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

/// The widest piece, in bytes, that divides the length and both alignments.
static uint64_t pieceSize(MemIntrinsic &Call) {
  Align Piece = std::min(Call.getDestAlign().valueOrOne(), Align(8));
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call))
    Piece = std::min(Piece, Copy->getSourceAlign().valueOrOne());
  unsigned Zeros = computeKnownBits(Call.getLength(), Call.getDataLayout())
                       .countMinTrailingZeros();
  return 1ULL << std::min(Log2(Piece), Zeros);
}

static void expandMemoryCall(MemIntrinsic &Call) {
  constexpr uint64_t MaxUnrolledPieces = 16;
  IRBuilder<> Builder(&Call);
  uint64_t Size = pieceSize(Call);
  IntegerType *Piece = Builder.getIntNTy(Size * 8);
  auto Read = [&](Value *Index) -> Value * {
    if (auto *Copy = dyn_cast<MemTransferInst>(&Call))
      return Builder.CreateAlignedLoad(
          Piece, Builder.CreateInBoundsGEP(Piece, Copy->getRawSource(), Index),
          Align(Size));
    return Builder.CreateMul(
        Builder.CreateZExt(cast<MemSetInst>(Call).getValue(), Piece),
        Builder.getInt(APInt::getSplat(Size * 8, APInt(8, 1))));
  };
  auto Write = [&](Value *Index, Value *Contents) {
    Builder.CreateAlignedStore(
        Contents, Builder.CreateInBoundsGEP(Piece, Call.getRawDest(), Index),
        Align(Size));
  };

  Value *Count = Builder.CreateLShr(
      Builder.CreateZExt(Call.getLength(), Builder.getInt64Ty()),
      Log2_64(Size));
  auto *Fixed = dyn_cast<ConstantInt>(Count);
  if (Fixed && Fixed->getZExtValue() <= MaxUnrolledPieces) {
    SmallVector<Value *> Contents;
    for (uint64_t Index : seq(Fixed->getZExtValue()))
      Contents.push_back(Read(Builder.getInt64(Index)));
    for (auto [Index, Content] : enumerate(Contents))
      Write(Builder.getInt64(Index), Content);
    return;
  }

  BasicBlock *Before = Call.getParent();
  BasicBlock *Header = SplitBlock(Before, &Call);
  Builder.SetInsertPoint(&Call);
  PHINode *Counter = Builder.CreatePHI(Builder.getInt64Ty(), 2, "piece");
  auto *Latch = cast<BranchInst>(SplitBlockAndInsertIfThen(
      Builder.CreateICmpULT(Counter, Count), &Call, /*Unreachable=*/false));
  Latch->setSuccessor(0, Header);
  Builder.SetInsertPoint(Latch);
  Value *Index = Counter;
  if (auto *Move = dyn_cast<MemMoveInst>(&Call))
    Index = Builder.CreateSelect(
        Builder.CreateICmpULT(Move->getRawDest(), Move->getRawSource()),
        Counter, Builder.CreateAdd(Count, Builder.CreateNot(Counter)));
  Write(Index, Read(Index));
  Counter->addIncoming(Builder.getInt64(0), Before);
  Counter->addIncoming(Builder.CreateNSWAdd(Counter, Builder.getInt64(1)),
                       Latch->getParent());
}

/// Calling conventions pack small structs into vectors, and LLVM's scalariser
/// leaves casts that change the number of lanes from or to none.
static void expandVectorCast(BitCastInst &Cast) {
  IRBuilder<> Builder(&Cast);
  auto *From = dyn_cast<FixedVectorType>(Cast.getSrcTy());
  auto *Vector = From ? From : cast<FixedVectorType>(Cast.getDestTy());
  unsigned LaneBits = Vector->getScalarSizeInBits();
  Type *Lane = Builder.getIntNTy(LaneBits);
  Type *Whole = Builder.getIntNTy(LaneBits * Vector->getNumElements());
  Value *Source = Cast.getOperand(0);
  Value *Result = Constant::getNullValue(From ? Whole : Vector);
  for (unsigned Index : seq(Vector->getNumElements())) {
    if (From) {
      Value *Bits = Builder.CreateBitCast(
          Builder.CreateExtractElement(Source, Index), Lane);
      Result = Builder.CreateOr(
          Builder.CreateShl(Builder.CreateZExt(Bits, Whole), Index * LaneBits),
          Result);
    } else {
      Value *Bits = Builder.CreateLShr(Builder.CreateBitCast(Source, Whole),
                                       Index * LaneBits);
      Result = Builder.CreateInsertElement(
          Result,
          Builder.CreateBitCast(Builder.CreateTrunc(Bits, Lane),
                                Vector->getElementType()),
          Index);
    }
  }
  Cast.replaceAllUsesWith(Builder.CreateBitCast(Result, Cast.getDestTy()));
}

bool kfe::expandBulkOperations(Function &F) {
  SmallVector<Instruction *> Bulk;
  for (Instruction &I : instructions(F))
    if (isa<MemSetInst, MemTransferInst>(I) ||
        (isa<BitCastInst>(I) &&
         isa<FixedVectorType>(I.getType()) !=
             isa<FixedVectorType>(I.getOperand(0)->getType())))
      Bulk.push_back(&I);
  for (Instruction *I : Bulk) {
    if (auto *Cast = dyn_cast<BitCastInst>(I))
      expandVectorCast(*Cast);
    else
      expandMemoryCall(*cast<MemIntrinsic>(I));
    I->eraseFromParent();
  }
  return !Bulk.empty();
}

void kfe::sinkVectorResults(Loop &L) {
  for (Instruction &I : make_early_inc_range(reverse(*L.getHeader())))
    if (isa<InsertElementInst>(I) && I.hasOneUser())
      if (Instruction *User = I.user_back();
          !L.contains(User) && !isa<PHINode>(User))
        I.moveBefore(User->getIterator());
}
