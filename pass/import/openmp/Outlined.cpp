#include "pass/import/openmp/Outlined.h"
#include "pass/analyse/loop/Names.h"
#include "pass/import/openmp/Libomp.h"
#include "pass/support/Functions.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

/// Clang passes a capture on through temporaries that it sets once.
static Value &originOf(Value &Passed) {
  constexpr unsigned MaxSteps = 8;
  Value *V = &Passed;
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    auto *Load = dyn_cast<LoadInst>(V);
    auto *Slot = dyn_cast<AllocaInst>(Load ? Load->getPointerOperand() : V);
    if (!Slot || !sourceName(*Slot).empty())
      break;
    auto *Store = find_singleton<User>(Slot->users(), [&](User *U, bool) {
      return isa<StoreInst>(U) && U->getOperand(1) == Slot ? U : nullptr;
    });
    if (!Store)
      break;
    V = Store->getOperand(0);
  }
  return *V;
}

/// A `firstprivate` scalar lives in the slot that its parameter is stored in.
static void name(Argument &Capture, const std::string &Name) {
  Capture.setName(valueName(Name));
  for (User *U : Capture.users())
    if (auto *Store = dyn_cast<StoreInst>(U);
        Store && Store->getValueOperand() == &Capture &&
        isa<AllocaInst>(Store->getPointerOperand()) &&
        !Store->getPointerOperand()->hasName())
      Store->getPointerOperand()->setName(Capture.getName());
}

/// A region's captures may be those of the region around it.
static void nameCapturesOf(Function &Region, DenseSet<Function *> &Done) {
  if (!(isOutlined(Region) || isTargetRegion(Region)) ||
      !Done.insert(&Region).second)
    return;
  for (User *U : Region.users()) {
    auto *Call = dyn_cast<CallBase>(U);
    // With debug information, a region calls another that has its body.
    if (!Call ||
        (Call->getCalledFunction() == &Region && !isTargetRegion(Region) &&
         !Region.getName().contains("_debug__")))
      continue;
    Function &Host = *Call->getFunction();
    nameCapturesOf(Host, Done);
    nameValuesAfterVariables(Host);
    // A fork has one more operand than the region has parameters.
    for (auto [Capture, Passed] :
         zip(reverse(Region.args()), reverse(Call->args())))
      if (const Value &Origin = originOf(*Passed);
          !Capture.hasName() && !isa<Function, ConstantData>(Origin) &&
          displayName(Origin) != "value")
        name(Capture, displayName(Origin));
  }
}

/// A task's captures are the fields of a struct, whose type nothing else has.
static void nameTaskCaptures(ArrayRef<Function *> Functions) {
  DenseMap<std::pair<Type *, Value *>, std::string> Names;
  SmallVector<std::pair<LoadInst *, std::pair<Type *, Value *>>> Loads;
  for (Function *F : Functions)
    for (Instruction &I : instructions(*F)) {
      auto *Field =
          dyn_cast_or_null<GetElementPtrInst>(getLoadStorePointerOperand(&I));
      auto *Record =
          Field ? dyn_cast<StructType>(Field->getSourceElementType()) : nullptr;
      if (!Record || !Record->hasName() || Field->getNumIndices() != 2 ||
          !Record->getName().starts_with("struct.anon"))
        continue;
      const std::pair<Type *, Value *> Key(Record, Field->getOperand(2));
      if (auto *Load = dyn_cast<LoadInst>(&I)) {
        if (F->getName().starts_with(".omp_outlined."))
          Loads.emplace_back(Load, Key);
      } else if (isa<AllocaInst>(Field->getPointerOperand())) {
        nameValuesAfterVariables(*F);
        Names[Key] = displayName(originOf(*I.getOperand(0)));
      }
    }
  for (auto [Load, Key] : Loads)
    if (Names.contains(Key))
      Load->setName(valueName(Names[Key]));
}

void openmp::nameCaptures(ArrayRef<Function *> Functions) {
  DenseSet<Function *> Done;
  for (Function *F : Functions)
    nameCapturesOf(*F, Done);
  nameTaskCaptures(Functions);
}

CallInst *openmp::forkBody(Function &Target, CallInst &Call) {
  IRBuilder<> Builder(Target.getContext());
  SmallVector<Type *> Types(FirstCaptureParameter, Builder.getPtrTy());
  append_range(Types, Target.getFunctionType()->params());
  Function *Outlined =
      createHostFunction(Target, Target.getName() + ".omp_outlined",
                         FunctionType::get(Builder.getVoidTy(), Types, false));
  Outlined->splice(Outlined->end(), &Target);
  if (Target.hasPersonalityFn())
    Outlined->setPersonalityFn(Target.getPersonalityFn());
  for (auto [Old, New] :
       zip(Target.args(),
           drop_begin(Outlined->args(), FirstCaptureParameter))) {
    Old.replaceAllUsesWith(&New);
    New.setName(Old.getName());
  }

  Builder.SetInsertPoint(BasicBlock::Create(Target.getContext(), "", &Target));
  if (DISubprogram *Scope = Target.getSubprogram()) {
    Outlined->setSubprogram(Scope);
    TempDISubprogram Copy = Scope->clone();
    Copy->replaceRetainedNodes(nullptr);
    Target.setSubprogram(MDNode::replaceWithDistinct(std::move(Copy)));
    Builder.SetCurrentDebugLocation(
        DILocation::get(Target.getContext(), Scope->getLine(),
                        Call.getDebugLoc() ? Call.getDebugLoc().getCol() : 0,
                        Target.getSubprogram()));
  }
  Builder.SetInsertPoint(Builder.CreateRetVoid());
  return fork(Builder, identAt(Call), *Outlined,
              to_vector_of<Value *>(make_pointer_range(Target.args())),
              nullptr);
}

void openmp::callInstead(CallInst &Fork) {
  IRBuilder<> Builder(&Fork);
  SmallVector<Value *> Arguments(FirstCaptureParameter,
                                 Constant::getNullValue(Builder.getPtrTy()));
  append_range(Arguments, drop_begin(Fork.args(), FirstCaptureOperand));
  Builder.CreateCall(outlinedBy(Fork), Arguments);
  Fork.eraseFromParent();
}
