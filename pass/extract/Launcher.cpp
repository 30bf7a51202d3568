// Analysis leaves everything that a launch needs as straight-line code before
// the scratch loop. The launcher copies each piece when it is first needed, so
// an empty loop reads nothing that it would not have.
//
// The launcher proper only asks whether the launch is too small to matter, and
// is meant to be inlined. The rest is in a second function, which starts
// afresh.

#include "pass/extract/Launcher.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/extract/LauncherBuilder.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

LauncherBuilder::LauncherBuilder(const Extraction &Parts, StringRef Suffix)
    : Parts(Parts), Parallel(Parts.Parallel), Loops(Parallel.Loops),
      Descriptor(*Parts.Descriptor), Builder(Descriptor.getContext()) {
  SmallVector<Value *> LiveIns;
  for (const Extraction *Loop : Parts.loops())
    append_range(LiveIns, make_pointer_range(Loop->Parallel.Copy->F->args()));
  auto Types = map_to_vector(LiveIns, [](Value *V) { return V->getType(); });
  Types.push_back(Builder.getPtrTy());
  F = createHostFunction(Parallel.Copy->Host.function(), Parts.Name + Suffix,
                         FunctionType::get(Builder.getInt1Ty(), Types, false));

  for (auto [LiveIn, Parameter] : zip(LiveIns, F->args())) {
    Parameter.setName(LiveIn->getName());
    Copies[LiveIn] = &Parameter;
  }
  Builder.SetInsertPoint(BasicBlock::Create(F->getContext(), "entry", F));
}

Value *LauncherBuilder::temporary(Type *T) {
  return new AllocaInst(
      T, 0, nullptr, std::max(Align(8), F->getDataLayout().getPrefTypeAlign(T)),
      "", F->getEntryBlock().begin());
}

/// Stores each field in as many 8-byte slots as it needs.
Value *LauncherBuilder::record(ArrayRef<Value *> Fields) {
  auto SlotsOf = [&](Value *V) {
    return divideCeil(F->getDataLayout().getTypeStoreSize(V->getType()), 8);
  };
  Value *Slots = temporary(ArrayType::get(
      Builder.getInt64Ty(), sum_of(map_range(Fields, SlotsOf), uint64_t(0))));
  unsigned Next = 0;
  for (Value *Field : Fields) {
    // libkfe compares whole slots.
    Type *Bits = Builder.getIntNTy(
        F->getDataLayout().getTypeSizeInBits(Field->getType()));
    Value *Padded =
        Field->getType()->isPointerTy()
            ? Field
            : Builder.CreateZExt(Builder.CreateBitCast(Field, Bits),
                                 Builder.getIntNTy(64 * SlotsOf(Field)));
    Builder.CreateAlignedStore(Padded, slotAddress(Builder, Slots, Next),
                               Align(8));
    Next += SlotsOf(Field);
  }
  return Slots;
}

void LauncherBuilder::when(Value *Test, function_ref<void()> Then) {
  auto *Taken = BasicBlock::Create(F->getContext(), "", F);
  auto *Next = BasicBlock::Create(F->getContext(), "", F);
  Builder.CreateCondBr(Test, Taken, Next);
  Builder.SetInsertPoint(Taken);
  Then();
  if (!Taken->getTerminator())
    Builder.CreateBr(Next);
  Builder.SetInsertPoint(Next);
}

void LauncherBuilder::leaveUnless(Value *Test,
                                  std::optional<kfe_host_cause> Cause) {
  if (Test == Builder.getTrue())
    return;
  when(Builder.CreateNot(Test), [&] {
    if (Submit && Cause == KFE_HOST_UNCOUNTED)
      return submit();
    if (!Submit && Cause && Parts.Members.empty())
      callRuntime(Builder, "kfe_run_on_host", Builder.getVoidTy(),
                  {&Descriptor, Builder.getInt64(*Cause)});
    freeBuffers();
    Builder.CreateRet(Builder.getFalse());
  });
}

