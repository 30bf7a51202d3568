#include "pass/transfers/Effects.h"
#include "pass/ir/Descriptors.h"
#include "pass/support/Functions.h"
#include "pass/transfers/LibraryCalls.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

static Effect only(decltype(Effect::Kind) Kind) {
  Effect E;
  E.Kind = Kind;
  return E;
}

bool transfers::isNewLauncher(const Function &F) {
  return isLauncher(F) && !F.hasFnAttribute("kfe.placed");
}

bool transfers::isCopyable(const Function &F) {
  // A table of label addresses would still lead into the original.
  return !F.isDeclaration() && !F.isInterposable() && !F.isVarArg() &&
         !isLauncher(F) && !F.isPresplitCoroutine() &&
         !F.hasFnAttribute(Attribute::Naked) &&
         none_of(F, [](const BasicBlock &B) { return B.hasAddressTaken(); });
}

Function *transfers::copyableCallee(const CallBase &Call) {
  Function *F = Call.getCalledFunction();
  return F && !Call.isMustTailCall() && isCopyable(*F) ? F : nullptr;
}

Function *transfers::forkedRegion(const CallBase &Call) {
  auto *Region = calleeName(Call) == "__kmpc_fork_call" && Call.arg_size() > 2
                     ? dyn_cast<Function>(Call.getArgOperand(2))
                     : nullptr;
  return Region && isCopyable(*Region) ? Region : nullptr;
}

bool transfers::joinsTeam(const Instruction &I) {
  return calleeName(I).starts_with("kfe_share_");
}

std::optional<uint64_t> transfers::sizeOfVariable(const Value &Object,
                                                  const DataLayout &Layout) {
  std::optional<TypeSize> Size;
  if (const auto *Local = dyn_cast<AllocaInst>(&Object))
    Size = Local->getAllocationSize(Layout);
  else if (const auto *Global = dyn_cast<GlobalVariable>(&Object);
           Global && Global->hasDefinitiveInitializer())
    Size = Layout.getTypeAllocSize(Global->getValueType());
  else if (const auto *Parameter = dyn_cast<Argument>(&Object);
           Parameter && Parameter->hasByValAttr())
    Size = Layout.getTypeAllocSize(Parameter->getParamByValType());
  if (!Size || Size->isScalable())
    return std::nullopt;
  return Size->getFixedValue();
}

/// Stricter than LLVM's capture tracking, which lets a callee use a pointer as
/// long as it keeps no copy. A launch keeps none that LLVM can see.
static bool addressEscapes(const Value &Address) {
  return any_of(Address.uses(), [](const Use &U) {
    const User *By = U.getUser();
    if (isa<GEPOperator>(By))
      return addressEscapes(*By);
    if (isa<StoreInst>(By))
      return U.getOperandNo() != StoreInst::getPointerOperandIndex();
    return !isa<LoadInst, MemIntrinsic, LifetimeIntrinsic>(By);
  });
}

bool Effects::isOutOfReach(const Value *Pointer) {
  if (Pointer->getType()->getPointerAddressSpace() != 0)
    return true;
  const Value *Object = getUnderlyingObject(Pointer);
  if (isConstantData(Object))
    return true;
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  const auto *Parameter = dyn_cast<Argument>(Object);
  if (!isa<AllocaInst>(Object) && !(Global && Global->hasLocalLinkage()) &&
      !(Parameter && Parameter->hasByValAttr()))
    return false;
  auto [Entry, IsNew] = Escapes.try_emplace(Object);
  if (IsNew)
    Entry->second = addressEscapes(*Object);
  return !Entry->second;
}

Effects::Effects(Function &F, const TargetLibraryInfo &Library)
    : F(F), Library(Library) {
  for (Argument &Parameter : F.args())
    if (Parameter.hasByValAttr() && !isOutOfReach(&Parameter))
      FrameVariables.push_back(&Parameter);
  for (Instruction &I : instructions(F)) {
    auto *Local = dyn_cast<AllocaInst>(&I);
    if (!Local || isOutOfReach(Local))
      continue;
    if (!Local->isStaticAlloca())
      HasDynamicVariable = true;
    else if (none_of(Local->users(), IsaPred<LifetimeIntrinsic>) &&
             sizeOfVariable(*Local, F.getDataLayout()) > 0U)
      FrameVariables.push_back(Local);
  }
}

Value *Effects::constant(uint64_t Value) const {
  return ConstantInt::get(Type::getInt64Ty(F.getContext()), Value);
}

SmallVector<Touch, 0> Effects::ofEntry() {
  SmallVector<Touch, 0> Frame;
  for (Value *Variable : FrameVariables)
    Frame.push_back({Variable,
                     constant(*sizeOfVariable(*Variable, F.getDataLayout())),
                     KFE_TOUCH_OVERWRITE});
  return Frame;
}

void Effects::addTouch(Effect &E, Value *Pointer, Value *Bytes,
                       kfe_touch_kind Kind) {
  if (!isOutOfReach(Pointer))
    E.Touches.push_back({Pointer, Bytes, Kind});
}

Effect Effects::ofAccess(Instruction &I) {
  Value *Pointer = getLoadStorePointerOperand(&I);
  TypeSize Bytes = F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  if (Pointer->getName() == "kfe_has_forked")
    return {};
  bool IsLocal =
      isa<AllocaInst>(getUnderlyingObject(Pointer)) && isOutOfReach(Pointer);
  Effect E;
  if (!IsLocal && (I.isVolatile() || I.isAtomic() || Bytes.isScalable()))
    E.Kind = Bytes.isScalable() ? Effect::Unknown : Effect::Unseen;
  addTouch(E, Pointer, constant(Bytes.getKnownMinValue()),
           isa<LoadInst>(I) ? KFE_TOUCH_READ : KFE_TOUCH_OVERWRITE);
  return E;
}

