// Inlining, simplifying and hoisting feed each other: `v[i]` is a call, then a
// load of the vector's data pointer, and only then an access to an array. So
// they repeat until nothing changes. Loops are not rotated or merged, and
// unrolled only to read a table, because the scheduler needs the nest as the
// user wrote it.

#include "pass/analyse/canonicalise/Canonicalise.h"
#include "backend/legalise/MakeReducible.h"
#include "pass/analyse/canonicalise/Allocations.h"
#include "pass/analyse/canonicalise/BestIndex.h"
#include "pass/analyse/canonicalise/BulkOperations.h"
#include "pass/analyse/canonicalise/Checks.h"
#include "pass/analyse/canonicalise/ChosenCalls.h"
#include "pass/analyse/canonicalise/DeviceOperations.h"
#include "pass/analyse/canonicalise/EmptyLoops.h"
#include "pass/analyse/canonicalise/Inlining.h"
#include "pass/analyse/canonicalise/Invariants.h"
#include "pass/analyse/canonicalise/LocalScratch.h"
#include "pass/analyse/canonicalise/MemberSections.h"
#include "pass/analyse/canonicalise/PointerFields.h"
#include "pass/analyse/canonicalise/Pointers.h"
#include "pass/analyse/canonicalise/PrivateMembers.h"
#include "pass/analyse/canonicalise/Promotions.h"
#include "pass/analyse/canonicalise/SectionExtrema.h"
#include "pass/analyse/canonicalise/TableLoops.h"
#include "pass/analyse/canonicalise/ThreadScratch.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;
using namespace kfe;

template <typename... Passes>
static void run(ScratchLoop &Copy, Passes &&...Each) {
  FunctionPassManager Manager;
  (Manager.addPass(std::forward<Passes>(Each)), ...);
  Copy.invalidate();
  Manager.run(*Copy.F, Copy.FAM);
}

/// A private variable starts each iteration undefined, but SROA carries it
/// round the loop. Only those have an undefined start.
static void forgetPrivateValues(ScratchLoop &Copy) {
  Loop *L = Copy.loop();
  if (!L)
    return;
  for (PHINode &Phi : make_early_inc_range(L->getHeader()->phis()))
    if (isa<UndefValue>(Phi.getIncomingValueForBlock(L->getLoopPreheader()))) {
      Phi.replaceAllUsesWith(UndefValue::get(Phi.getType()));
      Phi.eraseFromParent();
    }
}

namespace {
/// InstCombine, kept from sinking an index's load under the guard of its use.
/// There the load would no longer be known to be safe.
struct CombineInPlacePass : PassInfoMixin<CombineInPlacePass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    SmallVector<WeakVH> Pins;
    for (Instruction &I : instructions(F))
      if (isa<LoadInst>(I) && I.getType()->isIntOrPtrTy() &&
          !I.getParent()->getSingleSuccessor())
        Pins.push_back(
            IRBuilder<>(I.getNextNode())
                .CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Value *>(&I)));
    InstCombinePass().run(F, FAM);
    for (Value *Pin : Pins)
      if (Pin)
        cast<Instruction>(Pin)->eraseFromParent();
    return PreservedAnalyses::none();
  }
};
} // namespace

/// An iteration's own memory needs no atomics, unless its threads share it and
/// are to run at once. They keep their order if anything could show it.
static void removePrivateAtomics(ScratchLoop &Copy) {
  SmallVector<Instruction *> Atomics;
  for (Instruction &I : instructions(*Copy.F))
    if (I.isAtomic() && addressOf(I) &&
        isa<AllocaInst>(getUnderlyingObject(addressOf(I))))
      Atomics.push_back(&I);
  Copy.invalidate();
  for (Instruction *I : Atomics) {
    Loop *Threads =
        threadLoopAround(Copy.get<LoopAnalysis>().getLoopFor(I->getParent()));
    if (Threads && isa<AtomicRMWInst>(I) && I->use_empty())
      continue;
    if (Threads)
      Threads->setLoopID(makePostTransformationMetadata(
          I->getContext(), Threads->getLoopID(), {ConcurrentProperty}, {}));
    removeAtomicity(*I);
  }
}

static void promoteVariables(ScratchLoop &Copy) {
  removePrivateAtomics(Copy);
  run(Copy, LowerExpectIntrinsicPass(), LowerConstantIntrinsicsPass(),
      SROAPass(SROAOptions::ModifyCFG), LoopSimplifyPass());
  forgetPrivateValues(Copy);
}

static void simplify(ScratchLoop &Copy) {
  promoteVariables(Copy);
  nameNestedMembers(*Copy.F);
  ScalarizerPassOptions Everything;
  Everything.ScalarizeLoadStore = true;
  // Partial redundancy elimination would carry loaded values round the loop.
  run(Copy, EarlyCSEPass(/*UseMemorySSA=*/true), SimplifyCFGPass(),
      CombineInPlacePass(),
      GVNPass(GVNOptions().setPRE(false).setLoadPRE(false)), SimplifyCFGPass(),
      CombineInPlacePass(), ScalarizerPass(Everything), ADCEPass(),
      LoopSimplifyPass());
  // GVN does the same to the parts of a variable that SROA left in memory.
  forgetPrivateValues(Copy);
}

