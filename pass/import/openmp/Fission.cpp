// The code from one barrier to the next is a phase. Each phase is copied into a
// loop over the threads, and the last of them says which phase is next. What a
// thread needs in a later phase is computed again if that is cheap. Otherwise
// it is kept: once if all threads have the same, and else in an array.
//
// More barriers go right after each branch that leads to different barriers.
// That leaves the loops around barriers with counters that analysis can follow.

#include "pass/analyse/loop/HostLoops.h"
#include "pass/import/openmp/Annotate.h"
#include "pass/import/openmp/Teams.h"
#include "pass/support/Heap.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

static bool isThreadNumber(const Value &V) {
  return routineOf(V) == "omp_get_thread_num";
}

namespace {

/// Tells LLVM's uniformity analysis what differs between threads.
class ThreadSources : public TargetTransformInfoImplCRTPBase<ThreadSources> {
public:
  explicit ThreadSources(const DataLayout &Layout)
      : TargetTransformInfoImplCRTPBase(Layout) {}

  bool hasBranchDivergence(const Function *) const override { return true; }

  InstructionUniformity
  getInstructionUniformity(const Value *V) const override {
    const auto *I = dyn_cast<Instruction>(V);
    bool Differs =
        I && (isThreadNumber(*I) || isa<AllocaInst>(I) || I->isAtomic() ||
              I->isVolatile() ||
              (isa<CallBase>(I) && I->mayReadOrWriteMemory() &&
               entryOf(*I) == Entry::None && !I->getParent()->isEntryBlock()));
    return Differs ? InstructionUniformity::NeverUniform
                   : InstructionUniformity::Default;
  }
};

class Fission {
public:
  Fission(Region &Team, Instruction &Size)
      : Team(Team), F(*Team.F), Size(Size), Builder(F.getContext()) {}
  void run();

private:
  void makePrologue();
  void findPhases();
  BlockSet blocksOf(BasicBlock &Phase) const;
  SmallVector<BasicBlock *> findSteering() const;
  void findUniformValues(ArrayRef<BasicBlock *> Steering);
  bool crossesBarrier(const Use &U) const;
  Value *arrayOf(Value *Bytes, Align Alignment, const Twine &Name);
  Value *ownPart(Value *Array, Value *Bytes);
  void keep(Instruction &I, SmallVectorImpl<Instruction *> &Pending);
  void keepLiveValues();
  void expandVariables();
  void emitPhase(unsigned Number);

  Region &Team;
  Function &F;
  Instruction &Size;
  IRBuilder<> Builder;

  /// Runs once for the team.
  BasicBlock *Prologue = nullptr;
  /// Stands for the counter of each loop over threads.
  Instruction *Thread = nullptr;
  /// The first block of each phase, and where the team starts it. The last of
  /// those is the return.
  BlockSet Phases;
  SmallVector<BasicBlock *> Starts;
  SmallVector<AllocaInst *> Variables, UniformSlots;
  SmallPtrSet<Value *, 16> Uniform;
  /// If threads may part ways before a barrier: the phase that each is in, and
  /// the first of those.
  Value *States = nullptr, *Earliest = nullptr;
};

} // namespace

void Fission::makePrologue() {
  Prologue = &F.getEntryBlock();
  BasicBlock *First = SplitBlock(Prologue, Prologue->begin());
  Instruction *End = Prologue->getTerminator();
  Size.moveBefore(End->getIterator());
  Builder.SetInsertPoint(End);
  Thread = cast<Instruction>(ask(Builder, "omp_get_thread_num"));
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : make_early_inc_range(*Block)) {
      auto *Variable = dyn_cast<AllocaInst>(&I);
      if (Block == Prologue)
        continue;
      if (isThreadNumber(I)) {
        I.replaceAllUsesWith(Thread);
        I.eraseFromParent();
      } else if (entryOf(I) == Entry::Query) {
        I.moveBefore(End->getIterator());
      } else if (Variable && Block == First &&
                 isa<Constant>(Variable->getArraySize())) {
        I.moveBefore(Prologue->begin());
        Variables.push_back(Variable);
      }
    }
  Phases.insert(First);
}

/// Each barrier gives way to an empty block with one predecessor.
void Fission::findPhases() {
  for (CallInst *Barrier : callsTo(F, Entry::Barrier)) {
    Phases.insert(SplitBlock(Barrier->getParent(), Barrier));
    Barrier->eraseFromParent();
  }
}

BlockSet Fission::blocksOf(BasicBlock &Phase) const {
  return blocksFrom(Phase,
                    [&](BasicBlock *Block) { return !Phases.contains(Block); });
}

