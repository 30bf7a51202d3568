#include "pass/analyse/PlainOperations.h"
#include "pass/analyse/Inlining.h"
#include "pass/analyse/Markers.h"
#include "pass/analyse/Names.h"
#include "pass/analyse/Refusal.h"
#include "pass/analyse/ScratchLoop.h"
#include "pass/builtins/Builtins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace kfe;

unsigned kfe::addressOperand(const Instruction &I) {
  return isa<StoreInst>(I) ? StoreInst::getPointerOperandIndex() : 0;
}

bool kfe::writesMemory(const Instruction &I) {
  return isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I);
}

Value *kfe::addressOf(const Instruction &I) {
  return isa<LoadInst>(I) || writesMemory(I) ? I.getOperand(addressOperand(I))
                                             : nullptr;
}

Type *kfe::accessedType(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) ? getLoadStoreType(&I)
                                     : I.getOperand(1)->getType();
}

uint64_t kfe::accessedBytes(const Instruction &I) {
  return I.getDataLayout().getTypeStoreSize(accessedType(I));
}

void kfe::removeAtomicity(Instruction &I) {
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    lowerAtomicRMWInst(Update);
  else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    lowerAtomicCmpXchgInst(Exchange);
  else if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAtomic(AtomicOrdering::NotAtomic);
}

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

static bool isMissingFloatType(Type *T) {
  T = T->getScalarType();
  return T->isFloatingPointTy() && !T->isFloatTy() && !T->isDoubleTy();
}

static bool usesType(Instruction &I, function_ref<bool(Type *)> Matches) {
  return Matches(I.getType()) ||
         any_of(drop_end(I.operand_values(), isa<CallInst>(I)),
                [&](Value *V) { return Matches(V->getType()); });
}

static bool isDeviceCall(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return false;
  if (Callee->isIntrinsic())
    return !Callee->isTargetIntrinsic() &&
           (Call.doesNotAccessMemory() || isa<MemIntrinsic>(Call) ||
            Call.getIntrinsicID() == Intrinsic::stacksave);
  return isMarker(&Call) || Callee->getName().starts_with("kfe.math.");
}

Error kfe::checkCalls(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isDeviceCall(*Call) || characterTableEntryBytes(I) ||
        Call == failureIn(*I.getParent()))
      continue;
    if (usesType(I, isMissingFloatType))
      return refuse(Reason::LongDouble, &I);
    return refuseCall(*Call);
  }
  return Error::success();
}

/// Relaxed updates are fine; anything from which a lock can be built is not.
static bool synchronises(Instruction &I) {
  if (I.isAtomic() && addressOf(I) && accessedType(I)->isPointerTy())
    return true;
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->getOperation() == AtomicRMWInst::Xchg &&
           isStrongerThanMonotonic(Update->getOrdering());
  return I.isAtomic() && isa<FenceInst, StoreInst>(I);
}

static Error checkOperation(Instruction &I) {
  if (usesType(I, isMissingFloatType))
    return refuse(Reason::LongDouble, &I);
  if (isa<AllocaInst>(I))
    return refuse(Reason::VariableArray, &I, displayName(I));
  if (synchronises(I))
    return refuse(Reason::Synchronisation, &I);
  if (usesType(I, [](Type *T) { return T->isVectorTy(); }))
    return refuse(Reason::Unsupported, &I, "an operation on a whole vector");
  if (usesType(I, [](Type *T) { return T->isAggregateType(); }) &&
      !isa<CallInst, AtomicCmpXchgInst, ExtractValueInst>(I))
    return refuse(Reason::Unsupported, &I, "a struct held in a register");
  if (isa<IndirectBrInst, VAArgInst, AddrSpaceCastInst>(I) ||
      (isa<IntrinsicInst>(I) &&
       usesType(I, [](Type *T) { return T->isPointerTy(); })))
    return refuse(Reason::Unsupported, &I,
                  Twine("a '") + I.getOpcodeName() + "' on an address");
  return Error::success();
}

Error kfe::checkOperations(Loop &L) {
  unsigned Accesses = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (Error Refused = checkOperation(I))
        return Refused;
      Accesses += addressOf(I) != nullptr;
    }
  if (Accesses > MaxAccesses)
    return refuse(Reason::Limit, nullptr,
                  Twine(MaxAccesses) + " loads and stores");
  return Error::success();
}
