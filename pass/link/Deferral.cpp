#include "pass/link/Deferral.h"
#include "annotations/Annotations.h"
#include "pass/import/auto/FindLoops.h"
#include "pass/import/openmp/OpenMP.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace kfe;

static cl::opt<bool>
    Enabled("kfe-defer", cl::ValueDisallowed,
            cl::desc("Leave extraction and optimisation to the link"));

bool kfe::defersToLink() { return Enabled; }

/// Nothing defines this symbol, so a linker that does not run KFE prints it.
static constexpr char Reminder[] =
    "kfe: link this file with kfe-cc, kfe-c++ or kfe-fortran, and -flto";

/// LLVM cannot be told to skip its pipeline, so that runs on an empty module.
static thread_local std::unique_ptr<Module> SetAside;

static void moveContents(Module &From, Module &To) {
  To.getFunctionList().splice(To.end(), From.getFunctionList());
  auto Move = [&](auto Values, auto Insert) {
    for (auto &Each : make_early_inc_range(Values)) {
      Each.removeFromParent();
      Insert(&Each);
    }
  };
  Move(From.globals(), [&](auto *V) { To.insertGlobalVariable(V); });
  Move(From.aliases(), [&](auto *V) { To.insertAlias(V); });
  Move(From.ifuncs(), [&](auto *V) { To.insertIFunc(V); });
}

static void addReminder(Module &M) {
  Constant *Missing =
      M.getOrInsertGlobal(Reminder, Type::getInt8Ty(M.getContext()));
  appendToUsed(M, new GlobalVariable(M, Missing->getType(), true,
                                     GlobalValue::PrivateLinkage, Missing,
                                     "kfe.reminder"));
}

PreservedAnalyses DeferPass::run(Module &M, ModuleAnalysisManager &) {
  if (!M.getModuleFlag(DeferredFlag))
    M.addModuleFlag(Module::Max, DeferredFlag, Level.getSpeedupLevel());
  // With the flags of full LTO, the linker merges the file with the others.
  M.setModuleFlag(Module::Error, "ThinLTO", 0U);
  M.setModuleFlag(Module::Error, "EnableSplitLTOUnit", 1U);
  const bool Searches = requestSearch(M);
  if (requestOpenMPImport(M) || Searches || hasAnnotations(M))
    addReminder(M);
  SetAside = std::make_unique<Module>("", M.getContext());
  moveContents(M, *SetAside);
  return PreservedAnalyses::none();
}

PreservedAnalyses RestoreDeferredPass::run(Module &M, ModuleAnalysisManager &) {
  assert(SetAside && "DeferPass must come first");
  moveContents(*SetAside, M);
  SetAside.reset();
  return PreservedAnalyses::none();
}

PreservedAnalyses ResumePass::run(Module &M, ModuleAnalysisManager &AM) {
  auto *Flag =
      mdconst::extract_or_null<ConstantInt>(M.getModuleFlag(DeferredFlag));
  if (!Flag)
    return PreservedAnalyses::all();
  const OptimizationLevel Levels[] = {
      OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
      OptimizationLevel::O3};
  // The plugin's own stages are part of it.
  return Builder.buildPerModuleDefaultPipeline(Levels[Flag->getLimitedValue(3)])
      .run(M, AM);
}

PreservedAnalyses EndDeferralPass::run(Module &M, ModuleAnalysisManager &) {
  GlobalVariable *Missing = M.getGlobalVariable(Reminder);
  if (!Missing)
    return PreservedAnalyses::all();
  SmallVector<User *> Reminders(Missing->users());
  removeFromUsedLists(M,
                      [&](Constant *C) { return is_contained(Reminders, C); });
  for (User *Each : Reminders)
    cast<GlobalVariable>(Each)->eraseFromParent();
  Missing->eraseFromParent();
  return PreservedAnalyses::none();
}