/// The blocks whose branches decide which barrier comes next.
SmallVector<BasicBlock *> Fission::findSteering() const {
  auto Ahead = [&](BasicBlock *Start) {
    SmallPtrSet<BasicBlock *, 4> Stops;
    if (Phases.contains(Start))
      return SmallPtrSet<BasicBlock *, 4>{Start};
    for (BasicBlock *Block : blocksOf(*Start)) {
      if (isa<ReturnInst>(Block->getTerminator()))
        Stops.insert(Prologue);
      for (BasicBlock *Next : successors(Block))
        if (Phases.contains(Next))
          Stops.insert(Next);
    }
    return Stops;
  };
  SmallVector<BasicBlock *> Steering;
  for (BasicBlock &Block : F) {
    SmallVector<SmallPtrSet<BasicBlock *, 4>, 2> Choices;
    if (isa<BranchInst, SwitchInst>(Block.getTerminator()) &&
        !Block.getUniqueSuccessor())
      for (BasicBlock *Next : successors(&Block))
        if (auto Stops = Ahead(Next); !Stops.empty())
          Choices.push_back(std::move(Stops));
    if (!all_equal(Choices))
      Steering.push_back(&Block);
  }
  return Steering;
}

void Fission::findUniformValues(ArrayRef<BasicBlock *> Steering) {
  Team.run(LCSSAPass());
  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] {
    return TargetIRAnalysis([](const Function &Each) {
      return TargetTransformInfo(
          std::make_unique<ThreadSources>(Each.getDataLayout()));
    });
  });
  PassBuilder().registerFunctionAnalyses(Analyses);
  UniformityInfo &Uniformity = Analyses.getResult<UniformityInfoAnalysis>(F);
  if (any_of(Steering, [&](BasicBlock *Block) {
        return Uniformity.hasDivergentTerminator(*Block);
      })) {
    Builder.SetInsertPoint(Prologue->getTerminator());
    States = arrayOf(Builder.getInt64(4), Align(4), "phase");
    Earliest =
        new AllocaInst(Builder.getInt32Ty(), 0, "phase", Prologue->begin());
    return;
  }
  for (Instruction &I : instructions(F))
    if (!I.getType()->isVoidTy() &&
        Uniformity.isUniform(static_cast<const Value *>(&I)))
      Uniform.insert(&I);
  for (BasicBlock *Block : Steering)
    for (BasicBlock *Next : BlockSet(from_range, successors(Block)))
      if (!Phases.contains(Next) && isa<BranchInst>(Block->getTerminator())) {
        BasicBlock *Edge = SplitBlockPredecessors(Next, Block, ".steered");
        Phases.insert(SplitBlock(Edge, Edge->getTerminator()));
      }
}

bool Fission::crossesBarrier(const Use &U) const {
  BasicBlock *Home = cast<Instruction>(U)->getParent();
  auto *Reader = cast<Instruction>(U.getUser());
  BlockSet Live;
  Live.insert(isa<PHINode>(Reader) ? cast<PHINode>(Reader)->getIncomingBlock(U)
                                   : Reader->getParent());
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    if (Live[Next] == Home)
      continue;
    if (Phases.contains(Live[Next]))
      return true;
    Live.insert_range(predecessors(Live[Next]));
  }
  return false;
}

/// Memory with \p Bytes for each thread.
Value *Fission::arrayOf(Value *Bytes, Align Alignment, const Twine &Name) {
  IRBuilder<> Once(Prologue->getTerminator());
  AllocaInst *Array = Once.CreateAlloca(
      Once.getInt8Ty(),
      Once.CreateNUWMul(Once.CreateZExt(&Size, Once.getInt64Ty()), Bytes),
      Name);
  Array->setAlignment(Alignment);
  return Array;
}

Value *Fission::ownPart(Value *Array, Value *Bytes) {
  return Builder.CreateInBoundsGEP(
      ArrayType::get(Builder.getInt8Ty(),
                     cast<ConstantInt>(Bytes)->getZExtValue()),
      Array, Builder.CreateSExt(Thread, Builder.getInt64Ty()));
}

static bool isCheapToRedo(const Instruction &I) {
  return isa<BinaryOperator, CastInst, GetElementPtrInst, CmpInst, SelectInst>(
             I) &&
         !I.getType()->isFloatingPointTy() &&
         none_of(I.operand_values(), [](const Value *Operand) {
           return Operand->getType()->isFloatingPointTy();
         });
}

