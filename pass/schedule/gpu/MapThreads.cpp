// The import runs a team's threads in loops, one from each barrier to the next.
// This makes the threads a work-group's items again, and the team's variables
// its local memory. What cannot be shared is left to the first work-item.

#include "pass/analyse/dependence/Dependence.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/gpu/GroupWork.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// The import gives no team more threads.
constexpr unsigned MaxThreads = 1024;
/// A thread's own array stays in private memory, which drivers limit.
constexpr uint64_t MaxThreadBytes = 16 << 10;

using ValueSet = SmallSetVector<Value *, 16>;

/// \p Sources, and all that is computed from them, in \p Within if that is
/// given.
static ValueSet withUsers(ValueSet Sources, const Loop *Within = nullptr) {
  for (size_t Next = 0; Next < Sources.size(); ++Next)
    for (User *U : Sources[Next]->users())
      if (!Within || Within->contains(cast<Instruction>(U)))
        Sources.insert(U);
  return Sources;
}

namespace {

class ThreadMapper {
public:
  ThreadMapper(Body &Subject, Optimiser &Passes)
      : Subject(Subject), F(*Subject.F), Passes(Passes) {}
  bool run();

private:
  LoopInfo &loops() { return Passes.get<LoopAnalysis>(F); }
  ScalarEvolution &evolution() {
    return Passes.get<ScalarEvolutionAnalysis>(F);
  }
  Loop &loopAt(BasicBlock *Header) { return *loops().getLoopFor(Header); }
  std::optional<InnerLoop> analyse(Loop &L);
  bool passThroughMemory(Loop &L);
  Loop *sharedLoopAround(const Instruction &I);
  void placeVariable(AllocaInst &Variable);
  void findSize(const SCEV *Count);

  Body &Subject;
  Function &F;
  Optimiser &Passes;
  /// The headers of the loops that the group shares.
  SmallSetVector<BasicBlock *, 8> Shared;
};

} // namespace

/// What a loop carries without reducing it is a variable of the team. As the
/// threads do not race, those that change it all give it one value. Any other
/// value that leaves the loop is the last thread's.
bool ThreadMapper::passThroughMemory(Loop &L) {
  std::optional<InnerLoop> Inner = countInnerLoop(L, evolution());
  if (!Inner)
    return false;
  const ValueSet Reduced =
      withUsers({from_range, parametersIn(Role::State, F)});
  DenseMap<Value *, PHINode *> CarriedBy;
  SmallVector<PHINode *> Carried;
  for (PHINode &Phi : L.getHeader()->phis())
    if (!is_contained(Inner->Counters, &Phi) && !Reduced.contains(&Phi))
      CarriedBy[Inner->nextOf(&Phi)] = Carried.emplace_back(&Phi);
  const ValueSet Dependent = withUsers({from_range, Carried}, &L);
  BasicBlock *Exit = L.getExitBlock();
  SmallVector<PHINode *> Leaving;
  for (PHINode &Phi : Exit->phis()) {
    Value *V = Phi.getIncomingValue(0);
    if (L.isLoopInvariant(V) || Reduced.contains(V))
      continue;
    if (V->getType()->isStructTy() ||
        (Dependent.contains(V) && !CarriedBy.contains(V)))
      return false;
    Leaving.push_back(&Phi);
  }

  IRBuilder<> Before(L.getLoopPreheader()->getTerminator());
  auto *Repeat = cast<BranchInst>(L.getLoopLatch()->getTerminator());
  DenseMap<PHINode *, Value *> StartOf;
  for (PHINode *Phi : Carried)
    StartOf[Phi] = Before.CreateFreeze(Inner->startOf(Phi));
  for (PHINode *Phi : Leaving) {
    Value *V = Phi->getIncomingValue(0);
    const GroupVariable Result(*Phi);
    IRBuilder<> B(Repeat);
    Value *Writes = Repeat->getSuccessor(0) == Exit
                        ? Repeat->getCondition()
                        : B.CreateNot(Repeat->getCondition());
    if (Dependent.contains(V)) {
      Value *Start = StartOf.at(CarriedBy.at(V));
      Result.write(Before, Start);
      Type *Bits = B.getIntNTy(V->getType()->getScalarSizeInBits());
      Writes = B.CreateICmpNE(B.CreateBitCast(B.CreateFreeze(V), Bits),
                              B.CreateBitCast(Start, Bits));
    }
    B.SetInsertPoint(SplitBlockAndInsertIfThen(Writes, Repeat, false));
    Result.write(B, V);
    B.SetInsertPoint(Exit->getFirstNonPHIIt());
    Phi->replaceAllUsesWith(Result.read(B));
    Phi->eraseFromParent();
  }
  for (PHINode *Phi : Carried) {
    Phi->replaceAllUsesWith(StartOf.at(Phi));
    Phi->eraseFromParent();
  }
  Passes.forget(F);
  return true;
}

