// The inspector runs before the loop and writes nothing. So it cannot follow an
// address that depends on what the iteration itself wrote, on a reduction, on
// the order of atomic updates, or on a function that a device may round
// otherwise than the host.

#include "pass/analyse/Inspectable.h"
#include "kfe/abi.h"
#include "pass/analyse/canonicalise/Invariants.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/support/Conditions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

static bool isApproximate(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || isMarker(Call) || !Call->arg_size() ||
      !Call->getArgOperand(0)->getType()->isFloatingPointTy())
    return false;
  return !is_contained(
      {Intrinsic::fabs,       Intrinsic::floor,      Intrinsic::ceil,
       Intrinsic::trunc,      Intrinsic::round,      Intrinsic::roundeven,
       Intrinsic::rint,       Intrinsic::nearbyint,  Intrinsic::sqrt,
       Intrinsic::lround,     Intrinsic::llround,    Intrinsic::lrint,
       Intrinsic::llrint,     Intrinsic::minnum,     Intrinsic::maxnum,
       Intrinsic::minimumnum, Intrinsic::maximumnum, Intrinsic::copysign,
       Intrinsic::fma,        Intrinsic::fmuladd,    Intrinsic::is_fpclass,
       Intrinsic::fptosi_sat, Intrinsic::fptoui_sat},
      Call->getIntrinsicID());
}

static bool mayOverlap(const ParallelLoop &Parallel, const Access &Load,
                       const Access &Write) {
  const Array &Source = Parallel.Arrays[Load.ArrayIndex];
  if (Source.Root != Parallel.Arrays[Write.ArrayIndex].Root)
    return false;
  FlatAddress From(*Load.I), To(*Write.I);
  if (From.Root != To.Root) {
    // Through different loaded pointers, only C's aliasing rules tell.
    Type *Read = accessedType(*Load.I), *Written = accessedType(*Write.I);
    return Read == Written ||
           (Written->isIntegerTy() && !Read->isIntegerTy(64));
  }
  auto &Evolution = Parallel.Copy->get<ScalarEvolutionAnalysis>();
  auto Offset = [&](const FlatAddress &Address) {
    return Evolution.getMulExpr(
        Evolution.getSCEV(Address.Index),
        Evolution.getConstant(Address.Index->getType(), Address.Unit));
  };
  // A fixed distance means nothing across the iterations of an inner loop.
  const auto *Distance =
      dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(Offset(To), Offset(From)));
  return !Distance ||
         Parallel.Copy->get<LoopAnalysis>().getLoopDepth(Write.I->getParent()) >
             Parallel.Loops.Levels.size() ||
         (Distance->getAPInt().slt(Load.Size) &&
          Distance->getAPInt().sgt(-int64_t(Write.Size)));
}

/// Whether the order of atomic updates such as \p I cannot show.
static bool hasOneOutcome(const Instruction &I) {
  const auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return Update && I.use_empty() && I.getType()->isIntegerTy() &&
         Update->getOperation() != AtomicRMWInst::Xchg;
}

static SmallVector<Value *> findUnpredictable(const ParallelLoop &Parallel) {
  const Nest &Loops = Parallel.Loops;
  SmallVector<Value *> Sources;
  for (const Recurrence &Each : Loops.Recurrences)
    append_range(Sources, Each.phis());
  for (Instruction *I : instructionsIn(Loops.outermost()))
    if ((I->isAtomic() && !hasOneOutcome(*I)) || isApproximate(*I))
      Sources.push_back(I);

  auto OnDevice = make_filter_range(Parallel.Accesses, [](const Access &A) {
    return A.I && !(A.Flags & KFE_ACCESS_ON_HOST);
  });
  // Nothing outside the innermost level writes, nor reads what is written.
  Loop &Body = *Loops.Levels.back().L;
  for (const Access &Load : OnDevice)
    if (isa<LoadInst>(Load.I) &&
        ((Load.Flags & KFE_ACCESS_SHARED) ||
         any_of(OnDevice, [&](const Access &Write) {
           return writesMemory(*Write.I) && mayOverlap(Parallel, Load, Write) &&
                  reachesInIteration(*Write.I, *Load.I, Body);
         })))
      Sources.push_back(Load.I);
  return Sources;
}

/// For values that are predictable, so that loading twice gives the same.
static bool isSameValue(Value *A, Value *B, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 10;
  auto *X = dyn_cast<Instruction>(A), *Y = dyn_cast<Instruction>(B);
  return A == B ||
         (X && Y && Depth < MaxDepth && !isa<PHINode, AllocaInst>(X) &&
          X->isSameOperationAs(Y) &&
          !(isa<LoadInst>(X) && isa<AllocaInst>(FlatAddress(*X).Root)) &&
          equal(
              X->operand_values(), Y->operand_values(),
              [&](Value *P, Value *Q) {
                return isSameValue(P, Q, Depth + 1);
              }));
}

static std::optional<unsigned> findStandIn(const ParallelLoop &Parallel,
                                           const Access &Hidden,
                                           const ForwardSlice &Unpredictable) {
  for (auto [Index, A] : enumerate(Parallel.Accesses))
    if (A.I && addressOf(*A.I) && A.Size == Hidden.Size && !A.RecordedAt &&
        !Unpredictable.controls(A.I->getParent()) &&
        !Unpredictable.reaches(addressOf(*A.I)) &&
        Parallel.Copy->get<DominatorTreeAnalysis>().dominates(A.I, Hidden.I) &&
        isSameValue(addressOf(*A.I), addressOf(*Hidden.I)))
      return Index;
  return std::nullopt;
}

