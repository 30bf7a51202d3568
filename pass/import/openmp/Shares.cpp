// The iterations that libomp gives one thread are themselves a loop, in which
// the thread's number and variables are invariants or reductions. To offload
// that changes nothing that the program can see. So each worksharing loop gets
// a copy in front of it:
//
//   if (kfe_share_begin(&share)) {
//     while (kfe_share_next(&share))
//       the copy, annotated, on the iterations that `share` has
//     if (kfe_share_end(&share)) goto done;
//   }
//   the loop as it was
//
// Where it does not matter which thread runs what, libkfe gives one thread all.

#include "pass/import/openmp/Shares.h"
#include "kfe/share.h"
#include "pass/analyse/loop/HostLoops.h"
#include "pass/import/openmp/Annotate.h"
#include "pass/import/openmp/Nest.h"
#include "pass/ir/Descriptors.h"
#include "pass/support/Heap.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include <list>

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;
using omp::OMPScheduleType;

static constexpr char BeginName[] = "kfe_share_begin",
                      DeclineName[] = "kfe_share_decline";

namespace {

/// One loop and its copy.
class ShareBuilder {
public:
  ShareBuilder(ThreadCode &Code, WorksharingLoop &L)
      : Code(Code), L(L), Exit(L.exit()), Builder(L.endOfPrologue()) {}

  /// Changes nothing that matters to another loop.
  Error analyse(const ThreadMemory &Memory);
  /// After this, the function's analyses are stale.
  void copy();
  /// Follows once the copy has been found as a loop of its own.
  PendingLoop annotate();

private:
  Error checkForm();
  void findInputs(const ThreadMemory &Memory, bool AsksAboutThread);
  Value *field(uint64_t kfe_share::*Member);
  Value *begin();
  void copyConstruct(BasicBlock &Start, BasicBlock &Finish);
  void callLocks(StringRef Name);
  void rejoin(BasicBlock &Done);

  ThreadCode &Code;
  WorksharingLoop L;
  BasicBlock *Exit;
  IRBuilder<> Builder;

  /// From Init up to Exit, with the dead ends.
  BlockSet Construct;
  /// For each lock, a call that takes it.
  SmallMapVector<Value *, CallInst *, 1> Locks;
  SmallSetVector<Value *, 8> Inputs;
  uint64_t Flags = 0, WorkEach = 0;
  bool HasTallies = false;

  Value *Share = nullptr, *Count = nullptr;
  MDNode *Threads = nullptr;
  ValueToValueMapTy Clones;
  /// Where each value that the loop carries waits between ranges.
  SmallMapVector<PHINode *, AllocaInst *, 4> Slots;
};

} // namespace

static uint64_t flagsOfSchedule(const CallInst &Init) {
  if (entryOf(Init) == Entry::StaticInit)
    return 0;
  return is_contained({OMPScheduleType::UnorderedRuntime,
                       OMPScheduleType::UnorderedRuntimeSimd},
                      scheduleOf(Init))
             ? KFE_SHARE_RUNTIME
             : KFE_SHARE_DYNAMIC;
}

/// Only the outermost loop's header phis may be used after it.
Error ShareBuilder::checkForm() {
  formLCSSARecursively(L.outermost(), Code.get<DominatorTreeAnalysis>(),
                       &Code.get<LoopAnalysis>(), nullptr);
  Construct = blocksFrom(*L.Init->getParent(),
                         [&](BasicBlock *Block) { return Block != Exit; });
  auto StaysInside = [&](Instruction &I) {
    return !isa<ReturnInst>(I) && all_of(I.users(), [&](User *U) {
      BasicBlock *Where = cast<Instruction>(U)->getParent();
      return Construct.contains(Where) ||
             (Where == Exit && isa<PHINode>(U) && isa<PHINode>(I) &&
              &I != L.Counter && I.getParent() == L.outermost().getHeader());
    });
  };
  if (!Exit->getSinglePredecessor() ||
      !all_of(Construct,
              [&](BasicBlock *Block) { return all_of(*Block, StaysInside); }))
    return leave("KFE does not know its form; use a plain 'for' with no early "
                 "exit");
  return Error::success();
}