Value *LauncherBuilder::read(CallInst &Read) {
  Value *Address = copyOf(Read.getArgOperand(0));
  Value *Buffer = temporary(Read.getType());
  auto Fetch = [&](StringRef Function) {
    uint64_t Size = F->getDataLayout().getTypeStoreSize(Read.getType());
    callRuntime(Builder, Function, Builder.getVoidTy(),
                {Buffer, Address, Builder.getInt64(Size)});
  };
  Value *Source = Buffer;
  if (constantOperand(Read, 1) & ReadIsGuarded) {
    Fetch("kfe_peek");
  } else if (Submit) {
    // While there is a threshold, nothing lives on the device.
    Source = Address;
  } else {
    Fetch("kfe_load");
  }
  return Builder.CreateAlignedLoad(Read.getType(), Source, Align(1),
                                   Read.getName());
}

Value *LauncherBuilder::copyOf(Value *V) {
  if (isa<UndefValue>(V))
    return Constant::getNullValue(V->getType());
  if (isa<Constant, MetadataAsValue>(V))
    return V;
  if (Value *Known = Copies.lookup(V))
    return Known;
  if ((isa<Argument>(V) ? cast<Argument>(V)->getParent()
                        : cast<Instruction>(V)->getFunction()) == F)
    return V;
  Value *Copy;
  if (CallInst *Read = asMarker(V, Marker::Read)) {
    Copy = read(*Read);
  } else if (CallInst *Member = asMarker(V, Marker::Member)) {
    Copy = copyOf(Member->getArgOperand(0));
  } else {
    Instruction *Clone = cast<Instruction>(V)->clone();
    for (Use &Operand : Clone->operands())
      Operand = copyOf(Operand);
    // The loop may have computed this only under a guard.
    Clone->dropPoisonGeneratingAnnotations();
    Clone->dropUBImplyingAttrsAndUnknownMetadata();
    Clone->setDebugLoc({});
    Copy = Builder.Insert(Clone, V->getName());
    if (canCreatePoison(cast<Operator>(Clone)))
      Copy = Builder.CreateFreeze(Copy);
  }
  return Copies[V] = Copy;
}

void LauncherBuilder::checkCounts() {
  if (Value *Condition = Parallel.Copy->Condition)
    leaveUnless(copyOf(Condition), KFE_HOST_IF_FALSE);
  for (const CountedLoop &Level : Loops.Levels) {
    leaveUnless(copyOf(Level.IsFinite), KFE_HOST_UNCOUNTED);
    leaveUnless(Builder.CreateIsNotNull(copyOf(Level.Count)), KFE_HOST_EMPTY);
  }
  for (const Extraction *Member : Parts.Members)
    for (auto [Own, Common] :
         zip(Member->Parallel.Loops.Levels, Loops.Levels)) {
      leaveUnless(copyOf(Own.IsFinite));
      leaveUnless(
          Builder.CreateICmpEQ(copyOf(Own.Count), copyOf(Common.Count)));
    }
}

SmallVector<Value *> LauncherBuilder::startingState(bool ForWorkItems) {
  SmallVector<Value *> Fields;
  for (const StateField &Field : Parts.Carried.Fields) {
    Value *Start = Field.Start;
    if (Field.Phi && !(Start && ForWorkItems))
      Start = copyOf(Field.Phi->getIncomingValueForBlock(
          Loops.outermost().getLoopPreheader()));
    Fields.push_back(Builder.CreateZExt(Start, Field.Stored));
  }
  return Fields;
}

/// The check that failed in the earliest iteration ends the program.
void LauncherBuilder::reportFailure(Value *Final) {
  const State &Carried = Parts.Carried;
  auto Field = [&](unsigned Index) {
    return loadSlot(Builder, Builder.getInt64Ty(), Final,
                    Carried.Fields[Carried.FailureField + Index].Slot);
  };
  Value *Failed = Builder.CreateICmpNE(Field(0), Builder.getInt64(-1));
  Value *Site =
      Builder.CreateURem(Field(0), Builder.getInt64(Carried.Failures.size()));
  for (auto [Index, Failure] : enumerate(Carried.Failures)) {
    SmallVector<Value *> Inputs;
    unsigned Varying = 0;
    for (Value *Operand : drop_begin(Failure->args()))
      Inputs.push_back(Carried.varies(Operand) ? Field(++Varying)
                                               : copyOf(Operand));
    when(Builder.CreateAnd(Failed,
                           Builder.CreateICmpEQ(Site, Builder.getInt64(Index))),
         [&, Handler = Failure->getArgOperand(0)] {
           callRuntime(Builder, "kfe_fail", Builder.getVoidTy(),
                       {Handler, record(Inputs)});
           Builder.CreateUnreachable();
         });
  }
}

