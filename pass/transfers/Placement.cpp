// A forward data-flow analysis finds where data may be on the device: after a
// launcher returns true, until something brings it all back. In that part of a
// function, code whose addresses are at hand tells libkfe the range that it is
// about to touch, and anything else synchronises first. Which arrays those
// ranges belong to is left to run time, so pointer swaps and aliases need no
// analysis.
//
// A host loop that launches nothing is dealt with once, before it: by ranges
// that cover all its accesses, or failing that by synchronising. Its body stays
// as it was, for the vectoriser.
//
// With OpenMP's maps, data may also be there at a function's start, and after
// any code that KFE cannot see.
//
// Whatever may throw synchronises first, or as it throws, so handlers and
// unwinding start with everything on the host.

#include "pass/transfers/Placement.h"
#include "annotations/Annotations.h"
#include "pass/ir/Descriptors.h"
#include "pass/support/Functions.h"
#include "pass/transfers/Effects.h"
#include "pass/transfers/HostLoops.h"
#include "pass/transfers/LoopRanges.h"
#include "pass/transfers/Versions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

/// A loop this short can check each access, if its ranges are not known.
constexpr unsigned MaxCheckedTrips = 64;

/// Past this many ranges for one loop, finding them would take more code than
/// the loop.
constexpr unsigned MaxRanges = 64;

static kfe_fetch_cause causeAt(const Instruction &I) {
  if (isa<ReturnInst, ResumeInst>(I))
    return KFE_FETCH_RETURN;
  if (isa<BranchInst>(I))
    return KFE_FETCH_LOOP;
  return isa<CallBase, AllocaInst>(I) && !calleeName(I).starts_with("__kmpc_")
             ? KFE_FETCH_CALL
             : KFE_FETCH_THREADS;
}

static std::string describe(const Instruction &I) {
  if (isa<ReturnInst>(I))
    return "the function returns";
  if (isa<ResumeInst>(I))
    return "an exception leaves the function";
  if (I.isVolatile() || I.isAtomic())
    return "a volatile or atomic operation may let another thread see them";
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee)
    return "an indirect call or inline assembly may use them";
  if (Callee->getName().starts_with("__kmpc_") ||
      Callee->getName().contains(".omp_"))
    return "other threads may use them";
  return "the call to '" + demangle(Callee->getName()) + "' may use them";
}

namespace {

class Placer {
public:
  Placer(Function &F, bool IsResident, Callees &Others,
         FunctionAnalysisManager &FAM)
      : F(F), IsResident(IsResident), Others(Others), FAM(FAM),
        Loops(FAM.getResult<LoopAnalysis>(F)),
        Code(F, FAM.getResult<TargetLibraryAnalysis>(F)) {}

  ResidentVersion run() {
    findLaunchingLoops();
    reach(F.getEntryBlock(), IsResident || Others.followsMaps());
    while (!Worklist.empty())
      visit(*Worklist.pop_back_val());

    SmallVector<Touch, 0> Frame;
    if (IsResident)
      Frame = Code.ofEntry();
    IRBuilder<> Builder(&F.getEntryBlock(),
                        F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (const Touch &T : Frame)
      emitTouch(Builder, T);
    for (auto &[L, Touches] : Covered)
      emitRanges(*L, Touches);
    for (auto &[I, E] : Actions)
      emit(*I, E);
    // Last, since this replaces calls that other actions refer to.
    for (auto &[I, E] : Actions)
      if (E.MayUnwind)
        emitSyncOnUnwind(*cast<CallBase>(I));
    return {
        &F,
        Frame.empty() && Actions.empty() && IsQuiet &&
            all_of(Covered, [](auto &Entry) { return Entry.second.empty(); }),
        MayLeaveData, MayGainData};
  }

private:
  bool launches(Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Call)
      return false;
    const Function *Run = copyableCallee(*Call);
    Run = Run ? Run : forkedRegion(*Call);
    return (Callee && isNewLauncher(*Callee)) ||
           (Run && Others.mayLaunch(*Run)) || joinsTeam(I) ||
           (Others.followsMaps() && Code.mayMap(I));
  }

  bool keepsHidden(const Instruction &I) const {
    return Others.hidesArrays() && !isa<ReturnInst>(I);
  }

  void findLaunchingLoops() {
    for (Instruction &I : instructions(F)) {
      MayGainData |= launches(I) || calleeName(I).starts_with("__kmpc_");
      if (launches(I))
        for (Loop *L = Loops.getLoopFor(I.getParent()); L;
             L = L->getParentLoop())
          Launching.insert(L);
    }
  }

  /// A block is visited at most twice: without data, and with.
  void reach(BasicBlock &Block, bool HasData) {
    auto [Entry, IsNew] = MayHaveData.try_emplace(&Block, HasData);
    if (IsNew || (HasData && !Entry->second)) {
      Entry->second = HasData;
      Worklist.push_back(&Block);
    }
  }

