#include "pass/check/AddChecks.h"
#include "kfe/abi.h"
#include "kfe/check.h"
#include "pass/check/AddressSlice.h"
#include "pass/check/Runs.h"
#include "pass/check/WorkCounter.h"
#include "pass/ir/Descriptors.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;

#define DEBUG_TYPE "kfe-add-checks"

STATISTIC(NumSites, "Number of accesses that KFE_CHECK can watch");

namespace {

/// Builds one loop's kfe_check.
class CheckBuilder {
public:
  explicit CheckBuilder(Function &Iteration)
      : Iteration(Iteration), M(*Iteration.getParent()), B(M.getContext()) {}

  /// The copy is for the same processor as \p Launcher.
  void run(GlobalVariable &Descriptor, Function &Launcher, Optimiser &Passes) {
    createFunction(Launcher);
    copyIteration(*exposeRuns(Iteration, Passes));
    AddressSlice = findAddressSlice(*F);
    SmallVector<uint8_t> AddressScalars(infoOf(Iteration).SlotCount);
    for (auto [Slot, Read] : ScalarReads)
      AddressScalars[Slot] = AddressSlice.contains(Read);
    LoopInfo &Loops = Passes.get<LoopAnalysis>(*F);
    SmallVector<Site> Found;
    for (Instruction &I : instructions(F))
      if (arrayOf(I))
        Found.push_back({&I, parallelDepth(Loops.getLoopFor(I.getParent())),
                         expandRun(I, accessedBytes(I), Passes)});
    for (Loop *L : Loops.getLoopsInPreorder())
      if (isMarkedIndependent(*L))
        reportTrips(*L);
    const bool CountsWork = countWork(
        *F, *F->getArg(Budget), [&](Instruction &I) { return arrayOf(I); },
        Passes);
    Passes.forget(*F);
    for (const Site &S : Found)
      redirect(S);
    finish();
    NumSites += Sites.size();
    defineCheck(Descriptor, *F, Sites, AddressScalars, CountsWork);
  }

private:
  enum Parameter { Checker, Windows, Indices, Bases, Scalars, Budget };

  struct Site {
    Instruction *Access;
    unsigned Depth;
    std::optional<Run> Whole;
  };

  void createFunction(Function &Launcher) {
    SmallVector<Type *> Pointers(Budget + 1, B.getPtrTy());
    F = createHostFunction(Launcher, infoOf(Iteration).Name + ".check",
                           FunctionType::get(B.getVoidTy(), Pointers, false));
    // Programs that never check should not pay for unrolled copies.
    F->addFnAttr(Attribute::OptimizeForSize);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  }

  Value *argumentFor(const Argument &Wanted) {
    static constexpr std::pair<Role, Parameter> Sources[] = {
        {Role::Index, Indices},
        {Role::Array, Bases},
        {Role::Scalar, Scalars},
        {Role::State, Scalars}};
    for (auto [Kind, Source] : Sources)
      if (std::optional<unsigned> Slot = numberIn(Kind, Wanted))
        return B.CreateAlignedLoad(
            Wanted.getType(),
            B.CreateConstGEP1_64(B.getInt64Ty(), F->getArg(Source), *Slot),
            Align(8), Wanted.getName());
    return PoisonValue::get(Wanted.getType());
  }

  /// Uses up \p Body, which is a clone of the iteration function.
  void copyIteration(Function &Body) {
    inlineAllCalls(Body);
    SmallVector<Value *> Arguments;
    for (const Argument &Wanted : Iteration.args()) {
      Arguments.push_back(argumentFor(Wanted));
      if (numberIn(Role::Array, Wanted))
        Arrays[Arguments.back()] = &Wanted;
      for (Role Kind : {Role::Scalar, Role::State})
        if (std::optional<unsigned> Slot = numberIn(Kind, Wanted))
          ScalarReads.emplace_back(*Slot, Arguments.back());
    }
    CallInst *Call = B.CreateCall(&Body, Arguments);
    B.CreateRetVoid();
    InlineFunctionInfo Info;
    InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr,
                   /*InsertLifetime=*/false);
    Body.eraseFromParent();
  }

