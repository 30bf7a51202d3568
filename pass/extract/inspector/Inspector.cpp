// The inspector is the iteration function with a record before each inspected
// access, without its writes, and then without all that the records do not
// need.

#include "pass/extract/inspector/Inspector.h"
#include "kfe/abi.h"
#include "pass/analyse/Work.h"
#include "pass/analyse/loop/Contraction.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/extract/inspector/Endpoints.h"
#include "pass/extract/inspector/InvariantRecords.h"
#include "pass/extract/inspector/Memoise.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Record.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

namespace {
class InspectorBuilder {
public:
  InspectorBuilder(ParallelLoop &Parallel, Function &Iteration,
                   const Twine &Name);
  Inspector run();

private:
  Value *argumentFor(Argument &Parameter);
  void copyBody();
  std::array<Value *, 2> rangeOf(Value *Index, Instruction &Point);
  void record(Instruction &Copy, unsigned Index);
  void addRecords();
  void skipUnpredictableCode();
  void removeUnneededCode();

  void noteWhatRemains();
  void confineToWindows();

  ParallelLoop &Parallel;
  Function &Iteration;
  IRBuilder<> Builder;
  Function *F;
  /// Where the results are handed over, after the loops.
  ReturnInst *End;

  SmallVector<std::pair<unsigned, WeakVH>> SlotReads;
  /// Each instruction of the iteration function, and its copy while that lasts.
  SmallVector<std::pair<Instruction *, WeakVH>> Copies;
  /// By subscript, signedness and block. Arrays often share a subscript.
  std::map<std::tuple<Value *, bool, BasicBlock *>, std::array<Value *, 2>>
      Ranges;
};
} // namespace

InspectorBuilder::InspectorBuilder(ParallelLoop &Parallel, Function &Iteration,
                                   const Twine &Name)
    : Parallel(Parallel), Iteration(Iteration),
      Builder(Iteration.getContext()) {
  Type *Pointer = Builder.getPtrTy(), *Int64 = Builder.getInt64Ty();
  F = createHostFunction(
      Parallel.Copy->Host.function(), Name,
      FunctionType::get(Builder.getVoidTy(),
                        {Pointer, Pointer, Pointer, Int64, Int64}, false));
  // The user's loops end, so those that compute no address can go.
  F->setMustProgress();
  Builder.SetInsertPoint(BasicBlock::Create(F->getContext(), "entry", F));
  End = Builder.CreateRetVoid();
  Builder.SetInsertPoint(End);
}

Value *InspectorBuilder::argumentFor(Argument &Parameter) {
  auto Read = [&](unsigned Field, unsigned Index) {
    Value *Table = loadSlot(Builder, Builder.getPtrTy(), F->getArg(0), Field);
    return loadSlot(Builder, Parameter.getType(), Table, Index);
  };
  if (std::optional<unsigned> Index = numberIn(Role::Array, Parameter))
    return Read(slotOf(&kfe_launch::bases), *Index);
  if (std::optional<unsigned> Slot = numberIn(Role::Scalar, Parameter))
    return SlotReads
        .emplace_back(*Slot, Read(slotOf(&kfe_launch::scalars), *Slot))
        .second;
  return Constant::getNullValue(Parameter.getType());
}

static void dropVolatility(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Load->setVolatile(false);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      Store->setVolatile(false);
}

void InspectorBuilder::copyBody() {
  ValueToValueMapTy Map;
  for (Argument &Parameter : Iteration.args())
    Map[&Parameter] = argumentFor(Parameter);
  for (unsigned Level : seq(Parallel.Loops.Levels.size())) {
    Value *Count = Level == 0
                       ? F->getArg(4)
                       : loadSlot(Builder, Builder.getInt64Ty(), F->getArg(0),
                                  slotOf(&kfe_launch::counts) + Level);
    auto [Body, Index] =
        SplitBlockAndInsertSimpleForLoop(Count, Builder.GetInsertPoint());
    Builder.SetInsertPoint(Body);
    Map[Iteration.getArg(Level)] =
        Level == 0 ? Builder.CreateAdd(F->getArg(3), Index, "", true, true)
                   : Index;
  }
  BasicBlock *Before = Builder.GetInsertBlock();
  BasicBlock *After = SplitBlock(Before, Builder.GetInsertPoint());

  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &Block : Iteration) {
    Blocks.push_back(CloneBasicBlock(&Block, Map, "", F));
    Map[&Block] = Blocks.back();
  }
  remapInstructionsInBlocks(Blocks, Map);
  Before->getTerminator()->setSuccessor(0, Blocks.front());
  for (Instruction &I : instructions(Iteration)) {
    auto *Copy = cast<Instruction>(Map[&I]);
    Copy->setDebugLoc({});
    Copy->setMetadata(LLVMContext::MD_loop, nullptr);
    Copies.emplace_back(&I, Copy);
    if (isa<AllocaInst>(Copy))
      Copy->moveBefore(F->getEntryBlock().begin());
    else if (isa<ReturnInst>(Copy))
      ReplaceInstWithInst(Copy, BranchInst::Create(After));
  }
}