  void visit(BasicBlock &Block) {
    bool HasData = MayHaveData[&Block];
    const Instruction *LastLaunch = nullptr;
    for (Instruction &I : Block) {
      if (launches(I))
        LastLaunch = &I;
      if (HasData || LastLaunch == &I)
        HasData = step(I);
    }

    // Only a launcher's own result says whether the host has everything.
    const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    bool TestsLaunch =
        Branch && Branch->isConditional() &&
        Branch->getCondition() == LastLaunch &&
        cast<CallBase>(LastLaunch)->getCalledFunction() &&
        isNewLauncher(*cast<CallBase>(LastLaunch)->getCalledFunction()) &&
        !isTentativeLauncher(*cast<CallBase>(LastLaunch)->getCalledFunction());
    for (auto [Index, Next] : enumerate(successors(&Block))) {
      bool Carries =
          HasData && !Next->isEHPad() && !(TestsLaunch && Index == 1);
      reach(*Next, Carries && survivesEntry(Block, *Next));
    }
  }

  /// Returns whether data may be on the device after \p I.
  bool step(Instruction &I) {
    Effect E = Code.of(I);
    if (isCovered(*I.getParent()))
      E.Touches.clear();
    if (isa<ReturnInst>(I) && !IsResident)
      E.Kind = Effect::Unseen;
    if (E.Kind == Effect::Unseen && keepsHidden(I))
      E.MayUnwind =
          isa<CallBase>(I) && !cast<CallBase>(I).doesNotThrow() &&
          any_of(*F.getParent(), std::mem_fn(&Function::hasPersonalityFn));
    else if (E.Kind == Effect::Unseen && !Others.followsMaps())
      E.Kind = Effect::Unknown;
    // qsort would not say what it touches after a launch. A region that has
    // none is better off with its code as it is.
    if (E.Kind == Effect::Call && E.Library &&
        Others.mayLaunch(*E.Callee) != bool(forkedRegion(cast<CallBase>(I))))
      E.Kind = Effect::Unknown;
    bool HasData = E.Kind != Effect::Unknown && E.Kind != Effect::HostRun;
    IsQuiet &= E.Kind != Effect::Launch && E.Kind != Effect::HostRun;
    MayLeaveData |= HasData && isa<ReturnInst>(I);

    if (E.Kind == Effect::Call) {
      ResidentVersion Version = Others.residentVersion(*E.Callee);
      E.Kind = !Version.Body     ? Effect::Unknown
               : Version.IsQuiet ? Effect::Listed
                                 : Effect::Call;
      MayGainData |= Version.Body && Version.MayGainData;
      // A library may return without having run its callback.
      const bool MayBeSkipped = E.Library && !forkedRegion(cast<CallBase>(I));
      HasData = Version.Body && (Version.MayLeaveData || MayBeSkipped);
    }
    if (!HasData && E.Kind != Effect::HostRun && !launches(I))
      Others.explain(I,
                     "results come back from the device here: " + describe(I));
    else if (E.Kind == Effect::Unseen && !Others.followsMaps())
      Others.explain(I, "results that other code can reach come back from the "
                        "device here: " +
                            describe(I));
    else if (!E.Touches.empty())
      explainTouch(I, E.Touches.front());
    if (E.needsCode())
      Actions[&I] = std::move(E);
    return HasData;
  }

  /// Scalars are not worth a remark, as they come back with every launch.
  void explainTouch(const Instruction &I, const Touch &T) {
    const auto *Element = dyn_cast<GEPOperator>(T.Pointer);
    if (!isa<MemIntrinsic>(I) && (!Element || Element->hasAllConstantIndices()))
      return;
    const Value *Object = getUnderlyingObject(T.Pointer);
    if (const auto *Load = dyn_cast<LoadInst>(Object))
      Object = Load->getPointerOperand();
    std::string Name = sourceName(*Object);
    Others.explain(I, "only what the host uses here of " +
                          (Name.empty() ? "an array" : "'" + Name + "'") +
                          " comes back from the device");
  }

  bool isCovered(const BasicBlock &Block) const {
    for (Loop *L = Loops.getLoopFor(&Block); L; L = L->getParentLoop())
      if (Covered.contains(L))
        return true;
    return false;
  }

