#include "pass/schedule/StepPasses.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Verifier.h"
#include "pass/schedule/Catalogue.h"
#include "pass/schedule/Iterations.h"
#include "pass/schedule/analyse/Form.h"
#include "pass/schedule/transform/Transformer.h"
#include "pass/support/Stage.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// The verifier knows only what kfe-extract makes.
static bool isReadable(Module &M) {
  return any_of(M, isTransformed) || verifyKernelIR(M);
}

static bool report(Function &F, const Twine &Problem) {
  F.getContext().emitError("kfe: '" + F.getName() + "' " + Problem);
  return false;
}

static bool checkForm(Function &F, Form Expected, const Twine &Pass) {
  if (Expected == Form::Untransformed && isTransformed(F))
    return report(F, "has been transformed; run " + Pass + " first");
  if (Expected == Form::SimpleLoops && !hasSimpleLoops(F))
    return report(F, "lacks the simple loops that " + Pass +
                         " needs; run kfe-normalise before it");
  if (Expected == Form::Normal && !isNormal(F))
    return report(
        F, "is not the scalar normal form that " + Pass +
               " needs; run it after kfe-normalise, and before kfe-vectorise");
  return true;
}

static bool checkLevels(Function &F, const Step &Given) {
  for (auto [P, Number] : zip_equal(Given.Kind->Parameters, Given.Arguments))
    if (P.IsLevel && Number != NoLevel && Number >= levelCount(F))
      return report(F, "has no level " + Twine(Number) + "; they count from 0");
  return true;
}

namespace {

/// Replaces each iteration function to which the step applies with the result.
struct StepPass : Stage<StepPass> {
  StepPass(Step Given, const Target &Device)
      : Given(std::move(Given)), Device(Device) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM);

  Step Given;
  const Target &Device;
};

/// Prints an analysis for each level of each iteration function.
struct PrinterPass : Stage<PrinterPass> {
  using Printer = void (*)(const LaneShapes &);
  explicit PrinterPass(Printer Print) : Print(Print) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &);

  Printer Print;
};

} // namespace

static void takePlaceOf(Function &F, const Body &Result) {
  auto MoveHere = [&](Function &New) {
    auto &Functions = F.getParent()->getFunctionList();
    Functions.splice(F.getIterator(), Functions, New.getIterator());
    New.setLinkage(F.getLinkage());
  };
  MoveHere(*Result.F);
  Result.F->takeName(&F);
  setTransformed(*Result.F);
  for (auto [Helper, Suffix] :
       {std::pair(Result.InteriorTest, ".interior"),
        {Result.Precondition, ".precondition"},
        {Result.Survey, ".survey"},
        {Result.AddedLevels.empty() ? nullptr
                                    : Result.AddedLevels.back().Counter,
         ".count"},
        {Result.Key, ".key"},
        {Result.Demand, ".demand"}})
    if (Helper) {
      MoveHere(*Helper);
      Helper->setName(Result.F->getName() + Suffix);
      eraseInfo(*Helper);
    }
}

PreservedAnalyses StepPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (!isReadable(M))
    return PreservedAnalyses::all();
  SmallVector<Function *> Kept;
  forEachIteration(M, [&](Function &F) {
    Optimiser Passes;
    const Switches None;
    Transformer Recipes(F, {Device, Passes, None});
    std::optional<Candidate> Made;
    if (checkForm(F, Given.Kind->Expects, "kfe-" + Given.Kind->Name) &&
        checkLevels(F, Given))
      Made = Recipes.start().then(Given);
    if (Made)
      takePlaceOf(F, Made->body());
    Kept.push_back(Made ? &Made->function() : &F);
  });
  eraseIterations(M, AM, Kept);
  return PreservedAnalyses::none();
}

PreservedAnalyses PrinterPass::run(Module &M, ModuleAnalysisManager &) {
  if (!isReadable(M))
    return PreservedAnalyses::all();
  for (Function &F : make_filter_range(M, isIteration))
    if (checkForm(F, Form::SimpleLoops, "the analysis"))
      for (unsigned Level : seq(levelCount(F))) {
        errs() << "level " << Level << " of '" << F.getName() << "':\n";
        Print(LaneShapes(F, Level));
      }
  return PreservedAnalyses::all();
}

static void printUniformity(const LaneShapes &Shapes) { Shapes.print(errs()); }

static void printCosts(const LaneShapes &Shapes) {
  Optimiser Passes;
  for (const Target *Device : {&CPUTarget, &GPUTarget}) {
    estimateCost(Shapes, *Device, Passes)
        .print(errs() << "  " << Device->Name << ": ");
    errs() << '\n';
  }
}

bool kfe::schedule::addStepPassNamed(StringRef Name,
                                     ModulePassManager &Passes) {
  if (Name == "print<kfe-uniformity>" || Name == "print<kfe-cost>") {
    Passes.addPass(
        PrinterPass(Name == "print<kfe-cost>" ? printCosts : printUniformity));
    return true;
  }
  auto [Word, Arguments] = Name.split('<');
  const CatalogueEntry *Entry =
      Word.consume_front("kfe-") ? findTransformation(Word) : nullptr;
  if (!Entry || (Name.contains('<') && !Arguments.consume_back(">")))
    return false;
  Expected<Step> Parsed = Entry->Kind.parse(Arguments);
  if (!Parsed)
    reportFatalUsageError(Parsed.takeError());
  Passes.addPass(StepPass(std::move(*Parsed), Entry->Device));
  return true;
}