/// Adds to \p Steps what it takes to compute \p V early, before \p Point.
static bool canComputeAt(Value *V, Instruction *Point,
                         const DominatorTree &Dominators,
                         SmallSetVector<Instruction *, 8> &Steps) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Dominators.dominates(I, Point) || Steps.contains(I))
    return true;
  return !addressOf(*I) && isSafeToSpeculativelyExecute(I) &&
         all_of(I->operands(),
                [&](Value *Operand) {
                  return canComputeAt(Operand, Point, Dominators, Steps);
                }) &&
         Steps.insert(I);
}

static bool comesFromFloat(Value *Index) {
  return any_of(sourcesOf(Index),
                [](Value *V) { return V->getType()->isFloatingPointTy(); });
}

/// A test on floating-point data, such as a cut-off distance, seldom keeps an
/// integer index valid, and may cost as much as the loop. Puts a Probe marker
/// above such guards and above unpredictable ones, if the index is known there.
static bool probeAboveGuards(const ParallelLoop &Parallel, unsigned AccessIndex,
                             const ForwardSlice &Unpredictable) {
  const ScratchLoop &Copy = *Parallel.Copy;
  auto &Dominators = Copy.get<DominatorTreeAnalysis>();
  auto &Loops = Copy.get<LoopAnalysis>();
  Instruction &I = *Parallel.Accesses[AccessIndex].I;
  FlatAddress Address(I);
  if (asMarker(Address.Root, Marker::Loaded))
    return false;
  Instruction *Point = nullptr;
  SmallSetVector<Instruction *, 8> Steps;
  for (DomTreeNode *Node = Dominators[I.getParent()]->getIDom();
       Loops.getLoopFor(Node->getBlock()) == Loops.getLoopFor(I.getParent());
       Node = Node->getIDom()) {
    BasicBlock *Block = Node->getBlock();
    if (Copy.get<PostDominatorTreeAnalysis>().dominates(
            Point ? Point->getParent() : I.getParent(), Block))
      continue;
    SmallSetVector<Instruction *, 8> Needed;

    bool IsSkippable =
        Unpredictable.Branches.contains(Block) ||
        Unpredictable.controls(Block) ||
        (all_of(termsOf(Block->getTerminator()->getOperand(0)), isCutOff) &&
         !comesFromFloat(Address.Index));
    if (!IsSkippable || !canComputeAt(Address.Index, Block->getTerminator(),
                                      Dominators, Needed))
      break;
    Point = Block->getTerminator();
    Steps = Needed;
  }
  if (!Point || Unpredictable.controls(Point->getParent()))
    return false;
  for (Instruction *Step : Steps) {
    Step->moveBefore(Point->getIterator());
    Step->dropPoisonGeneratingAnnotations();
  }
  IRBuilder<> Builder(Point);
  createMarker(Builder, Marker::Probe, Builder.getVoidTy(),
               {Builder.getInt32(AccessIndex), Address.Index});
  return true;
}

static Error leaveToMap(const ParallelLoop &Parallel, Access &A) {
  const HostLoop &Host = Parallel.Copy->Host;
  if (!Host.isInTarget() ||
      !Host.function().getParent()->getNamedMetadata(EntriesMetadata) ||
      (Parallel.Arrays[A.ArrayIndex].Flags & KFE_ARRAY_POOL))
    return refuse(Reason::UnknownExtent, A.I,
                  displayName(*FlatAddress(*A.I).Root));
  A.FoundBy = Access::Map;
  return Error::success();
}

Error kfe::chooseInspectedAccesses(ParallelLoop &Parallel) {
  // A loop that nobody has asked for can stay on the host when an index wraps.
  const bool FollowsWraps = !Parallel.Copy->Host.Clauses.IsAutomatic;
  auto IsInexact = [&](const Access &A) {
    return (A.FoundBy != Access::Exact && A.FoundBy != Access::Clause) ||
           (A.MayWrap && FollowsWraps);
  };
  if (none_of(Parallel.Accesses, IsInexact))
    return Error::success();
  ForwardSlice Unpredictable(*Parallel.Copy, Parallel.Loops.outermost(),
                             findUnpredictable(Parallel));
  Parallel.Unpredictable.insert_range(make_first_range(Unpredictable.Branches));

  for (auto [Index, A] : enumerate(Parallel.Accesses)) {
    if (!IsInexact(A))
      continue;
    bool IsPredictable = !Unpredictable.reaches(addressOf(*A.I));
    bool IsHidden = Unpredictable.controls(A.I->getParent());
    if (IsPredictable)
      A.RecordedAt = findStandIn(Parallel, A, Unpredictable);
    // A stand-in under a guard would make the inspector evaluate that.
    const bool HasFreeStandIn =
        A.RecordedAt &&
        !(Parallel.Accesses[*A.RecordedAt].Flags & KFE_ACCESS_SPECULATED);
    if (IsPredictable && !HasFreeStandIn &&
        probeAboveGuards(Parallel, Index, Unpredictable)) {
      A.RecordedAt.reset();
      A.Flags |= KFE_ACCESS_INSPECTED | KFE_ACCESS_SPECULATED;
    } else if (IsPredictable && (!IsHidden || A.RecordedAt)) {
      A.Flags |= KFE_ACCESS_INSPECTED;
    } else if (A.FoundBy == Access::Inspector) {
      if (Error Failure = leaveToMap(Parallel, A))
        return Failure;
    }
  }
  return Error::success();
}