  /// The iteration function's parameter for the array that \p I accesses.
  const Argument *arrayOf(Instruction &I) const {
    Use *Address = addressUse(I);
    return Address ? Arrays.lookup(getUnderlyingObject(*Address, 0)) : nullptr;
  }

  static unsigned parallelDepth(const Loop *L) {
    unsigned Depth = 0;
    for (; L; L = L->getParentLoop())
      Depth += isMarkedIndependent(*L);
    return Depth;
  }

  void reportTrips(const Loop &L) {
    BasicBlock *Header = L.getHeader();
    B.SetInsertPoint(Header, Header->getFirstNonPHIIt());
    PHINode *Trip = B.CreatePHI(B.getInt64Ty(), 2, "trip");
    Value *Next = B.CreateAdd(Trip, B.getInt64(1));
    for (BasicBlock *From : predecessors(Header))
      Trip->addIncoming(L.contains(From) ? Next : B.getInt64(0), From);
    callRuntime(B, "kfe_check_trip", B.getVoidTy(),
                {F->getArg(Checker), B.getInt64(parallelDepth(&L)), Trip});
  }

  kfe_site describe(Instruction &Access, unsigned Depth) {
    const Argument &Array = *arrayOf(Access);
    uint64_t Flags = isa<LoadInst>(Access) ? KFE_ACCESS_READ : KFE_ACCESS_WRITE;
    if (Access.isAtomic() || isSectionReduction(Array))
      Flags = KFE_ACCESS_SHARED;
    bool IsPlain = isa<LoadInst, StoreInst>(Access);
    uint64_t Size = accessedBytes(Access);

    StringRef File = infoOf(Iteration).File;
    uint64_t Line = infoOf(Iteration).Line;
    if (const DebugLoc &Place = Access.getDebugLoc();
        Place && Place.getLine()) {
      File = Place->getFilename();
      Line = Place.getLine();
    }
    return {.array = *numberIn(Role::Array, Array),
            .flags = Flags,
            .size = Size,
            .alignment =
                IsPlain ? getLoadStoreAlignment(&Access).value() : Size,
            .depth = Depth,
            .is_address_input = AddressSlice.contains(&Access),
            .file = Files.insert(File).first->getKeyData(),
            .line = Line};
  }

  /// Asks libkfe where \p Access goes, and abandons the iteration if nowhere.
  Value *ask(Instruction &Access, uint64_t Number, Value *Address) {
    if (!Abandon) {
      Abandon = BasicBlock::Create(M.getContext(), "abandon", F);
      ReturnInst::Create(M.getContext(), Abandon);
    }
    Value *Stored = ConstantPointerNull::get(B.getPtrTy());
    if (auto *Store = dyn_cast<StoreInst>(&Access)) {
      Type *T = Store->getValueOperand()->getType();
      Value *&Slot = Slots[T];
      if (!Slot)
        Slot = new AllocaInst(T, 0, "stored", F->getEntryBlock().begin());
      B.CreateStore(Store->getValueOperand(), Stored = Slot);
    }
    Value *Answer =
        callRuntime(B, "kfe_check_access", B.getPtrTy(),
                    {F->getArg(Checker), B.getInt64(Number), Address, Stored});
    SplitBlockAndInsertIfThen(B.CreateIsNull(Answer), B.GetInsertPoint(),
                              /*Unreachable=*/false, nullptr, nullptr, nullptr,
                              Abandon);
    return Answer;
  }

