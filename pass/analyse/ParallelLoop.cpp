#include "pass/analyse/ParallelLoop.h"
#include "kfe/abi.h"
#include "pass/analyse/Accesses.h"
#include "pass/analyse/Exactness.h"
#include "pass/analyse/Extents.h"
#include "pass/analyse/InPlace.h"
#include "pass/analyse/Inspectable.h"
#include "pass/analyse/LibraryState.h"
#include "pass/analyse/Printer.h"
#include "pass/analyse/PrivateUses.h"
#include "pass/analyse/Stages.h"
#include "pass/analyse/Tallies.h"
#include "pass/analyse/Work.h"
#include "pass/analyse/canonicalise/Canonicalise.h"
#include "pass/analyse/loop/Contraction.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/analyse/ranges/IndexRanges.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace kfe;

static cl::opt<bool>
    PrintCanonical("kfe-print-canonical", cl::Hidden,
                   cl::desc("Print each loop as analysis sees it"));

static cl::opt<bool>
    PrintAnalysis("kfe-print-analysis", cl::Hidden,
                  cl::desc("Print what analysis has found of each loop"));

BasicBlock *ParallelLoop::hostExit() const {
  return Copy->Exits[constantOperand(*Loops.Exit, 0)].second;
}

static Error checkPrivateMemory(Function &F) {
  SmallPtrSet<Value *, 4> Sized;
  for (CallInst *Size : findMarkers(F, Marker::Size))
    Sized.insert(Size->getArgOperand(0));
  uint64_t Bytes = 0;
  for (Instruction &I : instructions(F))
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && !Sized.contains(&I))
      Bytes += Variable->getAllocationSize(F.getDataLayout())
                   .value_or(TypeSize::getZero());
  if (Bytes > KFE_MAX_PRIVATE_BYTES)
    return refuse(Reason::Limit, nullptr,
                  Twine(KFE_MAX_PRIVATE_BYTES >> 20) +
                      " MiB of private variables");
  return Error::success();
}

/// Finds the most that any iteration uses of each array of run-time size.
static Error boundSizes(ParallelLoop &Parallel, IntervalBuilder &Math) {
  ScratchLoop &Copy = *Parallel.Copy;
  for (CallInst *Size : findMarkers(*Copy.F, Marker::Size)) {
    auto *Variable = cast<AllocaInst>(Size->getArgOperand(0));
    Value *Bytes = Size->getArgOperand(1);
    if (!Copy.loop()->isLoopInvariant(Bytes)) {
      Interval Range =
          IndexRanges(Copy.FAM, Parallel.Loops, Math, *Size->getParent())
              .rangeOf(Bytes);
      if (Math.isUnbounded({Range.High, Range.High}))
        return refuse(Reason::VariableArray, Size, displayName(*Variable));
      Bytes = Math.extend(
          Math.min(Math.max(Range.High, Math.wide(0)), Math.wide(INT64_MAX)),
          64);
    }
    Value *&Most = Parallel.Sizes[Variable];
    Most = Math.IR.CreateBinaryIntrinsic(Intrinsic::umax, Bytes,
                                         Most ? Most : Math.IR.getInt64(1));
    Size->eraseFromParent();
  }
  // libkfe refuses more than the limit, so the excess need not be exact.
  for (Value *&Most : make_second_range(Parallel.Sizes)) {
    Most = Math.IR.CreateBinaryIntrinsic(
        Intrinsic::umin, Most, Math.IR.getInt64(KFE_MAX_PRIVATE_BYTES + 1));
    Most = Math.IR.CreateAnd(
        Math.IR.CreateAdd(Most, Math.IR.getInt64(KFE_COPY_ALIGNMENT - 1)),
        -uint64_t(KFE_COPY_ALIGNMENT));
  }
  return Error::success();
}

static RealArithmetic findRealArithmetic(Function &F) {
  auto IsReal = [](const Value *V) {
    return V->getType()->isFloatingPointTy();
  };
  RealArithmetic Found = RealArithmetic::None;
  for (Instruction &I : instructions(F)) {
    bool OnlyMoves = isa<LoadInst, StoreInst, PHINode, SelectInst, BitCastInst,
                         FreezeInst, UnaryOperator>(I) ||
                     isMarker(&I);
    if (OnlyMoves || (!IsReal(&I) && none_of(I.operand_values(), IsReal)))
      continue;
    // The flags are the file's, but not every instruction can carry them.
    if (isa<FPMathOperator>(I) && I.hasAllowReassoc())
      return RealArithmetic::FastMath;
    Found = RealArithmetic::Strict;
  }
  return Found;
}

Expected<ParallelLoop> kfe::analyseLoop(ScratchLoop &Copy) {
  if (Copy.Host.Clauses.AlwaysLeaves)
    return refuse(Reason::AlwaysLeft, nullptr);
  Error Outcome = canonicalise(Copy);
  if (PrintCanonical)
    Copy.F->print(errs());
  if (Outcome)
    return Outcome;
  if (Error Refused = checkPrivateMemory(*Copy.F))
    return Refused;
  if (Error Refused = checkPrivateUses(Copy))
    return Refused;
  findTallies(Copy);
  return describeLoop(Copy);
}

/// If stages do not help, the first refusal is the one to give.
static Expected<Nest> analyseNestOrStages(ScratchLoop &Copy) {
  Expected<Nest> Whole = analyseNest(Copy);
  if (Whole)
    return Whole;
  std::optional<Refusal> Why;
  handleAllErrors(Whole.takeError(), [&](Refusal &Found) { Why = Found; });
  if (splitIntoStages(Copy, Why->reason()))
    if (std::optional<Nest> Stage = expectedToOptional(analyseNest(Copy)))
      return std::move(*Stage);
  return make_error<Refusal>(*Why);
}

Expected<ParallelLoop> kfe::describeLoop(ScratchLoop &Copy) {
  Expected<Nest> Loops = analyseNestOrStages(Copy);
  if (!Loops)
    return Loops.takeError();
  if (Copy.InOrder && PatternMatch::match(Copy.InOrder, PatternMatch::m_One()))
    return refuse(Reason::InOrder, nullptr);

  ParallelLoop Parallel{&Copy, std::move(*Loops)};
  Parallel.Reals = findRealArithmetic(*Copy.F);
  if (Parallel.Reals == RealArithmetic::Strict)
    if (Error Refused = checkLibraryState(Copy))
      return Refused;
  Parallel.IsExact = isExact(Copy, Parallel.Loops);
  if (Parallel.IsExact)
    forbidContraction(*Copy.F);
  else
    reopenContraction(*Copy.F);
  if (Error Refused = findAccesses(Parallel))
    return Refused;
  Loop &L = Parallel.Loops.outermost();
  IntervalBuilder Math(*L.getLoopPreheader()->getTerminator());
  if (Error Refused = boundSizes(Parallel, Math))
    return Refused;
  findExtents(Parallel, Math);
  markInPlaceInputs(Parallel, Math);
  if (Error Refused = chooseInspectedAccesses(Parallel))
    return Refused;
  Parallel.Work = estimateWork(Parallel, Math);
  assert(all_of(Parallel.Accesses,
                [&](const Access &A) {
                  return A.ArrayIndex < Parallel.Arrays.size();
                }) &&
         "an access to no array");
  if (PrintAnalysis)
    print(Parallel, errs());
  return Parallel;
}