/// Takes \p I across barriers. That may need other values there, which go to
/// \p Pending.
void Fission::keep(Instruction &I, SmallVectorImpl<Instruction *> &Pending) {
  SmallVector<Use *> Late;
  for (Use &U : I.uses())
    if (crossesBarrier(U))
      Late.push_back(&U);
  if (Late.empty())
    return;
  auto Replace = [&](function_ref<Value *()> Again) {
    DenseMap<Instruction *, Value *> Made;
    for (Use *U : Late) {
      auto *Point = cast<Instruction>(U->getUser());
      if (auto *Phi = dyn_cast<PHINode>(Point))
        Point = Phi->getIncomingBlock(*U)->getTerminator();
      Builder.SetInsertPoint(Point);
      Value *&Known = Made[Point];
      U->set(Known = Known ? Known : Again());
    }
  };
  auto Need = [&](Value *Operand) {
    if (auto *Source = dyn_cast<Instruction>(Operand))
      Pending.push_back(Source);
  };

  // Copies multiply along a chain of shared operands.
  constexpr size_t MaxGrowth = 20000;
  if (isCheapToRedo(I) && F.getInstructionCount() < MaxGrowth) {
    Replace([&] { return Builder.Insert(I.clone(), I.getName()); });
    for_each(I.operand_values(), Need);
    return;
  }

  // Analysis can follow an offset through memory, but not a pointer.
  Builder.SetInsertPoint(*I.getInsertionPointAfterDef());
  SmallVector<const Value *, 2> Objects;
  if (I.getType()->isPointerTy())
    Objects = objectsOf(&I);
  auto *Base = Objects.size() == 1 && Objects[0] != &I && !Uniform.contains(&I)
                   ? const_cast<Value *>(Objects[0])
                   : nullptr;
  Value *Kept =
      Base ? Builder.CreatePtrDiff(Builder.getInt8Ty(), &I, Base) : &I;
  Type *T = Kept->getType();
  Value *Bytes = Builder.getInt64(F.getDataLayout().getTypeAllocSize(T));
  Value *Memory =
      Uniform.contains(&I)
          ? UniformSlots.emplace_back(
                new AllocaInst(T, 0, I.getName(), Prologue->begin()))
          : arrayOf(Bytes, F.getDataLayout().getABITypeAlign(T), I.getName());
  auto Address = [&] {
    return Uniform.contains(&I) ? Memory : ownPart(Memory, Bytes);
  };
  Builder.CreateStore(Kept, Address());
  Replace([&]() -> Value * {
    Value *Again = Builder.CreateLoad(T, Address(), I.getName());
    return Base ? Builder.CreatePtrAdd(Base, Again) : Again;
  });
  if (Base)
    Need(Base);
}

void Fission::keepLiveValues() {
  // With uses before definitions, a chain is copied from its end.
  SmallVector<Instruction *> Pending;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    append_range(Pending, make_pointer_range(*Block));
  while (!Pending.empty())
    if (Instruction *I = Pending.pop_back_val(); I->getParent() != Prologue)
      keep(*I, Pending);
}

/// Gives each thread its own part of an array in place of each variable.
void Fission::expandVariables() {
  for (AllocaInst *Variable : Variables) {
    Builder.SetInsertPoint(&*Phases.front()->getFirstInsertionPt());
    Value *Bytes = Builder.getInt64(alignTo(
        *Variable->getAllocationSize(F.getDataLayout()), Variable->getAlign()));
    Variable->replaceAllUsesWith(ownPart(
        arrayOf(Bytes, Variable->getAlign(), Variable->getName()), Bytes));
    Variable->eraseFromParent();
  }
}

