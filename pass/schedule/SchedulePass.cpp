// kfe-schedule: replaces each iteration function with the kernels of its
// variants. docs/scheduling.md describes the shapes.

#include "pass/schedule/SchedulePass.h"
#include "pass/ir/Cloning.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/Catalogue.h"
#include "pass/schedule/Iterations.h"
#include "pass/schedule/cpu/CPUPlan.h"
#include "pass/schedule/gpu/GPUPlan.h"
#include "pass/schedule/plan/Rules.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

#define DEBUG_TYPE "kfe-schedule"

STATISTIC(NumTuned, "Number of tuned variants");
STATISTIC(NumPlain, "Number of plain variants");

// NOLINTBEGIN(bugprone-throwing-static-initialization): how LLVM does it.
static cl::opt<bool> Tunes(
    "kfe-tune", cl::init(true),
    cl::desc("Build tuned variants of each loop, as well as the plain ones"));
static cl::list<std::string>
    Disabled("kfe-disable", cl::CommaSeparated, cl::value_desc("name,..."),
             cl::desc("Plan without these transformations and rules"));
static cl::list<std::string> Printed(
    "kfe-print-after", cl::CommaSeparated, cl::value_desc("name,..."),
    cl::desc(
        "Print the result whenever a planner tries these transformations"));
static cl::opt<bool> PlansWide(
    "kfe-plan-for-avx512",
    cl::desc("Plan the CPU shape for AVX-512, whatever the host code is for"));
static cl::opt<bool> PrintsPlans("kfe-print-plan",
                                 cl::desc("Print the plan of each variant"));
// NOLINTEND(bugprone-throwing-static-initialization)

/// Returns the names that \p Option lists, and reports those not in \p Known.
static StringSet<> readNames(const cl::list<std::string> &Option,
                             ArrayRef<StringRef> Known, LLVMContext &Context) {
  StringSet<> Names;
  for (const std::string &Name : Option)
    if (is_contained(Known, Name))
      Names.insert(Name);
    else
      Context.emitError("kfe: -" + Option.ArgStr + " has the unknown name '" +
                        Name + "'; use one of " + join(Known, ", "));
  return Names;
}

static Switches readSwitches(LLVMContext &Context) {
  SmallVector<StringRef> Known;
  for (const CatalogueEntry &Entry : catalogue())
    Known.push_back(Entry.Kind.Name);
  Switches Asked;
  Asked.Printed = readNames(Printed, Known, Context);
  append_range(Known, rule::All);
  Asked.Disabled = readNames(Disabled, Known, Context);
  return Asked;
}

namespace {

/// A variant beside the tuned one, for launches that this does not suit.
template <typename Plan> struct Special {
  std::optional<Plan> (*PlanFrom)(Transformer &, const Plan &Tuned);
  StringLiteral Ending, Remark;
  bool GoesFirst = true;
};

constexpr Special<GPUPlan> GPUSpecials[] = {
    {planSplitGPU, "_split", "very few iterations split into kernels"},
    {planFewIterationsGPU, "_few", "more work-items for few iterations"},
    {planGlobalBinsGPU, "_wide", "large histograms in global memory",
     /*GoesFirst=*/false},
    {planPointwiseGPU, "_aliased", "also for arrays that share memory",
     /*GoesFirst=*/false}};

/// Builds the variants of one loop, best first.
class VariantBuilder {
public:
  VariantBuilder(Function &Iteration, const Switches &Asked)
      : Iteration(Iteration), Asked(Asked) {}

  template <typename Plan>
  void buildShape(const Target &Device, uint64_t ShapeFlags, StringRef Suffix,
                  std::optional<Plan> (*PlanTuned)(Transformer &),
                  Plan (*PlanPlain)(const Candidate &),
                  ArrayRef<Special<Plan>> Specials = {});

private:
  Function &withThreadsInTurn();

  Function &Iteration;
  const Switches &Asked;
  Optimiser Passes;
  int64_t VariantCount = 0;
};

} // namespace

