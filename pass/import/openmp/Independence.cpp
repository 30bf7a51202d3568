// An imported region runs as a team of one, whose loops are shared out anew.
// That keeps its meaning only if nothing in it depends on the team. Outside its
// loops and its `single` blocks, which run once in any team, every thread runs
// the same code, so that code must have no effects of its own.

#include "pass/import/openmp/Region.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

static Error checkInstruction(const Instruction &I, ArrayRef<Entry> Allowed) {
  Entry Kind = entryOf(I);
  if (Kind != Entry::None && !is_contained(Allowed, Kind))
    return leave("its region uses " + describe(cast<CallBase>(I)) +
                     ", which depends on threads",
                 "use 'atomic' or a reduction instead, or give the loop a "
                 "region of its own");
  for (const Value *Operand : I.operands())
    if (auto *Global = dyn_cast<GlobalValue>(Operand);
        Global && Global->isThreadLocal())
      return leave("its region uses '" + sourceName(*Global) +
                       "', of which each thread has its own",
                   "make it a local or a shared variable");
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

/// Adds the blocks that are entered only if \p Flag is not zero.
static void addGuarded(Value &Flag, Guard::Kind Of, Region &R) {
  for (User *U : Flag.users()) {
    if (auto *Switch = dyn_cast<SwitchInst>(U))
      for (auto Case : Switch->cases())
        if (!Case.getCaseValue()->isZero())
          R.Guards.push_back(
              {Of, {Switch->getParent(), Case.getCaseSuccessor()}});
    if (match(U, m_SpecificICmp(ICmpInst::ICMP_NE, m_Value(), m_Zero())))
      for (User *Test : U->users())
        if (auto *Branch = dyn_cast<BranchInst>(Test))
          R.Guards.push_back(
              {Of, {Branch->getParent(), Branch->getSuccessor(0)}});
  }
}

void openmp::findGuards(Region &R) {
  for (Instruction &I : instructions(*R.F))
    if (entryOf(I) == Entry::OneThread)
      addGuarded(I, Guard::OneThread, R);
    else if (entryOf(I) == Entry::Reduce)
      addGuarded(I, Guard::Reduction, R);
    else
      for (LoadInst *IsLast : askedIfLast(I))
        addGuarded(*IsLast, Guard::LastIteration, R);
}

static bool isPrivate(const Value *Address) {
  return all_of(objectsOf(Address), IsaPred<AllocaInst>);
}

bool openmp::hasSharedEffects(Instruction &I, Region &R) {
  if (!I.mayWriteToMemory() || entryOf(I) != Entry::None)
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
    Effect = "calls '" + demangle(Call->getCalledFunction()->getName()) + "'";
  if (const DILocation *Location = I.getDebugLoc())
    Effect += " at line " +
              std::to_string(Location->getInlinedAtLocation()->getLine());
  return Effect;
}

/// The blocks from which the region can still end. The others abort.
static BlockSet liveBlocks(Function &F) {
  BlockSet Live;
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()))
      Live.insert(&Block);
  for (size_t Next = 0; Next < Live.size(); ++Next)
    Live.insert_range(predecessors(Live[Next]));
  return Live;
}

Error openmp::checkTeamIndependence(Region &R) {
  // Whatever was too big or recursive to inline must not hold a construct.
  for (Function *Callee : reachableFrom(*R.F))
    if (Error Failure = checkConstructs(*Callee, {}))
      return Failure;

  findGuards(R);
  auto Live = liveBlocks(*R.F);
  if (Live.empty())
    return leave("its region never ends", "leave it by its closing brace");
  // Many programs print the team's size, and that is no reason to refuse them.
  for (CallInst *Question : callsTo(*R.F, Entry::TeamSize))
    if (!R.isGuarded(Question->getParent()))
      return checkInstruction(*Question, {});

  for (BasicBlock *Block : Live) {
    if (R.isGuarded(Block) || R.loopAround(Block->front()))
      continue;
    for (Instruction &I : *Block)
      if (hasSharedEffects(I, R))
        return leave("every thread of its region " + effectOf(I) +
                         ", outside any worksharing loop",
                     "move that into 'single', or out of the region");
  }
  return Error::success();
}