/// The least and greatest value that \p Index has at \p Point. They are kept in
/// a narrow type if it came from one, because that vectorises. For now, being
/// volatile marks their updates.
std::array<Value *, 2> InspectorBuilder::rangeOf(Value *Index,
                                                 Instruction &Point) {
  Value *Narrow = Index;
  bool IsSigned = !isa<ZExtInst>(Narrow);
  match(Index, m_ZExtOrSExt(m_Value(Narrow)));
  auto [Known, IsNew] =
      Ranges.try_emplace({Narrow, IsSigned, Point.getParent()});
  std::array<Value *, 2> &Ends = Known->second;
  if (!IsNew)
    return Ends;
  for (bool Greatest : {false, true}) {
    Intrinsic::ID Keeps = IsSigned
                              ? (Greatest ? Intrinsic::smax : Intrinsic::smin)
                              : (Greatest ? Intrinsic::umax : Intrinsic::umin);
    Type *T = Narrow->getType();
    Builder.SetInsertPointPastAllocas(F);
    Value *Kept = Builder.CreateAlloca(T);
    Builder.CreateStore(ConstantExpr::getIntrinsicIdentity(Keeps, T), Kept);
    Builder.SetInsertPoint(&Point);
    Value *Old = Builder.CreateLoad(T, Kept, /*isVolatile=*/true);
    Builder.CreateStore(Builder.CreateBinaryIntrinsic(Keeps, Old, Narrow), Kept,
                        /*isVolatile=*/true);
    Builder.SetInsertPoint(End);
    Ends[Greatest] = Builder.CreateIntCast(Builder.CreateLoad(T, Kept),
                                           Builder.getInt64Ty(), IsSigned);
  }
  return Ends;
}

void InspectorBuilder::record(Instruction &Copy, unsigned Index) {
  const Access &A = Parallel.Accesses[Index];
  Builder.SetInsertPoint(&Copy);
  Type *Int64 = Builder.getInt64Ty();
  if (Parallel.Arrays[A.ArrayIndex].Flags & KFE_ARRAY_POOL) {
    Value *Begin = FlatAddress(Copy).Index;
    Value *Base = isMarker(Begin) ? Begin : cast<User>(Begin)->getOperand(0);
    callRuntime(Builder, "kfe_span", Builder.getVoidTy(),
                {F->getArg(2), Builder.getInt64(Index), Base, Begin,
                 Builder.CreateAdd(Begin, Builder.getInt64(A.Size))});

    return;
  }

  FlatAddress Address(Copy);
  Instruction *Point = &Copy;
  for (CallInst *Probe : A.Flags &KFE_ACCESS_SPECULATED
                             ? findMarkers(*F, Marker::Probe)
                             : SmallVector<CallInst *>())
    if (constantOperand(*Probe, 0) == Index) {
      Point = Probe;
      Address.Index = Probe->getArgOperand(1);
    }
  const std::array<Value *, 2> Ends = rangeOf(Address.Index, *Point);
  Builder.SetInsertPoint(End);
  Value *Happens = Builder.CreateICmpSLE(Ends[0], Ends[1]);
  for (bool Greatest : {false, true}) {
    Value *Byte = Builder.CreateAdd(
        Builder.CreateAdd(
            Builder.CreatePtrToInt(Address.Root, Int64),
            Builder.CreateMul(Ends[Greatest], Builder.getInt64(Address.Unit))),
        Builder.getInt64(Greatest ? A.Size : 0));
    Builder.CreateStore(
        Builder.CreateSelect(Happens, Byte,
                             Builder.getInt64(Greatest ? 0 : -1)),
        slotAddress(Builder, F->getArg(1), 2 * Index + Greatest));
  }
}

