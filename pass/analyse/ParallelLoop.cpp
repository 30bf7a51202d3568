#include "pass/analyse/ParallelLoop.h"
#include "kfe/abi.h"
#include "pass/analyse/Accesses.h"
#include "pass/analyse/Canonicalise.h"
#include "pass/analyse/Extents.h"
#include "pass/analyse/IndexRanges.h"
#include "pass/analyse/Inspectable.h"
#include "pass/analyse/Markers.h"
#include "pass/analyse/Refusal.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace kfe;

static cl::opt<bool>
    PrintCanonical("kfe-print-canonical", cl::Hidden,
                   cl::desc("Print each loop as analysis sees it"));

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

static double costOf(const Instruction &I) {
  constexpr double MathCall = 20, Division = 5;
  if (isa<PHINode, CastInst, GetElementPtrInst>(I) || isMarker(&I))
    return 0;
  const auto *Call = dyn_cast<CallInst>(&I);
  if (Call && Call->getType()->isFloatingPointTy() && Call->arg_size() < 3)
    return MathCall;
  return I.isIntDivRem() || I.getOpcode() == Instruction::FDiv ? Division : 1;
}

/// How often \p L typically runs, as an i64.
static Value *typicalCount(const ParallelLoop &Parallel, Loop &L,
                           IntervalBuilder &Math) {
  constexpr uint64_t Guess = 16;
  const Nest &Loops = Parallel.Loops;
  if (const auto *Found = Loops.Counted.find(&L); Found != Loops.Counted.end())
    return Found->second.Count;
  // In a triangle, the counter covers half of its range on average.
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (!Loops.inductionOf(Phi))
      continue;
    Interval Range = IndexRanges(*Parallel.Copy, Loops, Math, *L.getLoopLatch())
                         .rangeOf(&Phi);
    if (!Math.isVague(Range))
      return Math.extend(
          Math.shiftRight(
              Math.max(Math.subtract(Range.High, Range.Low), Math.wide(2)), 1),
          64);
  }
  return Math.IR.getInt64(Guess);
}

static Value *estimateWork(const ParallelLoop &Parallel, Loop &L,
                           IntervalBuilder &Math) {
  double Own = 0;
  for (BasicBlock *Block : L.blocks())
    if (Parallel.Copy->get<LoopAnalysis>().getLoopFor(Block) == &L)
      for (Instruction &I : *Block)
        Own += costOf(I);
  Value *Body = ConstantFP::get(Math.IR.getDoubleTy(), Own);
  for (Loop *Inner : L)
    Body = Math.IR.CreateFAdd(Body, estimateWork(Parallel, *Inner, Math));
  return Math.IR.CreateFMul(
      Body,
      Math.IR.CreateSIToFP(typicalCount(Parallel, L, Math), Body->getType()));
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
  Expected<Nest> Loops = analyseNest(Copy);
  if (!Loops)
    return Loops.takeError();

  ParallelLoop Parallel{&Copy, std::move(*Loops)};
  if (Error Refused = findAccesses(Parallel))
    return Refused;
  Loop &L = Parallel.Loops.outermost();
  IntervalBuilder Math(*L.getLoopPreheader()->getTerminator());
  findExtents(Parallel, Math);
  if (Error Refused = chooseInspectedAccesses(Parallel))
    return Refused;
  Parallel.Work = estimateWork(Parallel, L, Math);
  return Parallel;
}
