#include "pass/analyse/Nest.h"
#include "kfe/abi.h"
#include "pass/analyse/Independence.h"
#include "pass/analyse/Prospects.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

/// The instruction that shows where the loop is left early.
static Instruction *earlyExit(Loop &L,
                              const std::optional<CountedLoop> &Counted) {
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  erase_if(Exits, [](Loop::Edge Exit) { return isDeadEnd(*Exit.second); });
  for (auto [From, To] : Exits)
    if (Exits.size() > 1 &&
        From != (Counted ? Counted->Test->getParent() : L.getHeader()))
      return From->getTerminator();
  return nullptr;
}

/// What comes before the test runs once more than the body, so it must be pure.
static bool testsBeforeWriting(const CountedLoop &Counted, ScratchLoop &Copy) {
  return all_of(Counted.L->blocks(), [&](BasicBlock *Block) {
    return Counted.isInBody(*Block, Copy.get<DominatorTreeAnalysis>()) ||
           none_of(*Block, writesMemory);
  });
}

/// A loop that tests at its end leaves with the values that its header's phis
/// would take next. Makes those phis what the code after it uses.
static void routeLiveOutsThroughHeader(Loop &L) {
  SmallVector<Use *> LiveOuts;
  for (Instruction *I : instructionsIn(L))
    for (Use &U : I->uses())
      if (!L.contains(cast<Instruction>(U.getUser())))
        LiveOuts.push_back(&U);
  for (Use *U : LiveOuts) {
    auto Phis = L.getHeader()->phis();
    auto Existing = find_if(Phis, [&](PHINode &Phi) {
      return Phi.getIncomingValueForBlock(L.getLoopLatch()) == *U;
    });
    if (Existing != Phis.end()) {
      *U = &*Existing;
      continue;
    }
    auto *Phi = PHINode::Create((*U)->getType(), 2, (*U)->getName(),
                                L.getHeader()->begin());
    Phi->addIncoming(Constant::getNullValue(Phi->getType()),
                     L.getLoopPreheader());
    Phi->addIncoming(*U, L.getLoopLatch());
    *U = Phi;
  }
}

/// Whether the launcher can compute \p V from the header phis' final values.
static bool isComputableAfter(Value *V, const Loop &L,
                              SmallPtrSetImpl<Value *> &Seen) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Seen.insert(I).second)
    return true;
  if (isa<PHINode>(I))
    return I->getParent() == L.getHeader();
  bool IsDeviceCall =
      isa<CallInst>(I) && !isa<IntrinsicInst>(I) && !isMarker(I);
  return !addressOf(*I) && !IsDeviceCall && !isa<AllocaInst>(I) &&
         all_of(I->operands(), [&](Value *Operand) {
           return isComputableAfter(Operand, L, Seen);
         });
}

static Error findOutermostLevel(ScratchLoop &Copy, Nest &Loops) {
  Loop &L = *Copy.loop();
  std::optional<CountedLoop> Counted =
      countLoop(L, Copy.get<ScalarEvolutionAnalysis>(),
                Copy.get<DominatorTreeAnalysis>());
  if (Instruction *Leaves = earlyExit(L, Counted))
    return refuse(Reason::EarlyExit, Leaves);
  SmallVector<CallInst *> Exits = findMarkers(*Copy.F, Marker::Exit);
  if (!Counted || !testsBeforeWriting(*Counted, Copy) || Exits.size() != 1)
    return refuse(Reason::Uncounted, nullptr);
  if (Counted->testsAtEnd())
    routeLiveOutsThroughHeader(L);

  Loops.Exit = Exits.front();
  SmallPtrSet<Value *, 16> Seen;
  for (Instruction &I : *Loops.Exit->getParent())
    for (Value *Operand : I.operands())
      if (!isComputableAfter(Operand, L, Seen))
        return refuse(Reason::CarriedScalar, nullptr, displayName(*Operand));
  Loops.Levels.push_back(*Counted);
  Loops.Counted.insert({&L, *Counted});
  return Error::success();
}

static void findInductions(ScratchLoop &Copy, Nest &Loops) {
  auto &Evolution = Copy.get<ScalarEvolutionAnalysis>();
  for (Loop *L : Loops.outermost().getLoopsInPreorder()) {
    if (!L->isLoopSimplifyForm())
      continue;
    if (L != &Loops.outermost())
      if (auto Counted =
              countLoop(*L, Evolution, Copy.get<DominatorTreeAnalysis>()))
        Loops.Counted.insert({L, *Counted});
    for (PHINode &Phi : L->getHeader()->phis())
      if (std::optional<Induction> Found = findInduction(Phi, *L, Evolution))
        Loops.Inductions.insert({&Phi, *Found});
  }
}

static bool isUsedIn(const Value &V, const Loop &L, const Value *Except) {
  return any_of(V.users(), [&](const User *U) {
    return U != Except && L.contains(cast<Instruction>(U));
  });
}