void InspectorBuilder::addRecords() {
  for (Value *Copy : make_second_range(Copies)) {
    auto *I = cast_or_null<Instruction>(Copy);
    std::optional<unsigned> Index = I ? accessIndexOf(*I) : std::nullopt;
    if (!Index)
      continue;
    for (auto [Other, A] : enumerate(Parallel.Accesses))
      if ((A.Flags & KFE_ACCESS_INSPECTED) &&
          A.RecordedAt.value_or(Other) == *Index)
        record(*I, Other);
    if (Parallel.Arrays[Parallel.Accesses[*Index].ArrayIndex].Flags &
        KFE_ARRAY_POOL)
      I->setOperand(addressOperand(*I),
                    new IntToPtrInst(FlatAddress(*I).Index,
                                     addressOf(*I)->getType(), "",
                                     I->getIterator()));
    if (writesMemory(*I) || I->isAtomic()) {
      if (!I->use_empty())
        I->replaceAllUsesWith(Constant::getNullValue(I->getType()));
      I->eraseFromParent();
    }
  }
  for (CallInst *Probe : findMarkers(*F, Marker::Probe))
    Probe->eraseFromParent();
  for (CallInst *Loaded : findMarkers(*F, Marker::Loaded)) {
    Loaded->replaceAllUsesWith(Loaded->getArgOperand(0));
    Loaded->eraseFromParent();
  }
}

/// No record depends on such code, and without its writes it might never end.
void InspectorBuilder::skipUnpredictableCode() {
  PostDominatorTree Joins(*F);
  for (BasicBlock &Block : *F) {
    if (!isUnpredictable(*Block.getTerminator()))
      continue;
    BasicBlock *Join = Joins[&Block]->getIDom()->getBlock();
    for (BasicBlock *Next : successors(&Block))
      Next->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
    for (PHINode &Phi : Join->phis())
      Phi.addIncoming(Constant::getNullValue(Phi.getType()), &Block);
    ReplaceInstWithInst(Block.getTerminator(), BranchInst::Create(Join));
  }
  EliminateUnreachableBlocks(*F);
}

static AllocaInst *privateArrayOf(Instruction &I) {
  return isa<LoadInst, StoreInst>(I)
             ? dyn_cast<AllocaInst>(rootOf(addressOf(I)))
             : nullptr;
}

/// A private array keeps alive what is written to it, even if what is read from
/// it goes only to such arrays.
static void dropUnneededPrivates(Function &F) {
  SmallSetVector<Value *, 16> Needed;
  for (Instruction &I : instructions(F))
    if (I.isTerminator() || (I.mayHaveSideEffects() && !privateArrayOf(I)))
      Needed.insert(&I);
  for (size_t Next = 0; Next < Needed.size(); ++Next)
    if (auto *Array = dyn_cast<AllocaInst>(Needed[Next])) {
      for (Instruction *Access : accessesOf(*Array))
        if (isa<StoreInst>(Access))
          Needed.insert(Access);
    } else if (auto *I = dyn_cast<Instruction>(Needed[Next])) {
      Needed.insert_range(I->operand_values());
    }
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<StoreInst>(I) && !Needed.contains(&I))
      I.eraseFromParent();
}

void InspectorBuilder::removeUnneededCode() {
  FunctionAnalysisManager &FAM = Parallel.Copy->FAM;
  for (unsigned Size = 0;
       std::exchange(Size, F->getInstructionCount()) != Size;) {
    dropUnneededPrivates(*F);
    FAM.invalidate(*F, PreservedAnalyses::none());
    FunctionPassManager Passes;
    Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
    Passes.addPass(ADCEPass());
    Passes.addPass(createFunctionToLoopPassAdaptor(LoopDeletionPass()));
    Passes.run(*F, FAM);
  }
  FAM.clear(*F, F->getName());
}

/// A fused multiply-add on one side alone could give another index.
static void fixRounding(Instruction &I, bool Fuses) {
  if (isa<FPMathOperator>(I))
    I.copyFastMathFlags(FastMathFlags());
  if (!match(&I, m_Intrinsic<Intrinsic::fmuladd>()))
    return;
  IRBuilder<> Builder(&I);
  Value *Left = I.getOperand(0), *Right = I.getOperand(1),
        *Addend = I.getOperand(2);
  I.replaceAllUsesWith(
      Fuses ? Builder.CreateFMA(Left, Right, Addend)
            : Builder.CreateFAdd(Builder.CreateFMul(Left, Right), Addend));
  I.eraseFromParent();
}

static bool decidesOnlyBounds(const Value &Load) {
  SmallSetVector<const User *, 16> Users(from_range, Load.users());
  for (unsigned Next = 0; Next < Users.size(); ++Next) {
    const auto *I = cast<Instruction>(Users[Next]);
    const auto *Store = dyn_cast<StoreInst>(I);
    if (Store ? !Store->isVolatile()
              : !isa<PHINode>(I) && !isSafeToSpeculativelyExecute(I))
      return false;
    Users.insert_range(I->users());
  }
  return true;
}

