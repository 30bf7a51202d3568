#include "pass/analyse/canonicalise/Invariants.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/builtins/Builtins.h"
#include "pass/support/Conditions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include <set>

using namespace llvm;
using namespace kfe;

bool kfe::reachesInIteration(Instruction &From, Instruction &To,
                             const Loop &L) {
  if (From.getParent() == To.getParent() && From.comesBefore(&To))
    return true;
  SmallPtrSet<BasicBlock *, 16> Seen = {L.getHeader()};
  SmallVector<BasicBlock *> Pending(successors(From.getParent()));
  while (!Pending.empty()) {
    BasicBlock *Block = Pending.pop_back_val();
    if (!L.contains(Block) || !Seen.insert(Block).second)
      continue;
    if (Block == To.getParent())
      return true;
    append_range(Pending, successors(Block));
  }
  return false;
}

namespace {
/// The loop's accesses, by the object that they derive from.
class MemoryUse {
public:
  explicit MemoryUse(ScratchLoop &Copy);

  bool runsEveryIteration(const Instruction &I) const {
    return !HasAssertions &&
           Dominators.dominates(I.getParent(), L.getLoopLatch());
  }
  /// Whether scalars of \p Object must stay in memory.
  bool isPinned(const Value *Object) const {
    return isa<AllocaInst>(Object) || Pinned.contains(Object);
  }
  bool hasVaryingAccess(const Value *Object) const {
    return any_of(Accesses.lookup(Object), [&](Instruction *I) {
      return !L.isLoopInvariant(addressOf(*I));
    });
  }
  unsigned guardFlag(Value *Address, Type *T, bool AlwaysAccessed) const {
    return AlwaysAccessed || isDereferenceablePointer(Address, T, Layout)
               ? 0U
               : ReadIsGuarded;
  }

  Loop &L;
  const DataLayout &Layout;
  MapVector<const Value *, SmallVector<Instruction *>> Accesses;

private:
  DominatorTree &Dominators;
  SmallPtrSet<const Value *, 4> Pinned;
  bool HasAssertions;
};
} // namespace

static const Value *objectOf(const Value *Address) {
  return getUnderlyingObject(Address, /*MaxLookup=*/0);
}

MemoryUse::MemoryUse(ScratchLoop &Copy)
    : L(*Copy.loop()), Layout(Copy.F->getDataLayout()),
      Dominators(Copy.get<DominatorTreeAnalysis>()),
      HasAssertions(any_of(*Copy.F, failureIn)) {
  for (Instruction *I : instructionsIn(L))
    for (const Value *Object : objectsOf(addressOf(*I)))
      Accesses[Object].push_back(I);
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase)) {
    const ScratchSection &Stated = Copy.sectionOf(*Clause);
    Value *Base = Clause->getArgOperand(1);
    if (objectOf(Base) == Base &&
        (Stated.isPrivate() ? !Stated.IsRedirected
                            : (Stated.Reduction && hasVaryingAccess(Base))))
      Pinned.insert(Base);
  }
}

static bool isProvablyApart(Instruction &A, Instruction &B) {
  std::optional<int64_t> Distance =
      addressOf(B)->getPointerOffsetFrom(addressOf(A), A.getDataLayout());
  return Distance && (*Distance >= int64_t(accessedBytes(A)) ||
                      -*Distance >= int64_t(accessedBytes(B)));
}

/// The flags of the Read that can replace \p Load, if one can.
static std::optional<unsigned>
readFlags(LoadInst &Load, const MemoryUse &Memory, bool FromWrittenArrays) {
  const Value *Object = objectOf(Load.getPointerOperand());
  if (Load.isAtomic() || Memory.isPinned(Object) ||
      Load.getType()->isAggregateType())
    return std::nullopt;
  unsigned Flags = Memory.guardFlag(Load.getPointerOperand(), Load.getType(),
                                    Memory.runsEveryIteration(Load));
  for (Instruction *Other : Memory.Accesses.lookup(Object)) {
    if (!writesMemory(*Other) || isProvablyApart(Load, *Other))
      continue;
    // A member pointer is taken to be apart from the arrays beside it, which
    // the launch checks.
    bool Varies = !Memory.L.isLoopInvariant(addressOf(*Other));
    if (Varies && Load.getType()->isPointerTy() &&
        !accessedType(*Other)->isPointerTy())
      continue;
    if (!FromWrittenArrays || !Varies ||
        reachesInIteration(*Other, Load, Memory.L))
      return std::nullopt;
    Flags |= ReadPrecedesWrites;
  }
  return Flags;
}

