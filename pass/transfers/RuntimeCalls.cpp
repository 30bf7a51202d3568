#include "pass/transfers/RuntimeCalls.h"
#include "annotations/Annotations.h"
#include "pass/ir/Descriptors.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

static Module &moduleOf(IRBuilderBase &Builder) {
  return *Builder.GetInsertBlock()->getModule();
}

static FunctionType *typeFor(IRBuilderBase &Builder, ArrayRef<Value *> Args) {
  SmallVector<Type *, 4> Parameters;
  for (Value *Argument : Args)
    Parameters.push_back(Argument->getType());
  return FunctionType::get(Builder.getVoidTy(), Parameters, false);
}

static void callRuntime(IRBuilderBase &Builder, StringRef Name,
                        ArrayRef<Value *> Args) {
  Builder
      .CreateCall(
          moduleOf(Builder).getOrInsertFunction(Name, typeFor(Builder, Args)),
          Args)
      ->setDoesNotThrow();
}

/// Acquiring, because another thread may have just fetched this one's results.
static Value *loadFlag(IRBuilderBase &Builder, Value *Flag) {
  LoadInst *Load =
      Builder.CreateAlignedLoad(Builder.getInt64Ty(), Flag, Align(8));
  Load->setAtomic(AtomicOrdering::Acquire);
  return Load;
}

/// Continues in a new block that runs only if \p Condition holds.
static void enterRareBranch(IRBuilderBase &Builder, Value *Condition) {
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      Condition, Builder.GetInsertPoint(), /*Unreachable=*/false,
      MDBuilder(Builder.getContext()).createUnlikelyBranchWeights()));
}

void transfers::enterIfResident(IRBuilderBase &Builder) {
  Value *Flag = moduleOf(Builder).getOrInsertGlobal("kfe_is_resident",
                                                    Builder.getInt64Ty());
  enterRareBranch(Builder, Builder.CreateIsNotNull(loadFlag(Builder, Flag)));
}

static Function *defineHelper(Module &M, const Twine &Name,
                              FunctionType *Type) {
  Function *Helper =
      Function::Create(Type, GlobalValue::InternalLinkage, Name, M);
  Helper->setDoesNotThrow();
  ReturnInst::Create(M.getContext(),
                     BasicBlock::Create(M.getContext(), "entry", Helper));
  return Helper;
}

static constexpr StringLiteral GuardKey = "kfe.if-resident";

/// Both take the arguments of libkfe's \p Name, and then a line. The test is to
/// be inlined, and the rest is shared, so that a site takes little room.
static Function *defineGuard(Module &M, StringRef GuardName, FunctionType *Type,
                             StringRef Name, Constant *File,
                             kfe_fetch_cause Cause) {
  Function *Rest = defineHelper(M, Name + ".from", Type);
  Rest->addFnAttr(Attribute::NoInline);
  Rest->setCallingConv(CallingConv::PreserveMost);
  IRBuilder<> Body(&Rest->front().front());
  auto Own = to_vector_of<Value *>(make_pointer_range(Rest->args()));
  callRuntime(Body, "kfe_note_site",
              {File, Own.pop_back_val(), Body.getInt64(Cause)});
  callRuntime(Body, Name, Own);

  Function *Guard = defineHelper(M, GuardName, Type);
  Guard->addFnAttr(Attribute::AlwaysInline);
  Guard->addFnAttr(GuardKey);
  Guard->setCallingConv(CallingConv::PreserveMost);
  Body.SetInsertPoint(&Guard->front().front());
  enterIfResident(Body);
  Body.CreateCall(Rest,
                  to_vector_of<Value *>(make_pointer_range(Guard->args())))
      ->setCallingConv(Rest->getCallingConv());
  return Guard;
}

/// The test is in a function of its own, so that placing a call leaves the
/// caller's control flow and analyses as they are.
void transfers::callIfResident(IRBuilderBase &Builder, StringRef Name,
                               ArrayRef<Value *> Args, kfe_fetch_cause Cause) {
  Module &M = moduleOf(Builder);
  const DebugLoc Place = Builder.getCurrentDebugLocation();
  Constant *File =
      fileName(M, Place ? Place->getFilename() : M.getSourceFileName());
  SmallVector<Value *> All(Args);
  All.push_back(Builder.getInt64(Place ? Place.getLine() : 0));
  const std::string GuardName =
      (Name + ".if_resident." + Twine(Cause) + "." + File->getName()).str();
  Function *Guard = M.getFunction(GuardName);
  if (!Guard)
    Guard = defineGuard(M, GuardName, typeFor(Builder, All), Name, File, Cause);
  Builder.CreateCall(Guard, All)->setCallingConv(Guard->getCallingConv());
}

bool transfers::isCallIfResident(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->hasFnAttr(GuardKey);
}

static SmallVector<Value *, 3> rangeArguments(IRBuilderBase &Builder,
                                              Value *Pointer, Value *Bytes,
                                              uint64_t Kind) {
  return {Pointer, Builder.CreateZExtOrTrunc(Bytes, Builder.getInt64Ty()),
          Builder.getInt64(Kind)};
}

static void emitSync(IRBuilderBase &Builder) {
  callIfResident(Builder, "kfe_sync", {}, KFE_FETCH_CALL);
}

void transfers::emitTouch(IRBuilderBase &Builder, const Touch &T) {
  callIfResident(Builder, "kfe_touch",
                 rangeArguments(Builder, T.Pointer, T.Bytes, T.Kind));
}

void transfers::emitRelease(IRBuilderBase &Builder, const Release &R) {
  callIfResident(Builder, "kfe_release",
                 rangeArguments(Builder, R.Pointer, R.Bytes, R.Kind));
}

