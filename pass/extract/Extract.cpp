// kfe-extract. Each parallel loop becomes
//
//   if (!launcher(live-ins, &live-outs))
//     the loop, as it was;
//
// and a refused loop is preceded by a call that tells libkfe so.

#include "kfe/abi.h"
#include "pass/Passes.h"
#include "pass/analyse/Markers.h"
#include "pass/analyse/Names.h"
#include "pass/analyse/PlainOperations.h"
#include "pass/extract/Launcher.h"
#include "pass/extract/PoolLookup.h"
#include "pass/extract/Remarks.h"
#include "pass/extract/Runtime.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

namespace {
/// The change to make to the host once every loop has been analysed. Until then
/// a function must stay as it is, because another loop may inline it.
struct HostEdit {
  BasicBlock *Preheader;
  DebugLoc Place;
  GlobalVariable *Descriptor = nullptr;
  kfe_host_cause Cause = KFE_HOST_REFUSED;
  Function *Launcher = nullptr;
  SmallVector<WeakTrackingVH> LiveIns = {};
  BasicBlock *Exit = nullptr;
};
} // namespace

static std::string kernelName(const HostLoop &Loop) {
  if (!Loop.Clauses.KernelName.empty())
    return Loop.Clauses.KernelName;
  std::string Function =
      displayName(*Loop.Sequential->getHeader()->getParent());
  // Without the template's arguments, scope and result type.
  StringRef Name = StringRef(Function).split('<').first;
  Name = Name.substr(Name.find_last_of(": ") + 1);
  return (Name + "_" + Twine(Loop.Clauses.Place.Line)).str();
}

static HostEdit extractLoop(const HostLoop &Loop,
                            FunctionAnalysisManager &FAM) {
  HostEdit Edit{Loop.Sequential->getLoopPreheader(),
                Loop.Sequential->getStartLoc()};
  std::string Name = kernelName(Loop);
  ScratchLoop Copy(Loop, FAM);
  Expected<ParallelLoop> Parallel = analyseLoop(Copy);
  if (!Parallel) {
    handleAllErrors(Parallel.takeError(), [&](const Refusal &Why) {
      Edit.Descriptor = createRefusedDescriptor(Loop, Name, Why.message());
      if (Why.reason() == Reason::NeverRuns)
        Edit.Cause = KFE_HOST_EMPTY;
      else
        warnOfRefusal(Loop, Why);
    });
    return Edit;
  }

  remarkOnExtraction(*Parallel, Name);
  State Carried(*Parallel);
  Iteration Body = createIteration(*Parallel, Carried, Name + ".iteration");
  Extraction Parts{*Parallel, Carried, Body,
                   createInspector(*Parallel, *Body.F, Name + ".inspect"),
                   Name};
  expandPoolLookups(*Parallel, *Body.F);
  Edit.Descriptor = createDescriptor(Parts);
  Edit.Launcher = createLauncher(Parts, *Edit.Descriptor);
  Edit.LiveIns = Copy.LiveIns;
  Edit.Exit = Copy.Exits[constantOperand(*Parallel->Loops.Exit, 0)].second;
  return Edit;
}

static void apply(const HostEdit &Edit) {
  BasicBlock *Before = Edit.Preheader;
  IRBuilder<> Builder(Before->getTerminator());
  Builder.SetCurrentDebugLocation(Edit.Place);
  if (!Edit.Launcher) {
    callRuntime(Builder, "kfe_run_on_host", Builder.getVoidTy(),
                {Edit.Descriptor, Builder.getInt64(Edit.Cause)});
    return;
  }

  Function &Host = *Before->getParent();
  Type *Results = StructType::get(
      Host.getContext(), map_to_vector(Edit.Exit->phis(), [](PHINode &Phi) {
        return Phi.getType();
      }));
  SmallVector<Value *> Arguments(Edit.LiveIns.begin(), Edit.LiveIns.end());
  Arguments.push_back(
      new AllocaInst(Results, 0, "live_outs", Host.getEntryBlock().begin()));
  Value *Launched = Builder.CreateCall(Edit.Launcher, Arguments, "launched");

  BasicBlock *Sequential = SplitBlock(Before, Before->getTerminator());
  Sequential->setName("on_host");
  auto *Done =
      BasicBlock::Create(Host.getContext(), "on_device", &Host, Sequential);
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(Done, Sequential, Launched));
  Builder.SetInsertPoint(Done);
  for (auto [Index, Phi] : enumerate(Edit.Exit->phis()))
    Phi.addIncoming(Builder.CreateLoad(Phi.getType(),
                                       Builder.CreateStructGEP(
                                           Results, Arguments.back(), Index)),
                    Done);
  Builder.CreateBr(Edit.Exit);
}

PreservedAnalyses ExtractPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (!hasAnnotations(M) || !verifyAnnotations(M))
    return PreservedAnalyses::all();
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  // Messages and kernels take the user's names from values.
  M.getContext().setDiscardValueNames(false);

  SmallVector<Function *> Hosts, UsersOwn(make_pointer_range(M));
  copy_if(UsersOwn, std::back_inserter(Hosts),
          [](Function *F) { return hasParallelLoop(*F); });
  std::vector<HostLoop> Loops;
  for (Function *Host : Hosts)
    append_range(Loops, takeHostLoops(*Host, FAM));
  SmallVector<HostEdit, 0> Edits;
  for (const HostLoop &Loop : Loops)
    Edits.push_back(extractLoop(Loop, FAM));
  eraseMarkerDeclarations(M);

  for (Function *Host : Hosts)
    eraseLoopAnnotations(*Host, FAM.getResult<LoopAnalysis>(*Host));
  for (const HostEdit &Edit : Edits)
    apply(Edit);
  for (Function *F : UsersOwn)
    for (Instruction &I : make_early_inc_range(instructions(*F)))
      if (isAtomicForKFEOnly(I))
        removeAtomicity(I);
  return PreservedAnalyses::none();
}