/// A team's memory needs no atomics if one work-item runs all its threads.
Function &VariantBuilder::withThreadsInTurn() {
  auto IsPrivateAtomic = [](Instruction &I) {
    return I.isAtomic() && isa<AllocaInst>(rootOf(addressOf(I)));
  };
  if (none_of(instructions(Iteration), IsPrivateAtomic))
    return Iteration;
  Function &Copy = *clone(Iteration);
  for (Instruction &I : make_early_inc_range(instructions(Copy)))
    if (IsPrivateAtomic(I))
      removeAtomicity(I);
  Passes.run(Copy, "mem2reg");
  return Copy;
}

template <typename Plan>
void VariantBuilder::buildShape(const Target &Device, uint64_t ShapeFlags,
                                StringRef Suffix,
                                std::optional<Plan> (*PlanTuned)(Transformer &),
                                Plan (*PlanPlain)(const Candidate &),
                                ArrayRef<Special<Plan>> Specials) {
  Transformer Recipes(Device.GroupSize > 1 ? Iteration : withThreadsInTurn(),
                      {Device, Passes, Asked});
  auto Build = [&](const Plan &Chosen, StringRef Ending) {
    KernelRecord Record;
    Record.Name = (infoOf(Iteration).Name + Suffix + Ending).str();
    Record.Variant = ++VariantCount;
    Record.VariantFlags = ShapeFlags | Chosen.Traits.Flags;
    Record.MaxCopyBytes = Chosen.Traits.MaxCopyBytes;
    Record.MaxReach = Chosen.Traits.MaxReach;
    if (PrintsPlans)
      Chosen.print(errs() << Record.Name << ": ");
    buildKernels(Chosen, Recipes, Record);
  };

  std::optional<Plan> Tuned = Tunes ? PlanTuned(Recipes) : std::nullopt;
  Plan Plain = PlanPlain(Recipes.start());
  if (auto InPlace = Tunes ? withoutCopies(Recipes.start()) : std::nullopt) {
    Tuned = Tuned.value_or(Plain);
    if (Tuned->Traits.MaxCopyBytes == 0)
      Tuned->Traits.MaxCopyBytes = MaxPrivatisedBytes;
    Plain = PlanPlain(*InPlace);
  }
  OptimizationRemark Remark("kfe", "Scheduled", loopLocation(Iteration),
                            &Iteration.getEntryBlock());
  Remark << Tuned.value_or(Plain).summary();
  auto BuildSpecials = [&](bool GoFirst) {
    for (const Special<Plan> &Each : Specials)
      if (auto Other = Each.GoesFirst == GoFirst
                           ? Each.PlanFrom(Recipes, *Tuned)
                           : std::nullopt) {
        Build(*Other, Each.Ending);
        Remark << "; " << Each.Remark;
        ++NumTuned;
      }
  };
  if (Tuned) {
    BuildSpecials(/*GoFirst=*/true);
    Build(*Tuned, "");
    ++NumTuned;
    BuildSpecials(/*GoFirst=*/false);
  }
  Build(Plain, Tuned ? "_plain" : "");
  ++NumPlain;
  Iteration.getContext().diagnose(Remark);
}

PreservedAnalyses SchedulePass::run(Module &M, ModuleAnalysisManager &AM) {
  if (none_of(M, isIteration))
    return PreservedAnalyses::all();
  const Switches Asked = readSwitches(M.getContext());
  forEachIteration(M, [&](Function &Iteration) {
    VariantBuilder Variants(Iteration, Asked);
    const bool IsWide = PlansWide || hasFeature(Iteration, "avx512f");
    Variants.buildShape(IsWide ? WideCPUTarget : CPUTarget, 0, "", planTunedCPU,
                        planPlainCPU);
    Variants.buildShape<GPUPlan>(GPUTarget, KFE_VARIANT_GPU, "_gpu",
                                 planTunedGPU, planPlainGPU, GPUSpecials);
  });
  eraseIterations(M, AM);
  return PreservedAnalyses::none();
}