/// Decides whether any thread could run another's iterations, provided that the
/// two have the same Inputs.
void ShareBuilder::findInputs(const ThreadMemory &Memory,
                              bool AsksAboutThread) {
  bool HasState = AsksAboutThread || errorToBool(checkCarriedValues(Code, L));
  for (Instruction *I : instructionsIn(*L.Iterations)) {
    if (entryOf(*I) != Entry::None)
      continue;
    for (Value *Operand : I->operands()) {
      auto *Defined = dyn_cast<Instruction>(Operand);
      if (!isa<Instruction, Argument>(Operand) ||
          (Defined && Construct.contains(Defined->getParent())))
        continue;
      Value *Root = rootOf(Operand);
      bool IsThreadID =
          isOutlined(*Code.F) && isa<Argument>(Root) &&
          cast<Argument>(Root)->getArgNo() < FirstCaptureParameter;
      if (IsThreadID || Memory.Interchangeable.contains(Root) ||
          is_contained({L.Lower, L.Upper, L.Stride}, Root))
        continue;
      Type *T = Operand->getType();
      HasState |= isa<AllocaInst>(Root) || allocatesBlock(*Root) ||
                  !(T->isIntOrPtrTy() || T->isFloatingPointTy()) ||
                  T->getScalarSizeInBits() > 64;
      Inputs.insert(Operand);
    }
  }
  if (HasState)
    Inputs.clear();
  else
    Flags |= KFE_SHARE_INTERCHANGEABLE;
  HasTallies = HasState || !Locks.empty();
}

Error ShareBuilder::analyse(const ThreadMemory &Memory) {
  if (Error Failure = checkBody(*L.Iterations,
                                {Entry::Query, Entry::TeamSize, Entry::ThreadID,
                                 Entry::Lock, Entry::Unlock}))
    return Failure;
  if (to_underlying(scheduleOf(*L.Init)) &
      to_underlying(OMPScheduleType::ModifierOrdered))
    return leave(
        "it has an 'ordered' clause; remove that if no iteration needs "
        "it");
  bool AsksAboutThread = hoistQueries(*L.Iterations, *L.endOfPrologue());
  if (Error Failure = checkForm())
    return Failure;
  for (Instruction *I : instructionsIn(*L.Iterations))
    if (entryOf(*I) == Entry::Lock)
      Locks.try_emplace(I->getOperand(LockOperand), cast<CallInst>(I));

  Flags = flagsOfSchedule(*L.Init);
  if (mayWaitAt(Code, L))
    Flags |= KFE_SHARE_MAY_WAIT;
  else if (Locks.size() > 1)
    return leave("it uses several 'critical' sections while other threads may "
                 "be past it; give them one name, or remove 'nowait'");
  findInputs(Memory, AsksAboutThread);
  const bool MayMerge =
      (Flags & KFE_SHARE_MAY_WAIT) &&
      (Flags & (KFE_SHARE_INTERCHANGEABLE | KFE_SHARE_DYNAMIC));
  if (MayMerge && !Code.F->hasFnAttribute(KernelAttribute) &&
      !findCollapse(L).empty())
    Flags |= KFE_SHARE_ONLY_WHOLE;
  else if (!MayMerge && !(Flags & KFE_SHARE_DYNAMIC) && isChunked(*L.Init))
    Flags |= KFE_SHARE_TAKES_CHUNKS;
  WorkEach = guessWork(*L.Iterations, Code.get<LoopAnalysis>());
  return Error::success();
}

/// Reads it, as an integer of the counter's type.
Value *ShareBuilder::field(uint64_t kfe_share::*Member) {
  return Builder.CreateTrunc(
      loadSlot(Builder, Builder.getInt64Ty(), Share, slotOf(Member)),
      L.Init->getArgOperand(L.Init->arg_size() - 1)->getType());
}

