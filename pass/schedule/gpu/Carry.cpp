#include "pass/schedule/gpu/Carry.h"
#include "kfe/abi.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr uint64_t MaxBytes = 1 << 20, MaxValues = 16;
constexpr Align SlotAlignment = Align::Constant<8>();

static uint64_t bytesOf(const Instruction *Carried) {
  const auto *Array = dyn_cast<AllocaInst>(Carried);
  return Array ? alignTo(*Array->getAllocationSize(Array->getDataLayout()),
                         SlotAlignment)
               : SlotAlignment.value();
}

static uint64_t totalBytes(ArrayRef<Instruction *> Carried) {
  return sum_of(map_range(Carried, bytesOf));
}

/// Those of enclosing levels are still in use, in a buffer of their own.
static SmallVector<Argument *> ownArrays(Function &F) {
  return filter_to_vector(parametersIn(Role::Array, F), [&](Argument *Array) {
    std::optional<CarriedLayout> Layout = carriedLayoutOf(*Array);
    return Layout && Layout->Levels == levelCount(F);
  });
}

bool kfe::schedule::canCarry(Function &F, ArrayRef<Instruction *> Carried) {
  auto Fits = [](Instruction *I) {
    if (auto *Array = dyn_cast<AllocaInst>(I))
      return !sizeSlotOf(*Array);
    return I->getType()->isSingleValueType() &&
           I->getType()->getScalarSizeInBits() <= 64;
  };
  return levelCount(F) < KFE_MAX_LEVELS && ownArrays(F).empty() &&
         Carried.size() <= MaxValues && all_of(Carried, Fits) &&
         totalBytes(Carried) <= MaxBytes;
}

Function *
kfe::schedule::cloneWithCarriedArrays(Function &F,
                                      ArrayRef<Instruction *> Carried) {
  if (Carried.empty())
    return &F;
  const unsigned Levels = levelCount(F);
  SmallVector<Type *> Added(Carried.size(),
                            PointerType::get(F.getContext(), GlobalSpace));
  if (Levels == 2)
    Added.push_back(Type::getInt64Ty(F.getContext()));
  ValueToValueMapTy Map;
  Function *Copy = cloneWithExtras(F, Added, 0, Map);
  for (Argument &A : drop_begin(Copy->args(), F.arg_size())) {
    if (!A.getType()->isPointerTy()) {
      setCountOfLevel(A, 1);
      continue;
    }
    A.addAttr(Attribute::NoAlias);
    setCarriedLayout(A, {Levels, totalBytes(Carried)});
  }
  return Copy;
}

CarriedMemory::CarriedMemory(Function &F) : F(F), Arrays(ownArrays(F)) {}

Value *CarriedMemory::nextAddress(const Instruction &Carried) {
  Argument *Array = Arrays[Next++];
  Emitter B(F.getContext());
  B.SetInsertPointPastAllocas(&F);
  Value *Iteration = indexOf(F, 0);
  if (levelCount(F) == 2)
    Iteration = B.add(B.multiply(Iteration, F.arg_end() - 1), indexOf(F, 1));
  Value *Start = B.multiply(Iteration, carriedLayoutOf(*Array)->Bytes);
  Value *Address = B.CreatePtrAdd(Array, B.add(Start, Offset));
  Offset += bytesOf(&Carried);
  return Address;
}

void CarriedMemory::hold(AllocaInst &Array) {
  for (User *U : make_early_inc_range(Array.users()))
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
      Marker->eraseFromParent();
  for (Instruction *Access : accessesOf(Array))
    if (isa<LoadInst, StoreInst>(Access))
      setLoadStoreAlignment(
          Access, std::min(getLoadStoreAlignment(Access), SlotAlignment));
  Value *Address = nextAddress(Array);
  retypeAddresses(Array, Address->getType());
  Array.replaceAllUsesWith(Address);
  Array.eraseFromParent();
}

/// Memory holds no integers of odd widths.
static Type *storedType(const Instruction &Result) {
  return Result.getType()->isIntegerTy() ? Type::getInt64Ty(Result.getContext())
                                         : Result.getType();
}

void CarriedMemory::send(Instruction &Result) {
  Value *Address = nextAddress(Result);
  IRBuilder<> B(&**Result.getInsertionPointAfterDef());
  B.CreateStore(B.CreateZExtOrBitCast(&Result, storedType(Result)), Address);
}

void CarriedMemory::receive(Instruction &Result) {
  Value *Address = nextAddress(Result);
  IRBuilder<> B(&**Result.getInsertionPointAfterDef());
  Value *Stored = B.CreateLoad(storedType(Result), Address, Result.getName());
  Result.replaceAllUsesWith(B.CreateTruncOrBitCast(Stored, Result.getType()));
}
