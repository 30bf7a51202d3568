// Replaces the calls to libomp by what they do in a team of one thread, which
// gets all of a loop's iterations as a single chunk.

#include "pass/analyse/reductions/Chain.h"
#include "pass/import/openmp/Nest.h"
#include "pass/import/openmp/Region.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

/// Frees the reduction variables that \p Reduce's list points to.
static void forgetList(CallInst &Reduce) {
  Value *List = getUnderlyingObject(Reduce.getArgOperand(ReductionListOperand));
  for (Instruction &I :
       make_early_inc_range(instructions(*Reduce.getFunction())))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) == List)
      Store->eraseFromParent();
}

static void eraseLibraryCalls(Function &F) {
  for (CallInst *Reduce : callsTo(F, Entry::Reduce))
    forgetList(*Reduce);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Entry Kind = entryOf(I);
    if (is_contained({Entry::None, Entry::Fork, Entry::Push, Entry::ThreadID,
                      Entry::Other},
                     Kind))
      continue;
    if (!I.getType()->isVoidTy())
      I.replaceAllUsesWith(ConstantInt::get(I.getType(), 1));
    I.eraseFromParent();
  }
  eraseUnusedThreadIDs(F);
  removeUnreachableBlocks(F);
}

void openmp::runAsOneTeam(Region &R) {
  for (CallInst *Init : callsTo(*R.F, Entry::StaticInit)) {
    IRBuilder<> Builder(Init);
    Builder.CreateStore(Builder.getInt32(1), Init->getArgOperand(3));
    Builder.CreateStore(countOf(*Init, Builder), Init->getArgOperand(6));
  }
  // Only the initial thread is left, and the Push calls need its real ID.
  for (CallInst *Push : callsTo(*R.F, Entry::Push)) {
    IRBuilder<> Builder(Push);
    Push->setArgOperand(1, askThreadID(Builder, Push->getArgOperand(0)));
  }
  removeShields(*R.F);
  eraseLibraryCalls(*R.F);
  runPasses(*R.F, R.FAM, SROAPass(SROAOptions::PreserveCFG), EarlyCSEPass());
}

/// The size that the team would have had.
static Value *teamSize(Region &R, IRBuilderBase &Builder) {
  auto Ask = [&](StringRef Name) {
    return callRuntime(Builder, Name, Builder.getInt32Ty(), {});
  };
  Value *Size = Ask("omp_get_max_threads");
  for (auto [Push, Pushed] : zip(reverse(R.Pushes), reverse(R.F->args())))
    if (Push->getCalledOperand()->getName().ends_with("num_threads"))
      Size = &Pushed;
  Size = Builder.CreateBinaryIntrinsic(Intrinsic::smin, Size,
                                       Ask("omp_get_thread_limit"));
  Value *Level = Ask("omp_get_active_level");
  Value *MayFork =
      Builder.CreateICmpSLT(Level, Ask("omp_get_max_active_levels"));
  return Builder.CreateSelect(MayFork, Size, Builder.getInt32(1));
}

static void answerTeamSize(Region &R) {
  for (CallInst *Question : callsTo(*R.F, Entry::TeamSize)) {
    IRBuilder<> Builder(Question);
    Question->replaceAllUsesWith(teamSize(R, Builder));
    Question->eraseFromParent();
  }
}

/// Makes the loop over chunks end after the first.
static void runOneChunk(const WorksharingLoop &L) {
  SmallVector<Loop::Edge> Exits;
  L.Chunks->getExitEdges(Exits);
  BasicBlock *Exit = find_if(Exits, [&](const Loop::Edge &Edge) {
                       return !L.Iterations->contains(Edge.first);
                     })->second;
  demoteCarriedValues(*L.Chunks, *Exit, nullptr);
  Instruction *BackEdge = L.Chunks->getLoopLatch()->getTerminator();
  BackEdge->replaceSuccessorWith(L.Chunks->getHeader(), Exit);
  BackEdge->setMetadata(LLVMContext::MD_loop, nullptr);
}

/// The first value of \p L's counter, or null if the counter may overflow.
static Value *signedStart(const WorksharingLoop &L) {
  PHINode &Counter = *L.Counter;
  Value *Next = Counter.getIncomingValueForBlock(L.Iterations->getLoopLatch());
  if (!match(Next, m_NSWAdd(m_Specific(&Counter), m_One())))
    return nullptr;
  return Counter.getIncomingValueForBlock(L.Iterations->getLoopPreheader());
}