void LauncherBuilder::deliverResults(Value *Final) {
  if (!Parts.Carried.Failures.empty() && !Parts.Carried.abandonsAtChecks())
    reportFailure(Final);
  for (const StateField &Field : Parts.Carried.Fields)
    if (Field.Phi)
      Copies[Field.Phi] = Builder.CreateTrunc(
          loadSlot(Builder, Field.Stored, Final, Field.Slot),
          Field.Phi->getType());
  // Only an OpenMP loop gets here with a NaN. Of the orders that it allows,
  // the one with the NaN last does not hide it.
  for (const Recurrence &R : Loops.Recurrences)
    if (R.SawNaN)
      Copies[R.Accumulator] = Builder.CreateSelect(
          Builder.CreateIsNull(Copies.at(R.SawNaN)), Copies.at(R.Accumulator),
          ConstantFP::getNaN(R.Accumulator->getType()));
  for (PHINode &Phi : Loops.outermost().getHeader()->phis())
    if (const Induction *Counter = Loops.inductionOf(Phi))
      Copies[&Phi] =
          inductionAt(Builder, {&Phi, nullptr, nullptr, Induction::Neither},
                      copyOf(Counter->Start), copyOf(Counter->Step),
                      copyOf(Loops.Levels[0].Count));

  for (CallInst *Remainder : findMarkers(*Parallel.Copy->F, Marker::Remainder))
    runRemainder(*Remainder);
  for (CallInst *Write : findMarkers(*Parallel.Copy->F, Marker::Write)) {
    Value *Address = copyOf(Write->getArgOperand(0));
    Value *Old = copyOf(Write->getArgOperand(1)),
          *New = copyOf(Write->getArgOperand(2));
    uint64_t Size = F->getDataLayout().getTypeStoreSize(New->getType());
    Type *Bits =
        Builder.getIntNTy(F->getDataLayout().getTypeSizeInBits(New->getType()));
    // A scalar that no iteration assigned may be read-only, or not be there.
    when(Builder.CreateICmpNE(Builder.CreateBitOrPointerCast(Old, Bits),
                              Builder.CreateBitOrPointerCast(New, Bits)),
         [&] {
           callRuntime(Builder, "kfe_store", Builder.getVoidTy(),
                       {Address, record(New), Builder.getInt64(Size)});
         });
  }

  SmallVector<Value *> LiveOuts;
  for (Value *LiveOut : drop_begin(Loops.Exit->args()))
    LiveOuts.push_back(copyOf(LiveOut));
  Type *Results = StructType::get(
      F->getContext(),
      map_to_vector(LiveOuts, [](Value *V) { return V->getType(); }));
  for (auto [Index, LiveOut] : enumerate(LiveOuts))
    Builder.CreateStore(
        LiveOut,
        Builder.CreateStructGEP(Results, F->getArg(F->arg_size() - 1), Index));
}

Value *LauncherBuilder::totalWork() {
  Value *Work = nullptr;
  for (const Extraction *Loop : Parts.loops()) {
    Value *Own = copyOf(Loop->Parallel.Work);
    Work = Work ? Builder.CreateFAdd(Work, Own) : Own;
  }
  return Work;
}

void LauncherBuilder::submit() {
  CallInst *Call = Builder.CreateCall(
      Submit, to_vector_of<Value *>(make_pointer_range(F->args())));
  Call->setCallingConv(Submit->getCallingConv());
  Builder.CreateRet(Call);
}