static bool canComputeOnHost(Instruction &I, const MemoryUse &Memory) {
  if (isa<PHINode, AllocaInst>(I) || I.isTerminator() || addressOf(I))
    return false;
  if (isa<CallInst>(I) && !isa<IntrinsicInst>(I))
    return asMarker(&I, Marker::Read) || characterTableEntryBytes(I) ||
           (asMarker(&I, Marker::Member) && !isa<AllocaInst>(I.getOperand(0)));
  // The launcher has no counterpart of the loop's private memory.
  if (any_of(I.operand_values(), IsaPred<AllocaInst>))
    return false;
  return isSafeToSpeculativelyExecute(&I) ||
         (I.isIntDivRem() && Memory.runsEveryIteration(I));
}

/// Returns the loads whose addresses are now invariant.
static SmallVector<LoadInst *> hoistComputations(const MemoryUse &Memory,
                                                 LoopInfo &Loops) {
  Loop &L = Memory.L;
  LoopBlocksRPO Blocks(&L);
  Blocks.perform(&Loops);
  SmallVector<LoadInst *> Loads;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (!L.hasLoopInvariantOperands(&I))
        continue;
      if (auto *Load = dyn_cast<LoadInst>(&I))
        Loads.push_back(Load);
      else if (canComputeOnHost(I, Memory))
        I.moveBefore(L.getLoopPreheader()->getTerminator()->getIterator());
    }
  return Loads;
}

void kfe::hoistComputations(ScratchLoop &Copy) {
  ::hoistComputations(MemoryUse(Copy), Copy.get<LoopAnalysis>());
}

bool kfe::hoistInvariants(ScratchLoop &Copy, bool FromWrittenArrays) {
  MemoryUse Memory(Copy);
  IRBuilder<> Builder(Memory.L.getLoopPreheader()->getTerminator());
  SmallVector<std::pair<LoadInst *, unsigned>> Reads;
  for (LoadInst *Load : ::hoistComputations(Memory, Copy.get<LoopAnalysis>()))
    if (auto Flags = readFlags(*Load, Memory, FromWrittenArrays))
      Reads.emplace_back(Load, *Flags);
  // One unguarded load of an address vouches for the others, and equal markers
  // fold into one value.
  DenseMap<std::pair<Value *, Type *>, unsigned> Common;
  for (auto [Load, Flags] : Reads)
    Common.try_emplace({Load->getPointerOperand(), Load->getType()}, Flags)
        .first->second &= Flags;
  for (CallInst *Earlier : findMarkers(*Copy.F, Marker::Read)) {
    auto Same = Common.find({Earlier->getArgOperand(0), Earlier->getType()});
    if (Same != Common.end())
      Earlier->setArgOperand(
          1, Builder.getInt32(Same->second &= constantOperand(*Earlier, 1)));
  }
  for (LoadInst *Load : make_first_range(Reads)) {
    Value *Address = Load->getPointerOperand();
    Load->replaceAllUsesWith(createMarker(
        Builder, Marker::Read, Load->getType(),
        {Address, Builder.getInt32(Common.at({Address, Load->getType()}))},
        valueName(displayName(*Load))));
    Load->eraseFromParent();
  }
  Copy.invalidate();
  return !Reads.empty();
}

namespace {
/// Accesses at constant offsets from one pointer that overlap each other.
struct Cluster {
  Value *Base;
  int64_t Begin, End;
  SmallVector<std::pair<int64_t, Instruction *>> Accesses;
};
} // namespace

static SmallVector<Cluster> findClusters(const MemoryUse &Memory) {
  MapVector<Value *, SmallVector<std::pair<int64_t, Instruction *>>> ByBase;
  for (const auto &[Object, Accesses] : Memory.Accesses)
    for (Instruction *I : Accesses)
      if (!Memory.isPinned(Object) && Object == objectOf(addressOf(*I)) &&
          Memory.L.isLoopInvariant(addressOf(*I))) {
        int64_t Offset = 0;
        Value *Base = GetPointerBaseWithConstantOffset(addressOf(*I), Offset,
                                                       Memory.Layout);
        ByBase[Base].emplace_back(Offset, I);
      }

  SmallVector<Cluster> Clusters;
  for (auto &[Base, Accesses] : ByBase) {
    sort(Accesses, less_first());
    for (auto [Offset, I] : Accesses) {
      if (Clusters.empty() || Clusters.back().Base != Base ||
          Clusters.back().End <= Offset)
        Clusters.push_back({Base, Offset, Offset, {}});
      Cluster &Last = Clusters.back();
      Last.End = std::max<int64_t>(Last.End, Offset + accessedBytes(*I));
      Last.Accesses.emplace_back(Offset, I);
    }
  }
  return Clusters;
}

