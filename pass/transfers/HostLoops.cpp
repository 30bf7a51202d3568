#include "pass/transfers/HostLoops.h"
#include "pass/ir/Descriptors.h"
#include "pass/transfers/Effects.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

/// In instructions, before any optimisation.
constexpr unsigned MaxAccessorSize = 40, MaxInlined = 4000;

void transfers::gatherAllocas(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock::iterator Code = Entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(make_range(Code, Entry.end())))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Local->moveBefore(Code);
}

/// A container's `operator[]` hides the subscript, and loads the container's
/// pointer in every iteration. Returns whether any such call was in a loop.
static bool inlineAccessors(Function &F, const LoopInfo &Loops,
                            function_ref<bool(const Function &)> MayLaunch) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (isa<CallBase>(I) && Loops.getLoopFor(I.getParent()))
      Calls.push_back(cast<CallBase>(&I));
  unsigned Inlined = 0;
  while (!Calls.empty() && Inlined < MaxInlined) {
    CallBase &Call = *Calls.pop_back_val();
    Function *Callee = copyableCallee(Call);
    if (!Callee || Callee == &F || MayLaunch(*Callee) || Call.isNoInline() ||
        isEndOfHostRun(*Callee) ||
        Callee->getInstructionCount() > MaxAccessorSize ||
        !isInlineViable(*Callee).isSuccess() ||
        !AttributeFuncs::areInlineCompatible(F, *Callee) ||
        Callee->getFnAttribute("target-features") !=
            F.getFnAttribute("target-features"))
      continue;
    InlineFunctionInfo Info;
    if (!InlineFunction(Call, Info, /*MergeAttributes=*/true).isSuccess())
      continue;
    Inlined += Callee->getInstructionCount();
    append_range(Calls, Info.InlinedCallSites);
  }
  return Inlined != 0;
}

/// Whether a loop finds an array through a member or a global.
static bool loadsPointers(Function &F, const LoopInfo &Loops) {
  return any_of(instructions(F), [&](Instruction &I) {
    auto *Load = dyn_cast<LoadInst>(&I);
    return Load && Load->getType()->isPointerTy() &&
           isa<GEPOperator, GlobalVariable>(Load->getPointerOperand()) &&
           Loops.getLoopFor(I.getParent());
  });
}

static void hoistInvariants(Function &F, FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  LoopPassManager OnLoops;
  OnLoops.addPass(LoopRotatePass());
  OnLoops.addPass(LICMPass(LICMOptions()));
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(OnLoops),
                                                 /*UseMemorySSA=*/true));
  Passes.run(F, FAM);
}

/// Unoptimised code keeps counters in memory. A debugger's view of the
/// variables comes first, though.
static void promoteCounters(Function &F, DominatorTree &Dominators) {
  SmallVector<AllocaInst *> Promotable;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && isAllocaPromotable(Local) &&
        !(F.hasOptNone() && Local->isUsedByMetadata()))
      Promotable.push_back(Local);
  PromoteMemToReg(Promotable, Dominators);
}

void transfers::prepareLoops(Function &F, FunctionAnalysisManager &FAM,
                             function_ref<bool(const Function &)> MayLaunch) {
  const bool MayPromote = !F.callsFunctionThatReturnsTwice();
  if (MayPromote && !F.hasOptNone() &&
      (inlineAccessors(F, FAM.getResult<LoopAnalysis>(F), MayLaunch) ||
       loadsPointers(F, FAM.getResult<LoopAnalysis>(F))))
    hoistInvariants(F, FAM);
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  gatherAllocas(F);
  if (MayPromote && !Loops.empty())
    promoteCounters(F, Dominators);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (!L->getLoopPreheader())
      InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr, false);
}