void Fission::emitPhase(unsigned Number) {
  LLVMContext &Context = F.getContext();
  auto NewBlock = [&] { return BasicBlock::Create(Context, "", &F); };
  BasicBlock *Header = NewBlock(), *Latch = NewBlock(), *After = NewBlock();
  const BlockSet Blocks = blocksOf(*Phases[Number]);
  Value *Returns = Builder.getInt32(Phases.size());

  Builder.SetInsertPoint(Starts[Number]);
  SmallVector<Value *> Before;
  for (AllocaInst *Slot : UniformSlots)
    Before.push_back(Builder.CreateLoad(Slot->getAllocatedType(), Slot));
  if (States)
    Builder.CreateStore(Returns, Earliest);
  Builder.CreateBr(Header);
  Builder.SetInsertPoint(Header);
  PHINode *Counter = Builder.CreatePHI(Builder.getInt32Ty(), 2, "thread");
  // Each thread starts from what all had, and not from the last one's results.
  for (auto [Slot, Old] : zip(UniformSlots, Before))
    Builder.CreateStore(Old, Slot);
  Builder.SetInsertPoint(Latch);
  PHINode *Next = Builder.CreatePHI(Builder.getInt32Ty(), 2, "phase");

  ValueToValueMapTy Map;
  Map[Thread] = Counter;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : Blocks) {
    Copies.push_back(CloneBasicBlock(Block, Map, "", &F));
    for (PHINode &Phi : Copies.back()->phis())
      Phi.removeIncomingValueIf([&](unsigned Index) {
        return !Blocks.contains(Phi.getIncomingBlock(Index));
      });
  }
  SetVector<unsigned> Successors;
  bool Combines = false;
  for (auto [Block, Copy] : zip(Blocks, Copies)) {
    Map[Block] = Copy;
    Combines |= any_of(*Copy, [](Instruction &I) {
      return entryOf(I) == Entry::Reduce || entryOf(I) == Entry::Lock;
    });
    // A barrier's block, and so the next phase, follows an unconditional
    // branch.
    BasicBlock *Stop = Block->getSingleSuccessor();
    if (!isa<ReturnInst>(Copy->getTerminator()) && !Phases.contains(Stop))
      continue;
    unsigned Following = find(Phases, Stop) - Phases.begin();
    Successors.insert(Following);
    Next->addIncoming(Builder.getInt32(Following), Copy);
    ReplaceInstWithInst(Copy->getTerminator(), BranchInst::Create(Latch));
  }
  remapInstructionsInBlocks(Copies, Map);

  auto StateOf = [&] {
    return Builder.CreateGEP(Builder.getInt32Ty(), States, Counter);
  };
  if (States) {
    Builder.CreateStore(Next, StateOf());
    Builder.CreateAtomicRMW(AtomicRMWInst::UMin, Earliest, Next, {},
                            AtomicOrdering::Monotonic);
  }
  Value *Step = Builder.CreateAdd(Counter, Builder.getInt32(1), "", true, true);
  Counter->addIncoming(Builder.getInt32(0), Starts[Number]);
  Counter->addIncoming(Step, Latch);
  // One that tests first can be a level of the nest. After one that tests last,
  // the values of the last thread are plain to see.
  const bool TestsFirst = Phases.size() == 1;
  Instruction *Backedge =
      TestsFirst ? Builder.CreateBr(Header)
                 : Builder.CreateCondBr(Builder.CreateICmpSLT(Step, &Size),
                                        Header, After);
  SmallVector<MDNode *, 2> Properties{property(Context, ThreadsProperty)};
  if (!Combines)
    Properties.push_back(property(Context, ConcurrentProperty));
  Backedge->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(Context, nullptr, {}, Properties));

  Builder.SetInsertPoint(Header);
  if (TestsFirst) {
    Builder.CreateCondBr(Builder.CreateICmpSLT(Counter, &Size), Copies.front(),
                         After);
  } else if (States && Number != 0) {
    // A thread that is elsewhere has left the region, or is in error.
    Value *State = Builder.CreateLoad(Builder.getInt32Ty(), StateOf());
    Builder.CreateCondBr(Builder.CreateICmpEQ(State, Builder.getInt32(Number)),
                         Copies.front(), Latch);
    Next->addIncoming(Returns, Header);
    Successors.insert(Phases.size());
  } else {
    Builder.CreateBr(Copies.front());
  }

  Builder.SetInsertPoint(After);
  if (Successors.size() <= 1) {
    Builder.CreateBr(Successors.empty() ? Starts.back()
                                        : Starts[Successors[0]]);
    return;
  }
  Value *Chosen = Next;
  if (States)
    Chosen = Builder.CreateLoad(Builder.getInt32Ty(), Earliest);
  SwitchInst *Choice = Builder.CreateSwitch(Chosen, Starts[Successors.back()]);
  for (unsigned Following : drop_end(Successors))
    Choice->addCase(Builder.getInt32(Following), Starts[Following]);
}

void Fission::run() {
  makePrologue();
  findPhases();
  if (Phases.size() > 1) {
    findUniformValues(findSteering());
    expandVariables();
    keepLiveValues();
  }
  for (size_t Number = 0; Number <= Phases.size(); ++Number)
    Starts.push_back(BasicBlock::Create(F.getContext(), "phase", &F));
  ReturnInst::Create(F.getContext(), Starts.back());
  Builder.SetCurrentDebugLocation({});
  for (unsigned Number : seq<unsigned>(Phases.size()))
    emitPhase(Number);
  Prologue->getTerminator()->setSuccessor(0, Starts.front());
  eraseLibraryCalls(F);
  Thread->eraseFromParent();
  Team.run(SROAPass(SROAOptions::PreserveCFG));
}

void openmp::runThreadsInTurn(Region &Team, Instruction &Size) {
  Fission(Team, Size).run();
}
