#include "pass/transfers/Effects.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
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
  return F.hasFnAttribute("kfe.launcher") && !F.hasFnAttribute("kfe.placed");
}

Function *transfers::copyableCallee(const CallBase &Call) {
  Function *F = Call.getCalledFunction();
  if (!F || F->isDeclaration() || F->isInterposable() || F->isVarArg() ||
      F->hasFnAttribute("kfe.launcher") || F->isPresplitCoroutine() ||
      F->hasFnAttribute(Attribute::Naked) || Call.isMustTailCall())
    return nullptr;
  // A table of label addresses would still lead into the original.
  return any_of(*F, [](const BasicBlock &B) { return B.hasAddressTaken(); })
             ? nullptr
             : F;
}

static LibFunc libraryFunction(const CallBase &Call,
                               const TargetLibraryInfo &Library) {
  const Function *F = Call.getCalledFunction();
  LibFunc Known;
  return F && F->isDeclaration() && Library.getLibFunc(*F, Known) ? Known
                                                                  : NotLibFunc;
}

std::optional<Release> transfers::releaseBy(const CallBase &Call,
                                            const TargetLibraryInfo &Library) {
  Value *NoSize = ConstantInt::get(Type::getInt64Ty(Call.getContext()), 0);
  auto Block = [&](Value *Bytes, kfe_release_kind Kind) {
    return Release{Call.getArgOperand(0), Bytes, Kind};
  };
  switch (libraryFunction(Call, Library)) {
  case LibFunc_free:
    return Block(NoSize, KFE_RELEASE_FREE);
  case LibFunc_realloc:
  case LibFunc_reallocarray:
    return Block(NoSize, KFE_RELEASE_REALLOC);
  case LibFunc_ZdlPv:
  case LibFunc_ZdaPv:
  case LibFunc_ZdlPvSt11align_val_t:
  case LibFunc_ZdaPvSt11align_val_t:
    return Block(NoSize, KFE_RELEASE_SIZED);
  case LibFunc_ZdlPvm:
  case LibFunc_ZdaPvm:
  case LibFunc_ZdlPvmSt11align_val_t:
  case LibFunc_ZdaPvmSt11align_val_t:
    return Block(Call.getArgOperand(1), KFE_RELEASE_SIZED);
  default:
    break;
  }
  const Function *F = Call.getCalledFunction();
  if (F && F->isDeclaration() && F->getName() == "munmap" &&
      Call.arg_size() == 2 && Call.getArgOperand(0)->getType()->isPointerTy() &&
      Call.getArgOperand(1)->getType()->isIntegerTy())
    return Block(Call.getArgOperand(1), KFE_RELEASE_UNMAP);
  return std::nullopt;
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

static bool isConstantData(const Value *Object) {
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  return Global && Global->isConstant();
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
    else if (none_of(Local->users(), IsaPred<LifetimeIntrinsic>))
      FrameVariables.push_back(Local);
  }
}

Value *Effects::constant(uint64_t Value) const {
  return ConstantInt::get(Type::getInt64Ty(F.getContext()), Value);
}

SmallVector<Touch, 0> Effects::copiedArguments() {
  SmallVector<Touch, 0> Copies;
  for (Value *Variable : make_filter_range(FrameVariables, IsaPred<Argument>))
    Copies.push_back({Variable,
                      constant(*sizeOfVariable(*Variable, F.getDataLayout())),
                      KFE_TOUCH_OVERWRITE});
  return Copies;
}

void Effects::addTouch(Effect &E, Value *Pointer, Value *Bytes,
                       kfe_touch_kind Kind) {
  if (!isOutOfReach(Pointer))
    E.Touches.push_back({Pointer, Bytes, Kind});
}

