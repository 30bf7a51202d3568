#include "pass/analyse/ParallelLoop.h"
#include "kfe/abi.h"
#include "pass/analyse/Accesses.h"
#include "pass/analyse/Extents.h"
#include "pass/analyse/Inspectable.h"
#include "pass/analyse/LibraryState.h"
#include "pass/analyse/Printer.h"
#include "pass/analyse/PrivateUses.h"
#include "pass/analyse/Work.h"
#include "pass/analyse/canonicalise/Canonicalise.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Refusal.h"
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
  uint64_t Bytes = 0;
  for (Instruction &I : instructions(F))
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      Bytes += Variable->getAllocationSize(F.getDataLayout())
                   .value_or(TypeSize::getZero());
  if (Bytes > MaxPrivateBytes)
    return refuse(Reason::Limit, nullptr,
                  Twine(MaxPrivateBytes >> 20) + " MiB of private variables");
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
    return refuse(Reason::EarlyExit, nullptr);
  Error Outcome = canonicalise(Copy);
  if (PrintCanonical)
    Copy.F->print(errs());
  if (Outcome)
    return Outcome;
  if (Error Refused = checkPrivateMemory(*Copy.F))
    return Refused;
  if (Error Refused = checkPrivateUses(Copy))
    return Refused;
  Expected<Nest> Loops = analyseNest(Copy);
  if (!Loops)
    return Loops.takeError();
  if (Copy.InOrder && PatternMatch::match(Copy.InOrder, PatternMatch::m_One()))
    return refuse(Reason::InOrder, nullptr);

  ParallelLoop Parallel{&Copy, std::move(*Loops)};
  Parallel.Reals = findRealArithmetic(*Copy.F);
  if (Parallel.Reals == RealArithmetic::Strict)
    if (Error Refused = checkLibraryState(Copy))
      return Refused;
  if (Error Refused = findAccesses(Parallel))
    return Refused;
  Loop &L = Parallel.Loops.outermost();
  IntervalBuilder Math(*L.getLoopPreheader()->getTerminator());
  findExtents(Parallel, Math);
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
