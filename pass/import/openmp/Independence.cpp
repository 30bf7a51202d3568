// An imported region runs as a team of one, whose loops are shared out anew.
// That keeps its meaning only if nothing in it depends on the team. Outside its
// loops and its `single` blocks, which run once in any team, every thread runs
// the same code, so that code must have no effects of its own.

#include "pass/analyse/loop/Names.h"
#include "pass/import/openmp/Region.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

static Error checkInstruction(const Instruction &I, ArrayRef<Entry> Allowed) {
  Entry Kind = entryOf(I);
  if (Kind != Entry::None && !is_contained(Allowed, Kind))
    return leave("it uses " + describe(cast<CallBase>(I)));
  for (const Value *Operand : I.operands())
    if (auto *Global = dyn_cast<GlobalValue>(Operand);
        Global && Global->isThreadLocal())
      return leave("each thread has its own '" + sourceName(*Global) + "'");
  return Error::success();
}

Error openmp::checkConstructs(Function &F, ArrayRef<Entry> Allowed) {
  SetVector<Function *> All = reachableFrom(F);
  All.insert(&F);
  for (Function *Part : All)
    for (const Instruction &I : instructions(*Part))
      if (Error Failure = checkInstruction(I, Allowed))
        return Failure;
  return Error::success();
}

static bool isPrivate(const Value *Address) {
  return all_of(objectsOf(Address), IsaPred<AllocaInst>);
}

bool openmp::hasSharedEffects(Instruction &I, Region &R) {
  if (!I.mayWriteToMemory() || entryOf(I) != Entry::None ||
      routineOf(I).starts_with("omp_get_wt"))
    return false;
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return !isPrivate(Store->getPointerOperand());
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I))
    return !isPrivate(Bulk->getDest());
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return true;
  if (auto *Intrinsic = dyn_cast<IntrinsicInst>(Call))
    return !Intrinsic->isAssumeLikeIntrinsic() &&
           !is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                         Intrinsic->getIntrinsicID());
  if (Function *Callee = Call->getCalledFunction())
    inferNonMandatoryLibFuncAttrs(*Callee, R.get<TargetLibraryAnalysis>());
  return !Call->getMemoryEffects()
              .getWithoutLoc(IRMemLocation::ErrnoMem)
              .onlyReadsMemory();
}

static std::string effectOf(const Instruction &I) {
  std::string Effect = "writes shared memory";
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && !isa<IntrinsicInst>(Call) && Call->getCalledFunction())
    Effect = "calls '" + displayName(*Call->getCalledFunction()) + "'";
  if (const DILocation *Location = I.getDebugLoc())
    Effect += " at line " +
              std::to_string(Location->getInlinedAtLocation()->getLine());
  return Effect;
}

Error openmp::checkTeamIndependence(Region &R) {
  // Whatever was too big or recursive to inline must not hold a construct.
  for (Function *Callee : reachableFrom(*R.F))
    if (Error Failure = checkConstructs(*Callee, {}))
      return Failure;

  R.findGuards();
  BlockSet Live = blocksThatReturn(*R.F);
  if (Live.empty())
    return leave("it never ends");
  // Many programs print the team's size, and that is no reason to refuse them.
  for (CallInst *Question : callsTo(*R.F, Entry::TeamSize))
    if (!R.isGuarded(Question->getParent()))
      return checkInstruction(*Question, {});

  for (BasicBlock *Block : Live) {
    if (R.isGuarded(Block) || R.loopAround(Block->front()))
      continue;
    for (Instruction &I : *Block)
      if (hasSharedEffects(I, R))
        return leave("every thread " + effectOf(I));
  }
  return Error::success();
}