/// One round of whatever is left to do; returns whether there was any.
static Expected<bool> advance(ScratchLoop &Copy) {
  Expected<bool> Inlined = inlineCalls(Copy);
  if (!Inlined || *Inlined)
    return Inlined;
  // flang copies an array's descriptor for each use. While that memcpy is
  // whole, SROA can dissolve a private copy.
  if (privatiseLocals(Copy) || expandChosenCalls(Copy) ||
      expandBulkOperations(*Copy.F) || foldLongLogarithms(*Copy.F))
    return true;
  run(Copy, LoopSimplifyPass());
  if (!Copy.loop())
    return false;
  // A chain of member pointers takes one step per link.
  bool Hoisted = false;
  while (hoistInvariants(Copy, /*FromWrittenArrays=*/false)) {
    run(Copy, EarlyCSEPass());
    Hoisted = true;
  }
  if (Hoisted || skipEmptyLoop(Copy) || hoistChecks(Copy) ||
      abandonAtChecks(Copy) || separatePointerFields(Copy) ||
      privatiseAllocations(Copy))
    return true;
  Expected<bool> Separated = separatePrivateArray(Copy);
  if (!Separated || *Separated)
    return Separated;
  return privatiseThreadScratch(Copy) || promoteScalars(Copy) ||
         hoistInvariants(Copy, /*FromWrittenArrays=*/true) ||
         carryBestValue(Copy) || narrowComparisons(*Copy.F) ||
         unrollTableLoops(Copy);
}

static Error settle(ScratchLoop &Copy) {
  // Only recursion through function pointers goes on for longer.
  constexpr unsigned MaxRounds = 32;
  // Constant arguments often end a recursion at once, as when std::sort is
  // given a few elements.
  unsigned RecursionsLeft = 2;
  for (unsigned Round = 0; Round < MaxRounds + 2 * Copy.Sections.size();
       ++Round) {
    simplify(Copy);
    Expected<bool> Changed = advance(Copy);
    if (Changed && !*Changed && RecursionsLeft-- > 0)
      Changed = inlineCalls(Copy, /*IfRecursive=*/true);
    if (!Changed || !*Changed)
      return Changed.takeError();
  }
  return Error::success();
}

static void takeSectionBases(ScratchLoop &Copy) {
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase)) {
    Copy.sectionOf(*Clause).Base = Clause->getArgOperand(1);
    Copy.sectionOf(*Clause).Begin = Clause->getArgOperand(2);
    Clause->eraseFromParent();
  }
}

static Error checkDepth(ScratchLoop &Copy) {
  Copy.invalidate();
  for (Loop *L : Copy.get<LoopAnalysis>().getLoopsInPreorder())
    if (L->getLoopDepth() > MaxLoopDepth)
      return refuse(Reason::Limit, L->getHeader()->getTerminator(),
                    Twine(MaxLoopDepth) + " nested loops");
  return Error::success();
}

Error kfe::canonicalise(ScratchLoop &Copy) {
  if (Error Refused = inlineCalls(Copy).takeError())
    return Refused;
  if (Error Refused = checkDepth(Copy))
    return Refused;
  if (!Copy.Sections.empty()) {
    promoteVariables(Copy);
    separateMemberSections(Copy);
  }
  if (Error Refused = settle(Copy))
    return Refused;
  // This resolves the switches by which Clang leaves scopes. It waits until
  // scalars are out of memory, because it also moves loads round the loop.
  if (any_of(instructions(*Copy.F), IsaPred<SwitchInst>)) {
    run(Copy, JumpThreadingPass());
    if (Error Refused = settle(Copy))
      return Refused;
  }
  if (blocksThatReturn(*Copy.F).empty() ||
      (!Copy.loop() && any_of(*Copy.F, failureIn)))
    return refuse(Reason::Ends, nullptr);
  if (Copy.loop()) {
    checkSectionExtrema(Copy);
    outlineChecks(Copy);
  }
  if (Error Refused = checkCalls(Copy))
    return Refused;

  run(Copy, LowerSwitchPass());
  if (errorToBool(legalise::makeCyclesReducible(*Copy.F)))
    return refuse(Reason::Limit, nullptr,
                  Twine(MaxLoopDepth) + " nested loops");
  run(Copy, LoopSimplifyPass());
  if (!Copy.loop())
    return refuse(any_of(instructions(*Copy.F), writesMemory) ||
                          Copy.Exits.size() > 1
                      ? Reason::EarlyExit
                      : Reason::NeverRuns,
                  nullptr);
  for (Instruction &I : instructions(*Copy.F))
    if (addressOf(I) && !Copy.loop()->contains(&I) &&
        !isa<AllocaInst>(getUnderlyingObject(addressOf(I))))
      return refuse(Reason::Uncounted, &I);
  dropVaryingMembers(Copy);
  sinkVectorResults(*Copy.loop());
  if (Error Refused = checkOperations(*Copy.loop()))
    return Refused;

  if (Error Refused = flattenPointers(Copy))
    return Refused;
  narrowExtrema(*Copy.F);
  restoreExtrema(*Copy.loop());
  // These cannot bring pointer arithmetic back, as instcombine would.
  run(Copy, InstSimplifyPass(), ADCEPass(), LoopSimplifyPass());
  hoistComputations(Copy);
  run(Copy, EarlyCSEPass());
  takeSectionBases(Copy);
  return Error::success();
}
