#include "pass/import/openmp/Annotate.h"
#include "pass/analyse/loop/HostLoops.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/import/openmp/Nest.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

MDNode *openmp::property(LLVMContext &Context, StringRef Name, StringRef Text) {
  SmallVector<Metadata *, 2> Operands{MDString::get(Context, Name)};
  if (!Text.empty())
    Operands.push_back(MDString::get(Context, Text));
  return MDNode::get(Context, Operands);
}

PendingLoop openmp::beginAnnotation(WorksharingLoop &L, MDNode *Threads) {
  Function &F = *L.Counter->getFunction();
  const bool IsKernel = F.hasFnAttribute(KernelAttribute);
  PendingLoop Pending;
  Pending.Counter = L.Counter;
  Pending.IsNested = !Threads;
  Pending.Properties = {Threads ? Threads
                                : property(F.getContext(), ThreadsProperty)};
  if (!IsKernel)
    Pending.MaySeeOrder = L.MaySeeOrder || atomicsShowOrder(*L.Iterations);
  if (L.Init && !IsKernel) {
    Pending.Divisions = findCollapse(L);
    Pending.InChunks = keepsChunksInOrder(*L.Init);
  }
  if (DILocation *Location =
          L.Init ? L.Init->getDebugLoc() : L.Iterations->getStartLoc())
    Pending.Properties.push_back(Location);
  if (IsKernel && callsTo(F, Entry::Lock).empty())
    Pending.Properties.push_back(property(F.getContext(), ConcurrentProperty));
  // The clause calls keep their operands from being simplified away.
  writeAnnotation(*L.Iterations, L.Annotation);
  return Pending;
}

Instruction *openmp::countFromZero(const WorksharingLoop &L, Value *Count,
                                   PendingLoop &Pending) {
  IRBuilder<> Builder(L.Init);
  Builder.CreateStore(Count, L.Stride);
  Builder.CreateStore(Builder.getInt32(0), L.IsLast);
  if (L.Next) {
    Builder.CreateStore(L.Init->getArgOperand(3), L.Lower);
    Builder.CreateStore(L.Init->getArgOperand(4), L.Upper);
  }

  Level Flat{nullptr, exitTest(*L.Iterations), L.Iterations->getLoopPreheader(),
             L.Iterations->getLoopLatch()};
  Value *Start = L.Counter->getIncomingValueForBlock(Flat.Preheader);
  if (match(L.Counter->getIncomingValueForBlock(Flat.Latch),
            m_NSWAdd(m_Specific(L.Counter), m_Value())))
    Pending.SignedStart = Start;
  countUpTo(Flat, Count);
  Pending.Counter = Flat.Counter;
  Builder.SetInsertPoint(L.Iterations->getHeader()->getFirstInsertionPt());
  auto *Index = Builder.Insert(BinaryOperator::CreateAdd(Start, Flat.Counter));
  L.Counter->replaceAllUsesWith(Index);
  L.Counter->eraseFromParent();
  // This way `lastprivate` copies nothing after a run on libomp's threads.
  Builder.SetInsertPoint(Flat.Latch->getTerminator());
  Builder.CreateStore(Builder.getInt32(1), L.IsLast);
  return Index;
}

void openmp::runOneChunk(const WorksharingLoop &L) {
  BasicBlock *Exit = L.exit();
  demoteCarriedValues(*L.Chunks, *Exit, nullptr);
  Instruction *BackEdge = L.Chunks->getLoopLatch()->getTerminator();
  BackEdge->replaceSuccessorWith(L.Chunks->getHeader(), Exit);
  BackEdge->setMetadata(LLVMContext::MD_loop, nullptr);
}

static bool writesPrivateMemory(Instruction *I) {
  return I->mayWriteToMemory() && any_of(I->operands(), [](Value *Operand) {
           return isa<AllocaInst>(getUnderlyingObject(Operand));
         });
}

/// `simd` allows a loop's reductions to be reordered. Extraction has to prove
/// the rest. Each lane has its own variables.
static void annotateSimdLoops(Loop &Outer) {
  for (Loop *Inner : Outer.getLoopsInPreorder()) {
    if (Inner == &Outer ||
        !findOptionMDForLoop(Inner, "llvm.loop.parallel_accesses"))
      continue;
    if (none_of(instructionsIn(*Inner), writesPrivateMemory))
      writeAnnotation(*Inner, {});
  }
}

/// `atomic write` orders nothing else, and kernels have it only as an exchange.
static void exchangeAtomicWrites(Loop &L) {
  for (Instruction *I : instructionsIn(L)) {
    auto *Store = dyn_cast<StoreInst>(I);
    if (!Store || Store->getOrdering() != AtomicOrdering::Monotonic)
      continue;
    IRBuilder<>(Store).CreateAtomicRMW(
        AtomicRMWInst::Xchg, Store->getPointerOperand(),
        Store->getValueOperand(), Store->getAlign(), Store->getOrdering());
    Store->eraseFromParent();
  }
}

/// Whether an `if` can leave the value of \p Carried in a variable that is then
/// surely read. On threads that is the last iteration's value, and programs do
/// come to rely on it.
static bool isReadStale(PHINode &Carried, const LoopInfo &Loops) {
  SetVector<PHINode *> Holders;
  Holders.insert(&Carried);
  for (unsigned Next = 0; Next < Holders.size(); ++Next) {
    BasicBlock *Block = Holders[Next]->getParent();
    for (User *U : Holders[Next]->users())
      if (auto *Phi = dyn_cast<PHINode>(U))
        Holders.insert(Phi);
      else if (!Loops.isLoopHeader(Block) &&
               cast<Instruction>(U)->getParent() == Block &&
               Loops.getLoopFor(Carried.getParent())->contains(Block))
        return true;
  }
  return false;
}

