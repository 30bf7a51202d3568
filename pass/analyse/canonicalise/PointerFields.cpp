// By C's aliasing rules, only a pointer or a copy of bytes can change a
// pointer. So an access with a variable index misses the field if it is a
// floating-point number, or an integer whose type-based alias tag says so.

#include "pass/analyse/canonicalise/PointerFields.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;

constexpr int64_t FieldBytes = sizeof(uint64_t);

/// The accesses to \p Variable, or none if it has other uses than that its
/// address is stored in itself.
static SmallVector<Instruction *> accessesTo(AllocaInst &Variable) {
  SmallVector<Instruction *> Accesses;
  SmallSetVector<Value *, 16> Pointers;
  Pointers.insert(&Variable);
  for (size_t Next = 0; Next < Pointers.size(); ++Next)
    for (Use &U : Pointers[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
        Pointers.insert(I);
      else if (addressUse(*I) == &U)
        Accesses.push_back(I);
      else if (!isa<ICmpInst>(I) &&
               !(isa<StoreInst>(I) && rootOf(addressOf(*I)) == &Variable))
        return {};
    }
  return Accesses;
}

static bool mayHoldPointer(const Instruction &Access) {
  Type *T = accessedType(Access);
  if (T->isFloatingPointTy())
    return false;
  // Copies that KFE expands have no tag, and are as wide as the alignment.
  return !T->isIntegerTy(32) &&
         !(T->isIntegerTy(64) && Access.hasMetadata(LLVMContext::MD_tbaa));
}

static bool separate(AllocaInst &Variable, ScratchLoop &Copy) {
  MapVector<int64_t, SmallVector<Instruction *>> Fields;
  SmallVector<std::pair<int64_t, int64_t>> Others;
  for (Instruction *I : accessesTo(Variable)) {
    int64_t Offset = 0;
    bool IsFixed = GetPointerBaseWithConstantOffset(
                       addressOf(*I), Offset, I->getDataLayout()) == &Variable;
    if (!IsFixed && mayHoldPointer(*I))
      return false;
    if (IsFixed && accessedType(*I)->isPointerTy())
      Fields[Offset].push_back(I);
    else if (IsFixed)
      Others.emplace_back(Offset, Offset + accessedBytes(*I));
  }
  Fields.remove_if([&](const auto &Field) {
    return Field.first % FieldBytes || any_of(Others, [&](auto Other) {
             return Other.first < Field.first + FieldBytes &&
                    Field.first < Other.second;
           });
  });
  for (auto &[Offset, Accesses] : Fields) {
    Value *Own = Copy.addVariable(FieldBytes, Variable.getName());
    for (Instruction *I : Accesses)
      I->setOperand(addressOperand(*I), Own);
  }
  return !Fields.empty();
}

bool kfe::separatePointerFields(ScratchLoop &Copy) {
  SmallVector<AllocaInst *> Objects;
  for (Instruction &I : Copy.F->getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      Objects.push_back(Variable);
  bool Changed = false;
  for (AllocaInst *Variable : Objects)
    Changed |= separate(*Variable, Copy);
  return Changed;
}