/// Returns whether the thread is to run the copy.
Value *ShareBuilder::begin() {
  Type *Int64 = Builder.getInt64Ty();
  auto Slots = [&](uint64_t Number, const Twine &Name) {
    return new AllocaInst(ArrayType::get(Int64, Number), 0, Name,
                          Code.F->getEntryBlock().begin());
  };
  Value *Table = Slots(Inputs.size(), "inputs");
  for (auto [Index, Input] : enumerate(Inputs)) {
    Type *Bits = Builder.getIntNTy(
        Code.F->getDataLayout().getTypeSizeInBits(Input->getType()));
    Builder.CreateStore(
        Builder.CreateZExt(
            Builder.CreateBitOrPointerCast(Builder.CreateFreeze(Input), Bits),
            Int64),
        slotAddress(Builder, Table, Index));
  }

  Share = Slots(sizeof(kfe_share) / sizeof(uint64_t), "share");
  auto Set = [&](auto Member, Value *Contents) {
    Builder.CreateStore(Contents, slotAddress(Builder, Share, slotOf(Member)));
  };
  Value *Chunk = L.Init->getArgOperand(L.Init->arg_size() - 1);
  Set(&kfe_share::flags, Builder.getInt64(Flags));
  Set(&kfe_share::iterations,
      Builder.CreateZExt(countOf(*L.Init, Builder), Int64));
  Set(&kfe_share::work_each, Builder.getInt64(WorkEach));
  Set(&kfe_share::chunk,
      isChunked(*L.Init)
          ? Builder.CreateBinaryIntrinsic(Intrinsic::smax,
                                          Builder.CreateSExt(Chunk, Int64),
                                          Builder.getInt64(1))
          : Builder.getInt64(0));
  Set(&kfe_share::inputs, Table);
  Set(&kfe_share::input_count, Builder.getInt64(Inputs.size()));
  Constant *Descriptor = defineLoop(
      *Code.F->getParent(), {L.Annotation.Place, L.Annotation.KernelName,
                             "its threads would gain too little to meet for "
                             "one launch, or would each need a launch of their "
                             "own; KFE_OFFLOAD=prefer always offloads it"});
  return Builder.CreateIsNotNull(
      callRuntime(Builder, BeginName, Builder.getInt32Ty(),
                  {Share, Descriptor, Builder.getInt64(KFE_HOST_HANDED_OVER)}));
}

/// The launch stands for all the loop's `critical` sections.
void ShareBuilder::callLocks(StringRef Name) {
  for (auto [Lock, Call] : Locks) {
    Value *Ident = Call->getArgOperand(0);
    callRuntime(Builder, Name, Builder.getVoidTy(),
                {Ident, askThreadID(Builder, Ident), Lock});
  }
}

/// Fills \p Start and \p Finish, and puts the copy between them.
void ShareBuilder::copyConstruct(BasicBlock &Start, BasicBlock &Finish) {
  Builder.SetInsertPoint(L.endOfPrologue());
  Value *Lower = L.Next
                     ? L.Init->getArgOperand(3)
                     : readAt(*L.endOfPrologue(), *cast<AllocaInst>(L.Lower));
  for (Value *Variable : {L.IsLast, L.Lower, L.Upper, L.Stride}) {
    Instruction *Own = cast<Instruction>(Variable)->clone();
    Own->insertBefore(Code.F->getEntryBlock().begin());
    Clones[Variable] = Own;
  }

  Builder.SetInsertPoint(&Start);
  Value *First = Flags & KFE_SHARE_ONLY_WHOLE
                     ? Lower
                     : Builder.CreateAdd(Lower, field(&kfe_share::first));
  Count = field(&kfe_share::count);
  Value *Last = Builder.CreateSub(Builder.CreateAdd(First, Count),
                                  ConstantInt::get(Count->getType(), 1));
  Builder.CreateStore(First, Clones[L.Lower]);
  Builder.CreateStore(Last, Clones[L.Upper]);
  callLocks("__kmpc_critical");
  Threads =
      property(Builder.getContext(), ThreadsProperty, L.Annotation.KernelName);
  FunctionCallee Decline = Code.F->getParent()->getOrInsertFunction(
      DeclineName, Builder.getInt32Ty(), Builder.getPtrTy());
  addHostRun(Builder, *Threads, *cast<Function>(Decline.getCallee()), Share);

  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : Construct) {
    Blocks.push_back(CloneBasicBlock(Block, Clones, "", Code.F));
    Clones[Block] = Blocks.back();
    for (PHINode &Phi : Blocks.back()->phis())
      Phi.removeIncomingValueIf([&](unsigned Index) {
        return !Construct.contains(Phi.getIncomingBlock(Index));
      });
  }
  Clones[Exit] = &Finish;
  remapInstructionsInBlocks(Blocks, Clones);
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : make_early_inc_range(*Block))
      if (is_contained({Entry::Lock, Entry::Unlock}, entryOf(I)))
        I.eraseFromParent();
  if (L.Next) {
    cast<CallInst>(Clones[L.Init])->setArgOperand(3, First);
    cast<CallInst>(Clones[L.Init])->setArgOperand(4, Last);
  }

  auto *Preheader = cast<BasicBlock>(Clones[L.outermost().getLoopPreheader()]);
  for (auto [Phi, Slot] : Slots)
    if (auto *Clone = cast<PHINode>(Clones[Phi]);
        !isa<UndefValue>(Clone->getIncomingValueForBlock(Preheader)))
      Clone->setIncomingValueForBlock(
          Preheader, Builder.CreateLoad(Phi->getType(), Slot, Phi->getName()));
  Builder.CreateBr(Blocks.front());

  Builder.SetInsertPoint(&Finish);
  for (auto [Phi, Slot] : Slots)
    Builder.CreateStore(Clones[Phi], Slot);
  callLocks("__kmpc_end_critical");
}