Effect Effects::ofAccess(Instruction &I) {
  Value *Pointer = getLoadStorePointerOperand(&I);
  TypeSize Bytes = F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  bool IsLocal =
      isa<AllocaInst>(getUnderlyingObject(Pointer)) && isOutOfReach(Pointer);
  if (!IsLocal && (I.isVolatile() || I.isAtomic() || Bytes.isScalable()))
    return only(Effect::Unknown);
  Effect E;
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
  Effect E = only(HasDynamicVariable ? Effect::Unknown : Effect::Listed);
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
    addTouch(E, Block->getRawDest(), Block->getLength(), KFE_TOUCH_OVERWRITE);
    return E;
  }
  switch (Call.getIntrinsicID()) {
  case Intrinsic::lifetime_end:
    return endOf(*Call.getArgOperand(0));
  case Intrinsic::stackrestore:
    return only(HasDynamicVariable ? Effect::Unknown : Effect::Listed);
  case Intrinsic::readcyclecounter:
  case Intrinsic::readsteadycounter:
    return only(Effect::Unknown);
  case Intrinsic::lifetime_start:
  case Intrinsic::stacksave:
  case Intrinsic::prefetch:
    return {};
  default:
    return only(Call.onlyAccessesInaccessibleMemory() ? Effect::Listed
                                                      : Effect::Unknown);
  }
}

static bool isStandardStream(const Value *Stream) {
  const auto *Load = dyn_cast<LoadInst>(Stream);
  const auto *Global =
      Load ? dyn_cast<GlobalVariable>(Load->getPointerOperand()) : nullptr;
  return Global && is_contained({"stdout", "stderr"}, Global->getName());
}

/// The C library's functions that solvers call between launches, and that touch
/// none of the program's memory.
static bool isHarmless(const CallBase &Call, LibFunc Known) {
  auto IsNumber = [](const Value *V) { return !V->getType()->isPointerTy(); };
  auto IsReal = [](const Value *V) { return V->getType()->isFPOrFPVectorTy(); };
  switch (Known) {
  case NotLibFunc:
    return Call.arg_empty() &&
           is_contained({"rand", "random", "drand48", "lrand48"},
                        Call.getCalledFunction()->getName());
  case LibFunc_malloc:
  case LibFunc_aligned_alloc:
  case LibFunc_abs:
  case LibFunc_labs:
  case LibFunc_llabs:
    return true;
  case LibFunc_printf:
  case LibFunc_fprintf:
  case LibFunc_puts:
  case LibFunc_fputs:
  case LibFunc_putchar:
  case LibFunc_fflush:
    return all_of(Call.args(), [&](const Value *V) {
      return IsNumber(V) || isConstantData(getUnderlyingObject(V)) ||
             isStandardStream(V);
    });
  default: // Mathematics.
    return all_of(Call.args(), IsNumber) && any_of(Call.args(), IsReal);
  }
}

Effect Effects::ofCall(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.isMustTailCall())
    return only(Effect::Unknown);
  if (Callee->isIntrinsic())
    return ofIntrinsic(Call);
  if (isNewLauncher(*Callee))
    return only(Effect::Launch);
  if (Callee->getName() == "kfe_run_on_host")
    return only(Effect::HostRun);
  if (Callee->getName() == "kfe_data")
    return {};

  Effect E;
  if (std::optional<Release> Freed = releaseBy(Call, Library)) {
    // These two also write memory, in the new block or in a file.
    if (Freed->Kind == KFE_RELEASE_REALLOC || Freed->Kind == KFE_RELEASE_UNMAP)
      return only(Effect::Unknown);
    E.Releases.push_back(*Freed);
    return E;
  }
  if (Callee->isDeclaration()) {
    bool IsPure = Call.doesNotAccessMemory() && Call.doesNotThrow() &&
                  !Call.hasByValArgument();
    return only(IsPure || isHarmless(Call, libraryFunction(Call, Library))
                    ? Effect::Listed
                    : Effect::Unknown);
  }

  E.Callee = copyableCallee(Call);
  E.Kind = E.Callee ? Effect::Call : Effect::Unknown;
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
  return only(I.mayReadOrWriteMemory() || I.mayThrow() ? Effect::Unknown
                                                       : Effect::Listed);
}