/// A private scalar starts undefined. No iteration can count on what another
/// has left in it, unless one thread runs both: \p InChunks, or as a team of
/// one. A `lastprivate` is wanted after the loop as well. Returns whether it
/// has dropped a value that may be read.
static bool settlePrivateScalars(Loop &L, const LoopInfo &Loops,
                                 bool InChunks) {
  bool HasDropped = false;
  BasicBlock *Preheader = L.getLoopPreheader();
  for (PHINode &Phi : make_early_inc_range(L.getHeader()->phis())) {
    if (!isa<UndefValue>(Phi.getIncomingValueForBlock(Preheader)))
      continue;
    Constant *Zero = Constant::getNullValue(Phi.getType());
    Phi.setIncomingValueForBlock(Preheader, Zero);
    if (!InChunks && !isReadStale(Phi, Loops) &&
        all_of(Phi.users(),
               [&](User *U) { return L.contains(cast<Instruction>(U)); })) {
      HasDropped |= !Chain(Phi, Phi, L).isOnlyReplaced();
      Phi.replaceAllUsesWith(Zero);
      Phi.eraseFromParent();
    }
  }
  return HasDropped;
}

static void setLoopID(Loop &L, ArrayRef<Metadata *> Properties) {
  SmallVector<Metadata *> Operands{nullptr};
  append_range(Operands, Properties);
  MDNode *ID = MDNode::getDistinct(L.getHeader()->getContext(), Operands);
  ID->replaceOperandWith(0, ID);
  L.setLoopID(ID);
}

/// Splits the annotated loop into its levels, and annotates each.
static void buildNest(ThreadCode &Code, const PendingLoop &Pending,
                      function_ref<Value *(IRBuilderBase &)> TeamSize) {
  auto *Counter = cast<PHINode>(Pending.Counter);
  Loop *Flat = Code.get<LoopAnalysis>().getLoopFor(Counter->getParent());
  // The new counter then equals the old, so indices need no sign extension.
  if (Pending.SignedStart && match(&*Pending.SignedStart, m_Zero()))
    cast<Instruction>(Counter->getIncomingValueForBlock(Flat->getLoopLatch()))
        ->setHasNoSignedWrap();
  LoopAnnotation Annotation = readAnnotation(*Flat);
  eraseAnnotation(*Flat);
  // A kernel's independence is trusted, which that of `simd` cannot be.
  if (!Code.F->hasFnAttribute(KernelAttribute))
    annotateSimdLoops(*Flat);
  exchangeAtomicWrites(*Flat);
  if (Pending.IsNested && Pending.MaySeeOrder)
    return;
  SmallVector<Level, 3> Levels = uncollapse(
      {Counter, exitTest(*Flat), Flat->getLoopPreheader(),
       Flat->getLoopLatch()},
      *Flat, Pending.IsNested ? ArrayRef<WeakTrackingVH>() : Pending.Divisions,
      Annotation.Condition);

  // A combiner needs its variable in memory.
  SmallVector<Instruction *> Pins;
  for (const CombinerClause &Clause : Annotation.Combiners)
    Pins.push_back(new FreezeInst(Clause.Memory.Begin, "",
                                  Levels.front().Latch->getFirstInsertionPt()));
  Code.run(PromotePass());
  for (Instruction *Pin : Pins)
    Pin->eraseFromParent();
  for (const Level &Each : Levels) {
    auto &Loops = Code.get<LoopAnalysis>();
    Loop &L = *Loops.getLoopFor(Each.Latch);
    SmallVector<Metadata *, 3> Properties(Pending.Properties);
    if (&Each != &Levels.front()) {
      erase_if(Properties, [](Metadata *P) { return !isa<DILocation>(P); });
    } else if (!Pending.IsNested &&
               (settlePrivateScalars(L, Loops, Pending.InChunks) ||
                Pending.MaySeeOrder) &&
               !Code.F->hasFnAttribute(KernelAttribute)) {
      IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
      Annotation.InOrder =
          Pending.InChunks
              ? Builder.getTrue()
              : Builder.CreateICmpSLE(TeamSize(Builder), Builder.getInt32(1));
    }
    setLoopID(L, Properties);
    writeAnnotation(L, Annotation);
    Annotation.Reductions.clear();
    Annotation.Combiners.clear();
    Annotation.Condition = Annotation.InOrder = nullptr;
  }
}

void openmp::finishAnnotations(
    ThreadCode &Code, ArrayRef<PendingLoop> Loops,
    function_ref<Value *(IRBuilderBase &)> TeamSize) {
  Code.run(PromotePass(), EarlyCSEPass());
  for (const PendingLoop &Pending : Loops)
    if (Pending.Counter)
      buildNest(Code, Pending, TeamSize);
}

void openmp::eraseNestedAnnotations(Loop &Outer) {
  for (Loop *Inner : Outer)
    if (findOptionMDForLoop(Inner, ThreadsProperty))
      for (Loop *Each : Inner->getLoopsInPreorder())
        eraseAnnotation(*Each);
    else
      eraseNestedAnnotations(*Inner);
}
