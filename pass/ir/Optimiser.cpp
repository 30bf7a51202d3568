#include "pass/ir/Optimiser.h"
#include "pass/ir/Operations.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace kfe;

namespace {
/// With no target, LLVM takes `exp` for as cheap as an addition, and moves it
/// out of the `if` that makes it rare. SimplifyCFG would move one instruction
/// of any valid cost.
struct DeviceCosts : TargetTransformInfoImplCRTPBase<DeviceCosts> {
  explicit DeviceCosts(const DataLayout &Layout)
      : TargetTransformInfoImplCRTPBase(Layout) {}

  InstructionCost getInstructionCost(const User *U,
                                     ArrayRef<const Value *> Operands,
                                     TTI::TargetCostKind Kind) const override {
    if (Kind == TTI::TCK_SizeAndLatency && isTranscendental(*U))
      return InstructionCost::getInvalid();
    return TargetTransformInfoImplCRTPBase::getInstructionCost(U, Operands,
                                                               Kind);
  }
};
} // namespace

struct Optimiser::Managers {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
};

Optimiser::Optimiser() : Own(std::make_unique<Managers>()) {
  TargetLibraryInfoImpl NoLibrary{Triple("spir64-unknown-unknown")};
  NoLibrary.disableAllFunctions();
  Own->Functions.registerPass([&] { return TargetLibraryAnalysis(NoLibrary); });
  Own->Functions.registerPass([] {
    return TargetIRAnalysis([](const Function &F) {
      return TargetTransformInfo(
          std::make_unique<DeviceCosts>(F.getDataLayout()));
    });
  });
  Own->Builder.registerLoopAnalyses(Own->Loops);
  Own->Builder.registerFunctionAnalyses(Own->Functions);
  Own->Builder.registerCGSCCAnalyses(Own->CallGraph);
  Own->Builder.registerModuleAnalyses(Own->Modules);
  Own->Builder.crossRegisterProxies(Own->Loops, Own->Functions, Own->CallGraph,
                                    Own->Modules);
}

Optimiser::~Optimiser() = default;

FunctionAnalysisManager &Optimiser::functionAnalyses() {
  return Own->Functions;
}

void Optimiser::forget(Function &F) { Own->Functions.clear(F, F.getName()); }

void Optimiser::run(Function &F, StringRef Pipeline) {
  FunctionPassManager Passes;
  cantFail(Own->Builder.parsePassPipeline(Passes, Pipeline));
  forget(F);
  Passes.run(F, Own->Functions);
  forget(F);
}