  void redirect(const Site &S) {
    const uint64_t Number = Sites.size();
    Sites.push_back(describe(*S.Access, S.Depth));
    if (S.Whole) {
      B.SetInsertPoint(S.Whole->Before);
      callRuntime(B, "kfe_check_run", B.getVoidTy(),
                  {F->getArg(Checker), B.getInt64(Number), S.Whole->Begin,
                   S.Whole->Bytes});
    }

    B.SetInsertPoint(S.Access);
    auto Window = [&](uint64_t Field) {
      return B.CreateLoad(
          B.getInt64Ty(),
          B.CreatePtrAdd(F->getArg(Windows),
                         B.getInt64(Number * sizeof(kfe_window) + Field)));
    };
    Use &Pointer = *addressUse(*S.Access);
    Value *Address = B.CreatePtrToInt(Pointer, B.getInt64Ty());
    Value *Offset = B.CreateSub(Address, Window(offsetof(kfe_window, begin)));
    Value *IsOutside =
        B.CreateICmpUGE(Offset, Window(offsetof(kfe_window, starts)));
    Value *Shifted = B.CreateIntToPtr(
        B.CreateAdd(Address, Window(offsetof(kfe_window, shift))),
        B.getPtrTy());
    BasicBlock *Inside = B.GetInsertBlock();
    Instruction *Outside =
        SplitBlockAndInsertIfThen(IsOutside, S.Access, /*Unreachable=*/false);
    B.SetInsertPoint(Outside);
    Value *Answer = ask(*S.Access, Number, Address);

    B.SetInsertPoint(S.Access);
    PHINode *Chosen = B.CreatePHI(B.getPtrTy(), 2);
    Chosen->addIncoming(Shifted, Inside);
    Chosen->addIncoming(Answer, Outside->getParent());
    Pointer = Chosen;
  }

  /// The C library has OpenCL's built-ins under the same names.
  void callHostMath(CallInst &Call, StringRef Name) {
    FunctionCallee Host = M.getOrInsertFunction(
        (Name + (Call.getType()->isFloatTy() ? "f" : "")).str(),
        Call.getFunctionType());
    Call.setCalledFunction(Host);
  }

  void finish() {
    for (Instruction &I : instructions(F)) {
      // The annotation is spent, and the locations belong to another function.
      I.setMetadata(LLVMContext::MD_loop, nullptr);
      I.setDebugLoc({});
      if (std::optional<StringRef> Name = mathBuiltinOf(I))
        callHostMath(cast<CallInst>(I), *Name);
    }
    stripDebugInfo(*F);
    allocateSizedArrays(*F, [&](IRBuilderBase &Entry, unsigned Slot) {
      return loadSlot(Entry, Entry.getInt64Ty(), F->getArg(Scalars), Slot);
    });
    constexpr unsigned MaxOptimised = 1000;
    limitCompileTime(*F, MaxOptimised);
  }

  Function &Iteration;
  Module &M;
  IRBuilder<> B;
  Function *F = nullptr;
  BasicBlock *Abandon = nullptr;
  DenseMap<const Value *, const Argument *> Arrays;
  SmallVector<std::pair<unsigned, const Value *>> ScalarReads;
  DenseSet<const Value *> AddressSlice;
  DenseMap<Type *, Value *> Slots;
  StringSet<> Files;
  SmallVector<kfe_site, 0> Sites;
};

} // namespace

static bool addCheck(Function &Iteration, Optimiser &Passes) {
  GlobalVariable *Loop = loopOf(Iteration);
  // libkfe takes nothing on trust about a fused loop, so that needs no check.
  if (!Loop || !fieldOf(*Loop, &kfe_loop::member_count)->isNullValue() ||
      !fieldOf(*Loop, &kfe_loop::check)->isNullValue())
    return false;
  // Nor does a tentative one, except to have its work sampled.
  const uint64_t Flags =
      cast<ConstantInt>(fieldOf(*Loop, &kfe_loop::flags))->getZExtValue();
  if ((Flags & KFE_LOOP_TENTATIVE) && !(Flags & KFE_LOOP_TARGET) &&
      !dataDecidesLoops(Iteration, IsaPred<LoadInst>, Passes))
    return false;
  auto Launch = find_if(Loop->users(), IsaPred<Instruction>);
  if (Launch == Loop->user_end())
    return false;
  CheckBuilder(Iteration).run(*Loop, *cast<Instruction>(*Launch)->getFunction(),
                              Passes);
  return true;
}

PreservedAnalyses AddChecksPass::run(Module &M, ModuleAnalysisManager &) {
  Optimiser Passes;
  bool Changed = false;
  for (Function &F : M)
    if (isIteration(F))
      Changed |= addCheck(F, Passes);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