/// Goes on after the loop, without telling libomp of its end.
void ShareBuilder::rejoin(BasicBlock &Done) {
  Builder.SetInsertPoint(&Done);
  Builder.CreateStore(Builder.CreateZExtOrTrunc(field(&kfe_share::has_last),
                                                Builder.getInt32Ty()),
                      L.IsLast);
  BasicBlock *FromLoop = Exit->getSinglePredecessor();
  for (PHINode &Phi : Exit->phis()) {
    Value *Result = Phi.getIncomingValue(0);
    if (AllocaInst *Slot = Slots.lookup(dyn_cast<PHINode>(Result)))
      Result = Builder.CreateLoad(Phi.getType(), Slot);
    Phi.addIncoming(Result, &Done);
  }
  Builder.CreateBr(Exit);

  for (BasicBlock *Block = Exit; Block; Block = Block->getSingleSuccessor()) {
    auto End = find_if(*Block, [](Instruction &I) {
      return !is_contained({Entry::None, Entry::ThreadID}, entryOf(I));
    });
    if (Block != Exit && !Block->getSinglePredecessor())
      return;
    if (End == Block->end())
      continue;
    if (entryOf(*End) != Entry::EndLoop)
      return;
    Builder.SetInsertPoint(Exit->begin());
    PHINode *HasBegun = Builder.CreatePHI(Builder.getInt1Ty(), 2);
    HasBegun->addIncoming(Builder.getTrue(), FromLoop);
    HasBegun->addIncoming(Builder.getFalse(), &Done);
    return End->moveBefore(
        SplitBlockAndInsertIfThen(HasBegun, End, false)->getIterator());
  }
}

void ShareBuilder::copy() {
  auto NewBlock = [&](const Twine &Name) {
    return BasicBlock::Create(Builder.getContext(), Name, Code.F);
  };
  BasicBlock *Next = NewBlock("share.next"), *Start = NewBlock("share.start"),
             *Finish = NewBlock("share.finish"), *End = NewBlock("share.end"),
             *Done = NewBlock("share.done"), *Original = L.Init->getParent();
  Instruction *Prologue = L.endOfPrologue();
  Builder.SetInsertPoint(Prologue);
  Builder.SetCurrentDebugLocation(L.Init->getDebugLoc());
  for (PHINode &Phi : L.outermost().getHeader()->phis()) {
    if (&Phi == L.Counter)
      continue;
    Slots[&Phi] = new AllocaInst(Phi.getType(), 0, Phi.getName(),
                                 Code.F->getEntryBlock().begin());
    Builder.CreateStore(
        Phi.getIncomingValueForBlock(L.outermost().getLoopPreheader()),
        Slots[&Phi]);
  }
  Value *Begins = begin();
  copyConstruct(*Start, *Finish);
  Builder.CreateBr(Next);
  eraseNestedAnnotations(*L.Iterations);

  auto Ask = [&](BasicBlock *In, StringRef Name, BasicBlock *Yes,
                 BasicBlock *No) {
    Builder.SetInsertPoint(In);
    Builder.CreateCondBr(Builder.CreateIsNotNull(callRuntime(
                             Builder, Name, Builder.getInt32Ty(), Share)),
                         Yes, No);
  };
  Ask(Next, "kfe_share_next", Start, End);
  Ask(End, "kfe_share_end", Done, Original);
  ReplaceInstWithInst(Prologue, BranchInst::Create(Next, Original, Begins));
  rejoin(*Done);
}