void transfers::emitStackMove(Instruction &Move) {
  IRBuilder<> Builder(&Move);
  Value *Low = Builder.CreateStackSave(), *High;
  if (isa<AllocaInst>(Move)) {
    High = std::exchange(Low, &Move);
    Builder.SetInsertPoint(Move.getNextNode());
  } else if (isa<ReturnInst>(Move)) {
    BasicBlock &Entry = Move.getFunction()->getEntryBlock();
    High = IRBuilder<>(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca())
               .CreateStackSave();
  } else {
    High = Move.getOperand(0);
  }
  emitTouch(Builder,
            {Low, Builder.CreatePtrDiff(Builder.getInt8Ty(), High, Low),
             KFE_TOUCH_OVERWRITE});
}

Instruction *transfers::pointAfter(CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  if (!Invoke)
    return Call.getNextNode();
  if (!Invoke->getNormalDest()->getSinglePredecessor())
    SplitEdge(Invoke->getParent(), Invoke->getNormalDest());
  return &*Invoke->getNormalDest()->getFirstInsertionPt();
}

void transfers::emitNewBlock(CallBase &Call, ArrayRef<Value *> Factors) {
  IRBuilder<> Builder(pointAfter(Call));
  Value *Bytes = Factors.front();
  for (Value *Factor : Factors.drop_front())
    Bytes = Builder.CreateMul(Bytes, Factor);
  Bytes = Builder.CreateSelect(Builder.CreateIsNull(&Call),
                               Constant::getNullValue(Bytes->getType()), Bytes);
  // Only calloc has two factors, and it gives the block a value.
  if (Factors.size() > 1)
    return emitTouch(Builder, {&Call, Bytes, KFE_TOUCH_OVERWRITE});
  callIfResident(
      Builder, "kfe_new_block",
      {&Call, Builder.CreateZExtOrTrunc(Bytes, Builder.getInt64Ty())});
}

void transfers::emitSyncOnUnwind(CallBase &Call) {
  IRBuilder<> Builder(&Call);
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    Builder.SetInsertPoint(Invoke->getUnwindDest()->getFirstInsertionPt());
    return emitSync(Builder);
  }
  Function &F = *Call.getFunction();
  if (F.doesNotThrow())
    return;
  if (!F.hasPersonalityFn())
    F.setPersonalityFn(cast<Constant>(
        F.getParent()
            ->getOrInsertFunction("__gxx_personality_v0",
                                  FunctionType::get(Builder.getInt32Ty(), true))
            .getCallee()));
  auto *Cleanup = BasicBlock::Create(F.getContext(), "kfe.unwind", &F);
  Builder.SetInsertPoint(Cleanup);
  LandingPadInst *Exception = Builder.CreateLandingPad(
      StructType::get(Builder.getPtrTy(), Builder.getInt32Ty()), 0);
  Exception->setCleanup(true);
  emitSync(Builder);
  Builder.CreateResume(Exception);
  changeToInvokeAndSplitBasicBlock(cast<CallInst>(&Call), Cleanup);
}

/// Continues in a new block that runs only if the program has libkfe, and
/// returns libkfe's word \p Name.
static Value *enterIfLinked(IRBuilderBase &Builder, StringRef Name) {
  Module &M = moduleOf(Builder);
  GlobalVariable *Word = M.getNamedGlobal(Name);
  if (!Word)
    Word = new GlobalVariable(M, Builder.getInt64Ty(), /*isConstant=*/false,
                              GlobalValue::ExternalWeakLinkage, nullptr, Name);
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      Builder.CreateIsNotNull(Word), Builder.GetInsertPoint(), false));
  return Word;
}

void transfers::emitMapNotice(CallBase &Map) {
  IRBuilder<> Builder(Map.getNextNode());
  Value *Flag = enterIfLinked(Builder, "kfe_has_mapped");
  Builder.CreateAlignedStore(Builder.getInt64(1), Flag, Align(8))
      ->setAtomic(AtomicOrdering::Monotonic);
}

void transfers::emitEndOfStays(Instruction &Free, const Release &R) {
  Module &M = *Free.getModule();
  IRBuilder<> Builder(&Free);
  SmallVector<Value *, 3> Args =
      rangeArguments(Builder, R.Pointer, R.Bytes, R.Kind);
  if (!M.getFunction("kfe_release"))
    Function::Create(typeFor(Builder, Args), GlobalValue::ExternalWeakLinkage,
                     "kfe_release", M);
  Value *Count = enterIfLinked(Builder, "kfe_stay_count");
  enterRareBranch(Builder, Builder.CreateIsNotNull(loadFlag(Builder, Count)));
  callRuntime(Builder, "kfe_release", Args);
}

static void lower(const DataDirective &Directive, Instruction &Marker) {
  IRBuilder<> Builder(&Marker);
  const Section &Memory = Directive.Clause.Memory;
  callRuntime(Builder, "kfe_data",
              {defineDirective(*Marker.getModule(), Directive), Memory.Base,
               Memory.Begin, Memory.Bytes});
}

bool transfers::lowerDataDirectives(Module &M) {
  SmallPtrSet<Function *, 4> Markers;
  for (Function &F : M) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (std::optional<DataDirective> Directive = readDataDirective(I)) {
        lower(*Directive, I);
        Markers.insert(cast<CallInst>(I).getCalledFunction());
        I.eraseFromParent();
      }
    }
  }
  for (Function *Marker : Markers)
    if (Marker->use_empty())
      Marker->eraseFromParent();
  return !Markers.empty();
}