void InspectorBuilder::noteWhatRemains() {
  const bool Fuses = fusesMultiplyAdds(*F);
  for (auto &[Original, Copy] : Copies) {
    if (!Copy)
      continue;
    if (std::optional<unsigned> Index = accessIndexOf(*Original))
      Parallel.Accesses[*Index].Flags |=
          KFE_ACCESS_ADDRESS_INPUT |
          (decidesOnlyBounds(*Copy) ? KFE_ACCESS_LEAF_INPUT : 0);
    // What is left of a private array may still be filled from calls that only
    // a device has. No address depends on those.
    auto *Call = dyn_cast<CallInst>(Copy);
    if (Call && !isa<IntrinsicInst>(Call)) {
      Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
      Call->eraseFromParent();
      continue;
    }
    fixRounding(*Original, Fuses);
    fixRounding(*cast<Instruction>(Copy), Fuses);
  }
}

/// A stale index could lead anywhere, and where the indices are is not known in
/// advance. So the inspector gives up if it would read one outside the window
/// of memory that libkfe has made current.
void InspectorBuilder::confineToWindows() {
  SmallVector<std::pair<LoadInst *, unsigned>> Loads;
  for (Instruction &I : instructions(*F))
    if (std::optional<unsigned> Index = accessIndexOf(I);
        Index && isa<LoadInst>(I)) {
      const Access &A = Parallel.Accesses[*Index];
      if ((A.Flags & KFE_ACCESS_INSPECTED) &&
          !(A.Flags & KFE_ACCESS_LEAF_INPUT) &&
          !(Parallel.Arrays[A.ArrayIndex].Flags & KFE_ARRAY_POOL))
        Loads.emplace_back(cast<LoadInst>(&I), *Index);
    }
  Type *Int64 = Builder.getInt64Ty();
  for (auto [Load, Index] : Loads) {
    const unsigned Slot = 2 * (Parallel.Accesses.size() + Index);
    Builder.SetInsertPointPastAllocas(F);
    Value *Begin = loadSlot(Builder, Int64, F->getArg(1), Slot);
    Value *Starts = Builder.CreateBinaryIntrinsic(
        Intrinsic::usub_sat,
        Builder.CreateSub(loadSlot(Builder, Int64, F->getArg(1), Slot + 1),
                          Begin),
        Builder.getInt64(Parallel.Accesses[Index].Size - 1));
    Builder.SetInsertPoint(Load);
    Value *Offset = Builder.CreateSub(
        Builder.CreatePtrToInt(Load->getPointerOperand(), Int64), Begin);
    Instruction *Outside = SplitBlockAndInsertIfThen(
        Builder.CreateICmpUGE(Offset, Starts), Load, /*Unreachable=*/true);
    Builder.SetInsertPoint(Outside);
    Builder.CreateStore(Builder.getInt64(0),
                        slotAddress(Builder, F->getArg(1), Slot + 1));
    ReplaceInstWithInst(Outside, ReturnInst::Create(F->getContext()));
  }
}

Inspector InspectorBuilder::run() {
  copyBody();
  dropVolatility(*F);
  addRecords();
  skipUnpredictableCode();

  removeUnneededCode();
  noteWhatRemains();
  visitOnlyEndpoints(*F, Parallel.Copy->FAM);
  memoiseInnerLoops(*F, Parallel.Loops.Levels.size(), F->getArg(2),
                    Parallel.Copy->FAM);
  hoistInvariantRecords(*F, Parallel.Copy->FAM);
  dropVolatility(*F);
  removeUnneededCode();
  const double Share =
      roughWork(*F) / roughWork(Iteration, Parallel.Loops.Levels.size());
  confineToWindows();
  for (CallInst *Probe : findMarkers(Iteration, Marker::Probe))
    Probe->eraseFromParent();
  allocateSizedArrays(*F, [&](IRBuilderBase &B, unsigned Slot) {
    return loadSlot(
        B, B.getInt64Ty(),
        loadSlot(B, B.getPtrTy(), F->getArg(0), slotOf(&kfe_launch::scalars)),
        Slot);
  });
  // LLVM's vectorisers take quadratic time over many minima and maxima.
  constexpr unsigned MaxVectorised = 200, MaxOptimised = 5000;
  if (F->getInstructionCount() > MaxVectorised) {
    F->addFnAttr(Attribute::NoImplicitFloat);
    F->addFnAttr(Attribute::OptimizeForSize);
  }
  limitCompileTime(*F, MaxOptimised);
  Inspector Result{F, {}, unsigned(std::min(Share, 100.0) * 100)};
  for (auto &[Slot, Read] : SlotReads)
    if (Read)
      Result.Slots.push_back(Slot);
  return Result;
}

Inspector kfe::createInspector(ParallelLoop &Parallel, Function &Iteration,
                               const Twine &Name) {
  if (none_of(Parallel.Accesses,
              [](const Access &A) { return A.Flags & KFE_ACCESS_INSPECTED; }))
    return {};
  return InspectorBuilder(Parallel, Iteration, Name).run();
}