PendingLoop ShareBuilder::annotate() {
  WorksharingLoop &Copy = *find_if(Code.Loops, [&](WorksharingLoop &Each) {
    return Each.Init == Clones[L.Init];
  });
  Copy.Annotation = L.Annotation;
  Copy.MaySeeOrder = L.MaySeeOrder;
  PendingLoop Pending = beginAnnotation(Copy, Threads);
  if (!(Flags & KFE_SHARE_ONLY_WHOLE))
    Pending.Divisions.clear();
  if (HasTallies)
    Pending.Properties.push_back(
        property(Builder.getContext(), TalliesProperty));

  Builder.SetInsertPoint(Copy.Init);
  Value *Total = Count, *Stride = nullptr;
  if (Flags & KFE_SHARE_TAKES_CHUNKS) {
    Total = Builder.CreateMul(Count, field(&kfe_share::chunks));
    Stride = field(&kfe_share::stride);
  }
  Instruction *Index = countFromZero(Copy, Total, Pending);
  // libkfe's iterations are among the loop's own, which start at zero or above.
  const bool IsSigned = Pending.SignedStart;
  Index->setHasNoSignedWrap(IsSigned);
  if (IsSigned)
    Pending.SignedStart = Constant::getNullValue(Count->getType());
  if (Stride) {
    // As with `collapse`, the division becomes a level.
    Builder.SetInsertPoint(Index);
    Value *Chunk = Builder.CreateUDiv(Pending.Counter, Count);
    Index->setOperand(
        1,
        Builder.CreateAdd(Builder.CreateMul(Chunk, Stride, "", false, IsSigned),
                          Builder.CreateURem(Pending.Counter, Count), "", false,
                          IsSigned));
    Pending.Divisions = {Chunk};
  }

  if (Copy.Chunks)
    runOneChunk(Copy);
  if (Copy.Next) {
    Copy.Next->replaceAllUsesWith(Builder.getInt32(1));
    Copy.Next->eraseFromParent();
  }
  Copy.Init->eraseFromParent();
  Copy.Init = nullptr;
  return Pending;
}

void openmp::importShares(Function &F, FunctionAnalysisManager &FAM,
                          Reporter Report) {
  ThreadCode Code(&F, FAM);
  prepareInPlace(Code);
  SmallVector<std::pair<CallInst *, std::string>> Refused;
  for (CallInst *Init : Code.findLoops())
    if (!isDistribute(*Init))
      Refused.emplace_back(Init,
                           "KFE does not know its form; use a plain 'for' "
                           "with no early exit and no 'simd if'");
  Code.findGuards();
  const ThreadMemory Memory = findPrivateMemory(Code);

  std::list<ShareBuilder> Shares;
  for (WorksharingLoop &L : Code.Loops)
    if (Error Failure = Shares.emplace_back(Code, L).analyse(Memory)) {
      Refused.emplace_back(L.Init, toString(std::move(Failure)));
      Shares.pop_back();
    }
  for (ShareBuilder &Share : Shares)
    Share.copy();
  Code.findLoops();
  SmallVector<PendingLoop, 2> Loops;
  for (ShareBuilder &Share : Shares)
    Loops.push_back(Share.annotate());
  removeShields(F);
  removeUnreachableBlocks(F);
  for (auto &[Init, Why] : Refused)
    Report(*Init, Why);
  finishAnnotations(Code, Loops, [](IRBuilderBase &Builder) {
    return ask(Builder, "omp_get_num_threads");
  });
}

void openmp::withdrawShare(CallInst &Marker, Value &Descriptor) {
  if (Marker.getArgOperand(0)->getName() != DeclineName)
    return;
  for (User *U : Marker.getArgOperand(1)->users())
    if (calleeName(*U) == BeginName) {
      Type *Int64 = Type::getInt64Ty(U->getContext());
      U->setOperand(1, &Descriptor);
      U->setOperand(2, ConstantInt::get(Int64, KFE_HOST_REFUSED));
      U->replaceAllUsesWith(Constant::getNullValue(U->getType()));
    }
}