/// Has \p L count from 0 up to the number of iterations.
static Level recount(const WorksharingLoop &L) {
  IRBuilder<> Builder(L.Init);
  Value *Count = countOf(*L.Init, Builder);
  Builder.CreateStore(Count, L.Stride);
  Builder.CreateStore(Builder.getInt32(0), L.IsLast);
  if (L.Next) {
    Builder.CreateStore(L.Init->getArgOperand(3), L.Lower);
    Builder.CreateStore(L.Init->getArgOperand(4), L.Upper);
  }

  Level Flat{nullptr, exitTest(*L.Iterations), L.Iterations->getLoopPreheader(),
             L.Iterations->getLoopLatch()};
  countUpTo(Flat, Count);
  BasicBlock *Header = L.Iterations->getHeader();
  Builder.SetInsertPoint(Header->getFirstInsertionPt());
  L.Counter->replaceAllUsesWith(Builder.CreateAdd(
      L.Counter->getIncomingValueForBlock(Flat.Preheader), Flat.Counter));
  L.Counter->eraseFromParent();
  // This way `lastprivate` copies nothing after a run on libomp's threads.
  Builder.SetInsertPoint(Flat.Latch->getTerminator());
  Builder.CreateStore(Builder.getInt32(1), L.IsLast);
  return Flat;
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

namespace {

/// A loop while its function is being simplified, which may delete it.
struct PendingLoop {
  WeakVH Counter;
  WeakTrackingVH SignedStart;
  bool InChunks = false, MaySeeOrder = false;
  SmallVector<WeakTrackingVH> Divisions;
  /// The operands of the outermost loop's ID.
  SmallVector<Metadata *, 3> Properties;
};

} // namespace

static void setLoopID(Loop &L, ArrayRef<Metadata *> Properties) {
  SmallVector<Metadata *> Operands{nullptr};
  append_range(Operands, Properties);
  MDNode *ID = MDNode::getDistinct(L.getHeader()->getContext(), Operands);
  ID->replaceOperandWith(0, ID);
  L.setLoopID(ID);
}

/// Splits the annotated loop into its levels, and annotates each.
static void buildNest(Region &R, const PendingLoop &Pending) {
  auto *Counter = cast<PHINode>(Pending.Counter);
  Loop *Flat = R.get<LoopAnalysis>().getLoopFor(Counter->getParent());
  // The new counter then equals the old, so indices need no sign extension.
  if (Pending.SignedStart && match(&*Pending.SignedStart, m_Zero()))
    cast<Instruction>(Counter->getIncomingValueForBlock(Flat->getLoopLatch()))
        ->setHasNoSignedWrap();
  LoopAnnotation Annotation = readAnnotation(*Flat);
  eraseAnnotation(*Flat);
  annotateSimdLoops(*Flat);
  exchangeAtomicWrites(*Flat);
  SmallVector<Level, 3> Levels =
      uncollapse({Counter, exitTest(*Flat), Flat->getLoopPreheader(),
                  Flat->getLoopLatch()},
                 *Flat, Pending.Divisions, Annotation.Condition);

  runPasses(*R.F, R.FAM, PromotePass());
  ArrayRef<Metadata *> Properties = Pending.Properties;
  for (const Level &Each : Levels) {
    Loop &L = *R.get<LoopAnalysis>().getLoopFor(Each.Latch);
    if (&Each == &Levels.front() &&
        (settlePrivateScalars(L, R.get<LoopAnalysis>(), Pending.InChunks) ||
         Pending.MaySeeOrder)) {
      IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
      Annotation.InOrder = Pending.InChunks
                               ? Builder.getTrue()
                               : Builder.CreateICmpSLE(teamSize(R, Builder),
                                                       Builder.getInt32(1));
    }
    setLoopID(L, Properties);
    writeAnnotation(L, Annotation);
    Properties = Properties.drop_front(&Each == &Levels.front());
    Annotation.Reductions.clear();
    Annotation.Condition = Annotation.InOrder = nullptr;
  }
}

void openmp::annotateLoops(Region &R, ArrayRef<MDNode *> Properties) {
  SmallVector<PendingLoop, 2> Loops;
  for (auto [L, Property] : zip(R.Loops, Properties)) {
    PendingLoop &Pending = Loops.emplace_back();
    Pending.Divisions = findCollapse(L);
    Pending.SignedStart = signedStart(L);
    Pending.Counter = recount(L).Counter;
    Pending.InChunks = keepsChunksInOrder(*L.Init);
    Pending.MaySeeOrder = L.MaySeeOrder || atomicsShowOrder(*L.Iterations);
    Pending.Properties = {Property};
    if (DILocation *Location = L.Init->getDebugLoc())
      Pending.Properties.push_back(Location);
    // The clause calls keep their operands from being simplified away.
    writeAnnotation(*L.Iterations, L.Annotation);
  }
  removeShields(*R.F);
  for (WorksharingLoop &L : R.Loops)
    if (L.Chunks)
      runOneChunk(L);
  answerTeamSize(R);
  eraseLibraryCalls(*R.F);
  runPasses(*R.F, R.FAM, PromotePass(), EarlyCSEPass());
  for (const PendingLoop &Pending : Loops)
    if (Pending.Counter)
      buildNest(R, Pending);
}