/// Threads may lose each other's counts, which does no harm.
void LauncherBuilder::leaveIfSkipped(Value *Work) {
  auto Load = [&](uint64_t kfe_loop::*Field) {
    LoadInst *Read = Builder.CreateAlignedLoad(
        Builder.getInt64Ty(), slotAddress(Builder, &Descriptor, slotOf(Field)),
        Align(8));
    Read->setAtomic(AtomicOrdering::Monotonic);
    return Read;
  };
  LoadInst *Count = Load(&kfe_loop::skip_count);
  Value *Most =
      Builder.CreateSIToFP(Load(&kfe_loop::skip_work), Work->getType());
  Value *Fits = Builder.CreateFCmpOLE(Work, Most);
  when(Builder.CreateAnd(Builder.CreateIsNotNull(Count), Fits), [&] {
    Builder
        .CreateAlignedStore(Builder.CreateSub(Count, Builder.getInt64(1)),
                            Count->getPointerOperand(), Align(8))
        ->setAtomic(AtomicOrdering::Monotonic);
    Builder.CreateRet(Builder.getFalse());
  });
}

Function *LauncherBuilder::buildGate(Function &Rest) {
  Submit = &Rest;
  setLauncher(*F, /*IsTentative=*/!Parts.Members.empty());
  LoadInst *MinWork = Builder.CreateAlignedLoad(
      Builder.getInt64Ty(),
      F->getParent()->getOrInsertGlobal("kfe_min_work", Builder.getInt64Ty()),
      Align(8), "min_work");
  MinWork->setAtomic(AtomicOrdering::Acquire);
  when(Builder.CreateIsNull(MinWork), [&] { submit(); });
  checkCounts();
  Value *Enough = Builder.CreateSIToFP(MinWork, Builder.getDoubleTy());
  if (Parts.hasThreads())
    Enough = Builder.CreateFMul(
        Enough, ConstantFP::get(Enough->getType(), KFE_THREADED_FACTOR));
  Value *Work = totalWork();
  leaveUnless(Builder.CreateFCmpOGE(Work, Enough));
  leaveIfSkipped(Work);
  submit();
  return F;
}

Function *LauncherBuilder::buildSubmit() {
  checkCounts();
  if (Value *InOrder = Parallel.Copy->InOrder)
    leaveUnless(Builder.CreateNot(copyOf(InOrder)), KFE_HOST_IN_ORDER);
  // This comes before anything that the loop might compute only under a guard.
  if (Parts.computesReals())
    leaveUnless(
        Builder.CreateIsNotNull(callRuntime(Builder, "kfe_rounds_as_devices",
                                            Builder.getInt32Ty(), {})),
        KFE_HOST_ROUNDING);
  for (CallInst *Check : findMarkers(*Parallel.Copy->F, Marker::Require))
    leaveUnless(copyOf(Check->getArgOperand(0)),
                kfe_host_cause(constantOperand(*Check, 1)));
  allocateBuffers();
  for (CallInst *Prelude : findMarkers(*Parallel.Copy->F, Marker::Prelude))
    runPrelude(*Prelude);
  Value *Final = record(startingState(/*ForWorkItems=*/false));
  Value *IsTaken = Builder.CreateIsNotNull(
      callRuntime(Builder, "kfe_launch", Builder.getInt32Ty(),
                  {&Descriptor, describeLaunch(Final)}));
  if (Parts.Prelude)
    when(Builder.CreateNot(IsTaken), [&] { restPrelude(); });
  leaveUnless(IsTaken);
  deliverResults(Final);
  freeBuffers();
  Builder.CreateRet(Builder.getTrue());

  // Its time is nothing beside a launch's, and LLVM's SLP vectoriser is slow on
  // long runs of stores.
  constexpr unsigned MaxOptimised = 400;
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr(Attribute::OptimizeForSize);
  F->addFnAttr(Attribute::NoImplicitFloat);
  limitCompileTime(*F, MaxOptimised);
  // A caller whose loops are small then saves no registers for this call.
  F->setCallingConv(CallingConv::PreserveMost);
  return F;
}

Function *kfe::createLauncher(const Extraction &Parts) {
  Function *Submit = LauncherBuilder(Parts, ".submit").buildSubmit();
  return LauncherBuilder(Parts, ".launch").buildGate(*Submit);
}