std::optional<InnerLoop> ThreadMapper::analyse(Loop &L) {
  std::optional<InnerLoop> Inner = countInnerLoop(L, evolution());
  if (!Inner || !Inner->findReductions())
    return std::nullopt;
  // Only the launch's own reductions are left, and those have no order.
  for (InnerReduction &Reduction : Inner->Reductions)
    Reduction.IsOrdered = false;
  return Inner;
}

Loop *ThreadMapper::sharedLoopAround(const Instruction &I) {
  Loop *L = loops().getLoopFor(I.getParent());
  while (L && !Shared.contains(L->getHeader()))
    L = L->getParentLoop();
  return L;
}

/// A variable that only one loop uses may be each thread's own or the team's.
/// It can go to the group if threads keep to their own elements, and stay with
/// each work-item if no value can pass from one thread to another.
void ThreadMapper::placeVariable(AllocaInst &Variable) {
  const SmallVector<Instruction *> Uses = accessesOf(Variable);
  Loop *Only = Uses.empty() ? nullptr : sharedLoopAround(*Uses.front());
  if (Only && !isTeamVariable(Variable) &&
      all_of(Uses, [&](Instruction *I) { return Only->contains(I); })) {
    if (!proveIndependence(Uses, *Only, evolution())) {
      if (Only->isOutermost() &&
          none_of(Uses, std::mem_fn(&Instruction::isAtomic)) &&
          *Variable.getAllocationSize(F.getDataLayout()) <= MaxThreadBytes)
        return keepInWorkItem(Variable);
      Shared.remove(Only->getHeader());
    }
  }
  shareInGroup(Variable);
}

/// The team's size is a constant, or follows from one of the launch's scalars.
void ThreadMapper::findSize(const SCEV *Count) {
  if (const auto *Known = dyn_cast<SCEVConstant>(Count)) {
    Subject.Threads = std::max<unsigned>(
        Subject.Threads, Known->getAPInt().getLimitedValue(MaxThreads));
    return;
  }
  SCEVExprContains(Count, [&](const SCEV *Part) {
    const auto *Unknown = dyn_cast<SCEVUnknown>(Part);
    if (auto *Scalar =
            Unknown ? dyn_cast<Argument>(Unknown->getValue()) : nullptr)
      Subject.ThreadsSlot = numberIn(Role::Scalar, *Scalar);
    return Subject.ThreadsSlot.has_value();
  });
}

bool ThreadMapper::run() {
  inlineAllCalls(F);
  // Nothing may move an access out of its thread's loop.
  Passes.forget(F);
  Passes.run(F, "loop(loop-rotate,loop-deletion),loop-simplify,lcssa");
  for (Loop *L : loops().getLoopsInPreorder())
    if (isThreadLoop(*L))
      Shared.insert(L->getHeader());
  Shared.remove_if([&](BasicBlock *Header) {
    return !passThroughMemory(loopAt(Header)) || !analyse(loopAt(Header));
  });
  for (Instruction &I : F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      if (!isSharedInGroup(*Variable))
        placeVariable(*Variable);
  if (Shared.empty())
    return false;

  const SequentialWork Rest(loops(), F, Shared.getArrayRef());
  if (!Rest.IsPossible)
    return false;
  for (BasicBlock *Header : Shared)
    findSize(analyse(loopAt(Header))->Count);
  for (BasicBlock *Header : Shared) {
    const InnerLoop Inner = *analyse(loopAt(Header));
    shareLoop(Inner, outline(Inner), evolution(), threadCapacity(Subject));
    Passes.forget(F);
  }
  Rest.leaveToFirstItem(F, Passes);
  finishSharing(F);
  Subject.HasNestedBarriers = true;
  return true;
}

unsigned kfe::schedule::threadCapacity(const Body &Mapped) {
  return Mapped.ThreadsSlot ? MaxThreads : llvm::bit_ceil(Mapped.Threads);
}

static bool mapThreads(Body &Subject, const Step &, const Environment &Env) {
  return !hasSectionReduction(*Subject.F) &&
         any_of(Env.Passes.get<LoopAnalysis>(*Subject.F).getLoopsInPreorder(),
                [](Loop *L) { return isThreadLoop(*L); }) &&
         ThreadMapper(Subject, Env.Passes).run();
}

const Transformation kfe::schedule::MapThreads{"map-threads", mapThreads,
                                               Form::Untransformed};
