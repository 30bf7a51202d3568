#include "pass/analyse/PlainOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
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