/// Whether \p Known is `i == e` for a counter of \p L, so that it holds in one
/// iteration at most.
static bool picksOneIteration(Condition Known, const Loop &L,
                              ScalarEvolution &Evolution) {
  auto *Test = dyn_cast<ICmpInst>(Known.Test);
  if (!Test || Test->getPredicate() !=
                   (Known.Holds ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE))
    return false;
  const auto *Gap = dyn_cast<SCEVAddRecExpr>(
      Evolution.getMinusSCEV(Evolution.getSCEV(Test->getOperand(0)),
                             Evolution.getSCEV(Test->getOperand(1))));
  return Gap && Gap->getLoop() == &L && Gap->isAffine() &&
         Evolution.isKnownNonZero(Gap->getOperand(1));
}

/// Under `if (i == 0)`, LLVM turns `a[i]` into `a[0]`, which is no scalar.
static bool belongsToOneIteration(const Cluster &Scalar,
                                  const ScratchLoop &Copy) {
  auto &Dominators = Copy.get<DominatorTreeAnalysis>();
  BasicBlock *Common = Scalar.Accesses.front().second->getParent();
  for (Instruction *I : make_second_range(Scalar.Accesses))
    Common = Dominators.findNearestCommonDominator(Common, I->getParent());
  Conditions Guards = conditionsAt(*Common, Dominators);
  for (Instruction *I : make_second_range(Scalar.Accesses))
    for (Loop *L = Copy.get<LoopAnalysis>().getLoopFor(I->getParent()); L;
         L = L->getParentLoop())
      if (isParallel(*L) && none_of(Guards, [&](Condition Known) {
            return picksOneIteration(Known, *L,
                                     Copy.get<ScalarEvolutionAnalysis>());
          }))
        return false;
  return true;
}

static bool shouldPromote(const Cluster &Scalar, const ScratchLoop &Copy,
                          const MemoryUse &Memory) {
  auto Accesses = make_second_range(Scalar.Accesses);
  if (any_of(Accesses,
             [](Instruction *I) {
               return I->isAtomic() || accessedType(*I)->isAggregateType();
             }) ||
      none_of(Accesses, IsaPred<StoreInst>))
    return false;
  // A lone store into an array is an element that one iteration owns.
  return !Memory.hasVaryingAccess(objectOf(Scalar.Base)) ||
         (any_of(Accesses, IsaPred<LoadInst>) &&
          !belongsToOneIteration(Scalar, Copy));
}

static void promote(const Cluster &Scalar, ScratchLoop &Copy,
                    const MemoryUse &Memory) {
  IRBuilder<> Builder(Memory.L.getLoopPreheader()->getTerminator());
  Instruction *First = Scalar.Accesses.front().second;
  std::string Name = valueName(displayNameAt(*addressOf(*First)));
  Value *Variable = Copy.addVariable(Scalar.End - Scalar.Begin, Name);
  auto At = [&](Value *Base, int64_t Offset) {
    return Offset ? Builder.CreatePtrAdd(Base, Builder.getInt64(Offset)) : Base;
  };

  std::set<int64_t> Cuts;
  bool AlwaysAccessed = false;
  for (auto [Offset, I] : Scalar.Accesses) {
    Cuts.insert({Offset, Offset + int64_t(accessedBytes(*I))});
    AlwaysAccessed |= Memory.runsEveryIteration(*I);
    I->setOperand(addressOperand(*I), At(Variable, Offset - Scalar.Begin));
  }
  for (auto [Begin, End] : zip(Cuts, drop_begin(Cuts))) {
    Type *Piece = Builder.getIntNTy((End - Begin) * 8);
    for (auto [Offset, I] : Scalar.Accesses)
      if (Offset == Begin && int64_t(accessedBytes(*I)) == End - Begin)
        Piece = accessedType(*I);
    Value *Address = At(Scalar.Base, Begin);
    Value *Local = At(Variable, Begin - Scalar.Begin);
    Value *Flags =
        Builder.getInt32(Memory.guardFlag(Address, Piece, AlwaysAccessed));
    Value *Old = createMarker(Builder, Marker::Read, Piece, {Address, Flags},
                              Name + ".value");
    Builder.CreateAlignedStore(Old, Local, Align(1));
    for (CallInst *Exit : findMarkers(*Copy.F, Marker::Exit)) {
      IRBuilder<> After(Exit);
      createMarker(
          After, Marker::Write, After.getVoidTy(),
          {Address, Old, After.CreateAlignedLoad(Piece, Local, Align(1))});
    }
  }
}

bool kfe::promoteScalars(ScratchLoop &Copy) {
  MemoryUse Memory(Copy);
  SmallVector<Cluster> Scalars = findClusters(Memory);
  erase_if(Scalars,
           [&](Cluster &C) { return !shouldPromote(C, Copy, Memory); });
  for (const Cluster &Scalar : Scalars)
    promote(Scalar, Copy, Memory);
  Copy.invalidate();
  return !Scalars.empty();
}