/// Whether \p Inner's header phis do no more than count, and continue the
/// recurrences in \p State, which then become those phis.
static bool continuesState(const Loop &Outer, const Loop &Inner,
                           const Nest &Loops,
                           SmallVectorImpl<PHINode *> &State) {
  SmallVector<PHINode *> InnerState;
  for (PHINode *Phi : State) {
    auto *Next =
        dyn_cast<PHINode>(Phi->getIncomingValueForBlock(Outer.getLoopLatch()));
    bool IsThreaded =
        Next && Next->getParent() == Inner.getHeader() &&
        Next->getIncomingValueForBlock(Inner.getLoopPreheader()) == Phi;
    if (isUsedIn(*Phi, Outer, IsThreaded ? Next : nullptr))
      return false;
    if (IsThreaded)
      InnerState.push_back(Next);
  }
  for (Instruction *I : instructionsIn(Inner)) {
    auto *Phi =
        I->getParent() == Inner.getHeader() ? dyn_cast<PHINode>(I) : nullptr;
    if (Phi && !Loops.inductionOf(*Phi) && !is_contained(InnerState, Phi))
      return false;
    for (User *U : I->users())
      if (!Inner.contains(cast<Instruction>(U)) &&
          !(Phi && is_contained(State, U)))
        return false;
  }
  State = InnerState;
  return true;
}

/// The code around the inner loop will run once for each of its iterations, so
/// it must neither write nor read what is written.
static bool isPerfectNest(const Loop &Outer, const Loop &Inner) {
  SmallPtrSet<Value *, 8> Written;
  auto ArrayOf = [](Instruction &I) {
    Value *Root = rootOf(addressOf(I));
    return asMarker(Root, Marker::Loaded) ? nullptr : Root;
  };
  for (Instruction *I : instructionsIn(Inner))
    if (writesMemory(*I))
      Written.insert(ArrayOf(*I));
  return none_of(instructionsIn(Outer), [&](Instruction *I) {
    return !Inner.contains(I) && addressOf(*I) &&
           (writesMemory(*I) || Written.contains(ArrayOf(*I)));
  });
}

static void findInnerLevels(ScratchLoop &Copy, Nest &Loops) {
  SmallVector<PHINode *> State;
  for (const Recurrence &Each : Loops.Recurrences)
    State.append(Each.phis());
  while (Loops.Levels.size() < KFE_MAX_LEVELS) {
    Loop &Outer = *Loops.Levels.back().L;
    if (Outer.getSubLoops().size() != 1)
      return;
    Loop &Inner = **Outer.begin();
    if (!Loops.InnerParallel.contains(&Inner) ||
        !Loops.Counted.contains(&Inner))
      return;
    const CountedLoop &Counted = Loops.Counted.find(&Inner)->second;
    if (!Counted.hasOneExit() || Counted.testsAtEnd() ||
        !testsBeforeWriting(Counted, Copy) ||
        !Copy.get<DominatorTreeAnalysis>().dominates(Inner.getHeader(),
                                                     Outer.getLoopLatch()) ||
        !isPerfectNest(Outer, Inner) ||
        !continuesState(Outer, Inner, Loops, State))
      return;
    for (PHINode *Phi : State)
      Loops.Inductions.erase(Phi);
    Loops.Levels.push_back(Counted);
    Loops.InnerParallel.erase(&Inner);
  }
}

/// `simd` lets an iteration read what a later one writes. That would send the
/// whole nest to the host, if it were a level.
static bool isSimd(const Loop &L) {
  return findOptionMDForLoop(&L, "llvm.loop.parallel_accesses");
}

Expected<Nest> kfe::countNest(ScratchLoop &Copy) {
  Nest Loops;
  if (Error Refused = findOutermostLevel(Copy, Loops))
    return Refused;
  findInductions(Copy, Loops);
  return Loops;
}

Expected<Nest> kfe::analyseNest(ScratchLoop &Copy) {
  Nest Loops;
  if (Error Refused = countNest(Copy).moveInto(Loops))
    return Refused;
  Loop &L = Loops.outermost();

  SmallVector<PHINode *> Carried;
  for (PHINode &Phi : L.getHeader()->phis())
    if (!Loops.inductionOf(Phi))
      Carried.push_back(&Phi);
  if (Error Refused =
          findRecurrences(Copy, Carried).moveInto(Loops.Recurrences))
    return Refused;

  if (Error Refused = checkIndependence(Copy, L))
    return Refused;
  if (Copy.Host.Clauses.IsTentative)
    if (Error Refused = checkProspects(Copy, Loops))
      return Refused;
  for (Loop *Inner : L.getLoopsInPreorder())
    if (Inner != &L && isParallelWhenNested(*Inner) &&
        Inner->isLoopSimplifyForm() &&
        !errorToBool(checkIndependence(Copy, *Inner)) &&
        !(isSimd(*Inner) && Copy.Host.needsProof() &&
          !isProvablyIndependent(Copy, *Inner)))
      Loops.InnerParallel.insert(Inner);
  findInnerLevels(Copy, Loops);
  // The launch checks only the levels, so an inner loop that may collide
  // keeps its order.
  Loops.InnerParallel.remove_if([&](Loop *Inner) {
    if (Copy.Host.Clauses.IsAutomatic)
      return !Loops.IsProven ||
             !all_of(Inner->getHeader()->phis(),
                     [&](PHINode &Phi) { return Loops.inductionOf(Phi); });
    return Copy.Host.needsProof() ? !isProvablyIndependent(Copy, *Inner)
                                  : mayRepeatSubscript(Copy, *Inner);
  });

  // The launch has checked that the levels' own counters do not wrap.
  for (const CountedLoop &Level : Loops.Levels)
    for (Induction &Counter : make_second_range(Loops.Inductions))
      if (Counter.StaysIn == Induction::Neither &&
          Copy.get<ScalarEvolutionAnalysis>().getSCEV(Counter.Phi) ==
              Level.UnsignedCounter)
        Counter.StaysIn = Induction::Unsigned;
  return Loops;
}
