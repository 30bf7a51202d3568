#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace kfe;

unsigned kfe::addressOperand(const Instruction &I) {
  return isa<StoreInst>(I) ? StoreInst::getPointerOperandIndex() : 0;
}

bool kfe::isVectorAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) && accessedType(I)->isVectorTy();
}

bool kfe::writesMemory(const Instruction &I) {
  return isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I);
}

Value *kfe::addressOf(const Instruction &I) {
  return isa<LoadInst>(I) || writesMemory(I) ? I.getOperand(addressOperand(I))
                                             : nullptr;
}

Use *kfe::addressUse(Instruction &I) {
  return addressOf(I) ? &I.getOperandUse(addressOperand(I)) : nullptr;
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

SmallVector<Instruction *> kfe::accessesOf(Value &Base) {
  Function *F = isa<Argument>(Base) ? cast<Argument>(Base).getParent()
                                    : cast<Instruction>(Base).getFunction();
  SmallVector<Instruction *> Found;
  for (Instruction &I : instructions(F))
    if (Use *Address = addressUse(I))
      if (getUnderlyingObject(*Address, /*MaxLookup=*/0) == &Base)
        Found.push_back(&I);
  return Found;
}

bool kfe::readsConstantArray(const Instruction &I) {
  auto *Array = isa<LoadInst>(I)
                    ? dyn_cast<Argument>(getUnderlyingObject(addressOf(I)))
                    : nullptr;
  return Array && Array->hasNoAliasAttr() &&
         all_of(accessesOf(*Array), IsaPred<LoadInst>);
}

uint64_t kfe::commonAccessBytes(AllocaInst &Private) {
  const SmallVector<Instruction *> Accesses = accessesOf(Private);
  const uint64_t Bytes = Accesses.empty() ? 1 : accessedBytes(*Accesses[0]);
  return all_of(Accesses,
                [&](Instruction *I) {
                  return isa<LoadInst, StoreInst>(I) &&
                         accessedBytes(*I) == Bytes &&
                         getLoadStoreAlignment(I) >= Bytes;
                })
             ? Bytes
             : 0;
}

Value *kfe::rootOf(Value *Pointer) {
  while (auto *Step = dyn_cast<GEPOperator>(Pointer))
    Pointer = Step->getPointerOperand();
  return Pointer;
}

FlatAddress::FlatAddress(const Instruction &Access)
    : Root(addressOf(Access)),
      Index(ConstantInt::get(Type::getInt64Ty(Access.getContext()), 0)),
      Unit(1) {
  if (auto *Step = dyn_cast<GEPOperator>(Root)) {
    assert(Step->getNumIndices() == 1 && "the address is not flat");
    Root = Step->getPointerOperand();
    Index = Step->getOperand(1);
    Unit =
        Access.getDataLayout().getTypeAllocSize(Step->getSourceElementType());
  }
}

bool kfe::isHint(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->isAssumeLikeIntrinsic() && I.getType()->isVoidTy();
}

MapVector<Value *, SmallVector<Instruction *>>
kfe::accessesByRoot(const Loop &L) {
  MapVector<Value *, SmallVector<Instruction *>> ByRoot;
  for (Instruction *I : instructionsIn(L))
    if (addressOf(*I))
      ByRoot[FlatAddress(*I).Root].push_back(I);
  return ByRoot;
}

bool kfe::entersAddress(const Value &V) {
  SmallSetVector<const User *, 16> Users(from_range, V.users());
  for (size_t Next = 0; Next < Users.size(); ++Next)
    if (isa<BinaryOperator, CastInst, SelectInst, CallInst>(Users[Next]) &&
        Users[Next]->getType()->isIntegerTy())
      Users.insert_range(Users[Next]->users());
  return any_of(Users, IsaPred<GetElementPtrInst>);
}

SmallVector<const Value *, 2> kfe::objectsOf(const Value *Pointer) {
  SmallVector<const Value *, 2> Objects;
  if (Pointer)
    getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

SmallVector<Instruction *> kfe::instructionsIn(const Loop &L) {
  SmallVector<Instruction *> All;
  for (BasicBlock *Block : L.blocks())
    append_range(All, make_pointer_range(*Block));
  return All;
}

bool kfe::containsArray(Type *T) {
  return T->isArrayTy() || any_of(T->subtypes(), containsArray);
}