Effect Effects::endOf(Value &Variable) {
  std::optional<uint64_t> Bytes = sizeOfVariable(Variable, F.getDataLayout());
  if (isOutOfReach(&Variable) || Bytes == 0)
    return {};
  if (!Bytes)
    return only(Effect::Unknown);
  Effect E;
  E.Releases.push_back({&Variable, constant(*Bytes), KFE_RELEASE_SIZED});
  return E;
}

Effect Effects::ofReturn() {
  Effect E{.MovesStack = HasDynamicVariable};
  for (Value *Variable : FrameVariables)
    E.Releases.append(endOf(*Variable).Releases);
  return E;
}

Effect Effects::ofIntrinsic(CallBase &Call) {
  if (auto *Block = dyn_cast<MemIntrinsic>(&Call);
      Block && !Block->isVolatile()) {
    Effect E;
    if (auto *Copy = dyn_cast<MemTransferInst>(Block))
      addTouch(E, Copy->getRawSource(), Copy->getLength(), KFE_TOUCH_READ);
    const auto *Fill = dyn_cast<MemSetInst>(Block);
    const bool Clears = Fill && isa<Constant>(Fill->getValue()) &&
                        cast<Constant>(Fill->getValue())->isNullValue();
    addTouch(E, Block->getRawDest(), Block->getLength(),
             Clears ? KFE_TOUCH_CLEAR : KFE_TOUCH_OVERWRITE);
    return E;
  }
  switch (Call.getIntrinsicID()) {
  // A new variable must not inherit what the device knew of its address.
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    return endOf(*Call.getArgOperand(0));
  case Intrinsic::stackrestore:
    return {.MovesStack = HasDynamicVariable};
  case Intrinsic::readcyclecounter:
  case Intrinsic::readsteadycounter:
    return only(Effect::Unknown);
  case Intrinsic::stacksave:
  case Intrinsic::prefetch:
    return {};
  default:
    return only(Call.onlyAccessesInaccessibleMemory() ? Effect::Listed
                                                      : Effect::Unknown);
  }
}

Effect Effects::ofCall(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (Call.isInlineAsm() || Call.isMustTailCall())
    return only(Effect::Unknown);
  if (!Callee)
    return only(Effect::Unseen);
  if (Callee->isIntrinsic())
    return ofIntrinsic(Call);
  if (isNewLauncher(*Callee))
    return only(Effect::Launch);
  if (Callee->getName() == "kfe_run_on_host")
    return only(Effect::HostRun);
  if (is_contained({"kfe_data", "kfe_hand_over", "kfe_hide", "kfe_unhide"},
                   Callee->getName()) ||
      joinsTeam(Call) || isEndOfHostRun(*Callee))
    return {};

  Effect E;
  if (std::optional<Release> Freed = releaseBy(Call, Library)) {
    // These two also write memory, in the new block or in a file.
    if (Freed->Kind == KFE_RELEASE_REALLOC || Freed->Kind == KFE_RELEASE_UNMAP)
      return only(Effect::Unknown);
    E.Releases.push_back(*Freed);
    return E;
  }
  E.NewBlockSize = allocationBy(Call, Library);
  E.Library = LibraryUse::of(Call);
  if (Use *Callback = E.Library ? E.Library->callback() : nullptr) {
    E.Callee = cast<Function>(Callback->get());
    E.Kind = Effect::Call;
    return isCopyable(*E.Callee) ? E : only(Effect::Unknown);
  }
  if (!E.NewBlockSize.empty() || E.Library || isHarmless(Call, Library)) {
    E.MayUnwind = !Call.doesNotThrow() && Callee->getName().starts_with("_Z");
    return E;
  }
  if (Callee->isDeclaration() && Call.doesNotAccessMemory() &&
      Call.doesNotThrow() && !Call.hasByValArgument())
    return {};

  E.Callee = copyableCallee(Call);
  // These two libraries run the module's own code.
  const bool IsSeen = !Callee->isDeclaration() ||
                      Callee->getName().starts_with("__kmpc_") ||
                      Callee->getName().starts_with("kfe_");
  E.Kind = E.Callee ? Effect::Call : IsSeen ? Effect::Unknown : Effect::Unseen;
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    if (Type *Copied = Call.getParamByValType(I))
      addTouch(E, Call.getArgOperand(I),
               constant(F.getDataLayout().getTypeAllocSize(Copied)),
               KFE_TOUCH_READ);
  return E;
}

Effect Effects::of(Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    return ofAccess(I);
  if (auto *Call = dyn_cast<CallBase>(&I))
    return ofCall(*Call);
  if (isa<ReturnInst>(I))
    return ofReturn();
  if (auto *Local = dyn_cast<AllocaInst>(&I);
      Local && !Local->isStaticAlloca() && !isOutOfReach(Local))
    return {.MovesStack = true};
  // This is how libomp has some teams combine their parts of a reduction.
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
      Update && Update->use_empty() && Update->isFloatingPointOperation() &&
      Update->getOrdering() == AtomicOrdering::Monotonic) {
    Effect E;
    addTouch(E, Update->getPointerOperand(),
             constant(F.getDataLayout().getTypeStoreSize(I.getType())),
             KFE_TOUCH_WRITE);
    return E;
  }
  return only(I.mayReadOrWriteMemory() || I.mayThrow() ? Effect::Unknown
                                                       : Effect::Listed);
}

bool Effects::mayMap(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->doesNotReturn() || isStandardCall(*Call, Library))
    return false;
  return calleeName(I) == "kfe_data" || ofCall(*Call).Kind == Effect::Unseen;
}