  /// Deals with the host loop that this edge enters, if any.
  bool survivesEntry(BasicBlock &From, BasicBlock &To) {
    Loop *L = Loops.getLoopFor(&To);
    if (!L || L->getLoopPreheader() != &From || Launching.contains(L) ||
        isCovered(To))
      return true;
    if (!From.getTerminator()->getDebugLoc())
      From.getTerminator()->setDebugLoc(L->getStartLoc());
    auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
    unsigned Trips = SE.getSmallConstantMaxTripCount(L);
    bool IsShort = L->isInnermost() && Trips != 0 && Trips <= MaxCheckedTrips;
    LoopRanges Ranges(*L, SE);
    SmallVector<Touch, 0> Touches;
    SmallVector<std::pair<Instruction *, Touch>, 0> Places;
    DenseSet<std::tuple<const SCEV *, Value *, unsigned>> Distinct;
    for (BasicBlock *Block : L->blocks()) {
      for (Instruction &I : *Block) {
        Effect E = Code.of(I);
        if ((E.Kind == Effect::Call &&
             !Others.residentVersion(*E.Callee).IsQuiet) ||
            Distinct.size() > MaxRanges ||
            !all_of(E.Touches, [&](Touch T) { return Ranges.canWiden(T); })) {
          if (IsShort)
            return true;
          Others.explain(I, "results come back from the device before this "
                            "host loop: what it uses here is not known in "
                            "advance");
          Actions[From.getTerminator()].Kind = Effect::Unknown;
          return false;
        }
        for (const Touch &T : E.Touches)
          if (Distinct.insert({SE.getSCEV(T.Pointer), T.Bytes, T.Kind}).second)
            Places.emplace_back(&I, T);
      }
    }
    for (auto [I, T] : Places) {
      explainTouch(*I, T);
      Touches.push_back(T);
    }
    Covered[L] = std::move(Touches);
    return true;
  }

  void emitRanges(Loop &L, ArrayRef<Touch> Touches) {
    auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
    LoopRanges Ranges(L, SE);
    IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
    for (const Touch &T : Touches)
      emitTouch(Builder, Ranges.widen(T));
  }

  void emit(Instruction &I, const Effect &E) {
    IRBuilder<> Builder(&I);
    // Releases come first, since what they drop need not be fetched.
    for (const Release &R : E.Releases)
      emitRelease(Builder, R);
    if (E.MovesStack)
      emitStackMove(I);
    if (E.Kind == Effect::Unknown)
      return callIfResident(Builder, "kfe_sync", {}, causeAt(I));
    for (const Touch &T : E.Touches)
      emitTouch(Builder, T);
    if (E.Kind == Effect::Unseen)
      callIfResident(Builder, "kfe_leave", Builder.getInt64(keepsHidden(I)),
                     causeAt(I));
    if (E.Library)
      E.Library->emit();
    if (E.Kind == Effect::Call)
      redirect(cast<CallBase>(I), E);
    if (!E.NewBlockSize.empty())
      emitNewBlock(cast<CallBase>(I), E.NewBlockSize);
  }

  void redirect(CallBase &Call, const Effect &E) {
    const ResidentVersion Version = Others.residentVersion(*E.Callee);
    if (E.Library)
      return E.Library->callback()->set(Version.Body);
    const bool MayLackData = !IsResident || MayGainData;
    Call.setCalledFunction(MayLackData && !Version.MayGainData
                               ? Others.eitherVersion(*E.Callee)
                               : Version.Body);
    Call.setAttributes(withoutPromises(Call.getAttributes(), *E.Callee));
  }

  Function &F;
  bool IsResident;
  Callees &Others;
  FunctionAnalysisManager &FAM;
  LoopInfo &Loops;
  Effects Code;

  SmallPtrSet<const Loop *, 8> Launching;
  DenseMap<const BasicBlock *, bool> MayHaveData;
  SmallVector<BasicBlock *> Worklist;
  MapVector<Instruction *, Effect> Actions;
  MapVector<Loop *, SmallVector<Touch, 0>> Covered;
  bool IsQuiet = true, MayLeaveData = false, MayGainData = Others.followsMaps();
};

} // namespace

/// An inlined test saves a nanosecond, and doubles the size of its site. That
/// pays in loops, and in small functions that may run with no data away.
static void outlineTests(Function &F, const LoopInfo &Loops, bool NeedsData) {
  constexpr size_t MaxInlined = 16;
  SmallVector<CallInst *> Tests;
  for (Instruction &I : instructions(F))
    if (isCallIfResident(I) && !Loops.getLoopFor(I.getParent()))
      Tests.push_back(cast<CallInst>(&I));
  if (NeedsData || Tests.size() > MaxInlined)
    for_each(Tests, std::mem_fn(&CallInst::setIsNoInline));
}

ResidentVersion transfers::placeTransfers(Function &F, bool IsResident,
                                          Callees &Others,
                                          FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  prepareLoops(
      F, FAM, [&](const Function &Callee) { return Others.mayLaunch(Callee); });
  if (IsResident || Others.followsMaps())
    F.setAttributes(withoutPromises(F.getAttributes(), F));
  const bool HasLoops = !FAM.getResult<LoopAnalysis>(F).empty();
  ResidentVersion Result = Placer(F, IsResident, Others, FAM).run();
  const bool NeedsData = IsResident && !Result.MayGainData;
  // Its calls of libkfe take far longer than anything that is not a loop.
  if (NeedsData && !F.hasOptNone() &&
      !F.hasFnAttribute(Attribute::AlwaysInline))
    F.addFnAttr(HasLoops ? Attribute::NoInline : Attribute::MinSize);
  FAM.invalidate(F, PreservedAnalyses::none());
  outlineTests(F, FAM.getResult<LoopAnalysis>(F), NeedsData);
  return Result;
}
