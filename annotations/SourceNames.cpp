// Clang discards the names of values, and has decided so before a plugin can
// object. The names that matter therefore travel in `annotate` attributes.

#include "annotations/Format.h"
#include "annotations/Lowering.h"
#include "annotations/Markers.h"
#include "annotations/ValueNames.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

static SmallVector<std::pair<CallInst *, StringRef>> nameCalls(Module &M) {
  SmallVector<std::pair<CallInst *, StringRef>> Calls;
  for (Function &F : M) {
    if (F.getIntrinsicID() != Intrinsic::var_annotation &&
        F.getIntrinsicID() != Intrinsic::ptr_annotation)
      continue;
    for (User *U : F.users()) {
      auto *Call = cast<CallInst>(U);
      StringRef Name;
      if (getConstantStringInfo(Call->getArgOperand(1), Name) &&
          Name.consume_front(marker::NamePrefix))
        Calls.emplace_back(Call, Name);
    }
  }
  // Use lists run backwards, and the first variable should get the plain name.
  std::reverse(Calls.begin(), Calls.end());
  return Calls;
}

static void nameArgument(Argument &Parameter, StringRef Name) {
  Parameter.addAttr(
      Attribute::get(Parameter.getContext(), format::NameKind, Name));
  Parameter.setName(Name);
}

static void nameInstruction(Instruction &I, const Twine &ValueName,
                            StringRef Name) {
  LLVMContext &Context = I.getContext();
  I.setMetadata(format::NameKind,
                MDNode::get(Context, MDString::get(Context, Name)));
  I.setName(ValueName);
}

/// The argument that the function's prologue stores in \p Slot, if any.
static Argument *spilledArgument(AllocaInst &Slot) {
  for (User *U : Slot.users())
    if (auto *Store = dyn_cast<StoreInst>(U);
        Store && Store->getPointerOperand() == &Slot)
      if (auto *Parameter = dyn_cast<Argument>(Store->getValueOperand()))
        return Parameter;
  return nullptr;
}

bool kfe::applySourceNames(Module &M) {
  auto Calls = nameCalls(M);
  if (Calls.empty())
    return false;
  keepValueNames(M);
  for (auto [Call, Name] : Calls) {
    Value *Address = Call->getArgOperand(0);
    if (Call->getIntrinsicID() == Intrinsic::ptr_annotation) {
      // A reference comes already loaded, and a union's member has no address
      // of its own.
      if (auto *Reference = dyn_cast<LoadInst>(Address))
        Address = Reference->getPointerOperand();
      if (auto *Field = dyn_cast<GetElementPtrInst>(Address);
          Field && Field->getSourceElementType()->isStructTy() &&
          !Field->hasMetadata(format::NameKind))
        nameInstruction(*Field, Name, Name);
    } else if (auto *Parameter = dyn_cast<Argument>(Address)) {
      nameArgument(*Parameter, Name);
    } else if (auto *Slot = dyn_cast<AllocaInst>(Address)) {
      Argument *Spilled = spilledArgument(*Slot);
      if (Spilled)
        nameArgument(*Spilled, Name);
      nameInstruction(*Slot, Name + (Spilled ? ".addr" : ""), Name);
    }
  }
  return true;
}

void kfe::eraseSourceNameCalls(Module &M) {
  for (auto [Call, Name] : nameCalls(M)) {
    if (!Call->use_empty())
      Call->replaceAllUsesWith(Call->getArgOperand(0));
    eraseMarker(*Call);
  }
}
