// Dimension 0 gets the level whose accesses coalesce best. The planner then
// looks for loads that work-items can share.

#include "pass/schedule/gpu/GPUPlan.h"
#include "pass/schedule/analyse/Accumulations.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/plan/Rules.h"
#include "pass/schedule/plan/TilePlanner.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MaxStencilLoadShare = 0.8;
/// Sharing inner loops must cut the cost of memory by this much.
constexpr double MinSharingGain = 2;
/// A body this short gets register tiles of this many iterations a side.
constexpr unsigned MaxJammedInstructions = 100, RegisterCopies = 4;

static std::string describe(const GPUPlan &Plan) {
  switch (Plan.Kind) {
  case GPUPlan::Items:
  case GPUPlan::LocalBins:
    return formatv(
        "work-items coalesced along level {0}{1}", Plan.Levels[0],
        Plan.Kind == GPUPlan::Items ? "" : ", histograms in local memory");
  case GPUPlan::Rows:
    return formatv("{0} rows of level {1} in registers", Plan.Copies,
                   Plan.Levels[1]);
  case GPUPlan::Blocks:
    return Plan.Copies == 1 ? "operands in local memory"
                            : "operands in local memory, register tiles";
  case GPUPlan::Groups:
    return "inner loops shared by a work-group";
  case GPUPlan::Teams:
    return "a work-group for each team";
  }
  llvm_unreachable("unknown mapping");
}

std::string GPUPlan::summary() const { return "GPU shape: " + describe(*this); }

void GPUPlan::print(raw_ostream &OS) const {
  OS << summary() << '\n';
  Traits.print(OS);
  OS << "  levels by dimension: ";
  interleaveComma(Levels, OS);
  if (!Tiled.empty())
    OS << "\n  tile: " << toPipeline(Tiled);
  OS << "\n  iteration: " << toPipeline(Single) << '\n';
}

static double memoryCost(const Candidate &Normal, unsigned Level) {
  const Environment &Env = Normal.environment();
  return estimateCost(LaneShapes(Normal.function(), Level), Env.Device,
                      Env.Passes)
      .Memory;
}

/// One work-item for each iteration, with the innermost level first.
static GPUPlan planItems(const Candidate &Single) {
  GPUPlan Plan{GPUPlan::Items, {}, Single.recipe()};
  append_range(Plan.Levels, reverse(seq(levelCount(Single.function()))));
  return Plan;
}

/// Moves the level whose accesses coalesce best to dimension 0.
static void coalesce(GPUPlan &Plan, const Candidate &Normal) {
  SmallVector<double> Costs;
  for (unsigned Level : Plan.Levels)
    Costs.push_back(memoryCost(Normal, Level));
  auto *Cheapest = Plan.Levels.begin() + (min_element(Costs) - Costs.begin());
  std::rotate(Plan.Levels.begin(), Cheapest, Cheapest + 1);
}

// Each of these rules returns whether it has changed the plan.

static bool useLocalBins(GPUPlan &Plan, const Candidate &Normal) {
  const Environment &Env = Normal.environment();
  unsigned Count =
      count_if(parametersIn(Role::Array, Normal.function()),
               [](Argument *Array) { return accumulationOf(*Array); });
  if (Count == 0 || !Env.allows(rule::LocalHistograms))
    return false;
  Plan.Kind = GPUPlan::LocalBins;
  // A quarter of the local memory leaves room for other groups.
  Plan.Traits.MaxCopyBytes = Env.Device.LocalBytes / 4 / PowerOf2Ceil(Count);
  Plan.Traits.Flags |= KFE_VARIANT_LONG_CHUNKS;
  return true;
}

static bool useGroups(GPUPlan &Plan, const Candidate &Normal) {
  // The group's work-items need a dimension of their own.
  if (Plan.Levels.size() == KFE_MAX_LEVELS)
    return false;
  std::optional<Candidate> Shared = Normal.then(ShareInnerLoops());
  if (!Shared || Shared->body().Estimate.Memory * MinSharingGain >=
                     memoryCost(Normal, Plan.Levels[0]))
    return false;
  Plan.Kind = GPUPlan::Groups;
  Plan.Single = Shared->recipe();
  Plan.Side = sharingItems(Normal.environment().Device);
  sort(Plan.Levels);
  return true;
}

static std::optional<GPUPlan> planTeams(const Candidate &Source) {
  std::optional<Candidate> Mapped = Source.then(MapThreads());
  if (!Mapped || levelCount(Source.function()) == KFE_MAX_LEVELS)
    return std::nullopt;
  GPUPlan Plan = planItems(*Mapped);
  Plan.Kind = GPUPlan::Teams;
  Plan.Traits.Flags |= KFE_VARIANT_TEAMS;
  return Plan;
}

static bool useBlocks(GPUPlan &Plan, const Candidate &Normal) {
  const Target &Device = Normal.environment().Device;
  const unsigned X = Plan.Levels[0],
                 Y = Plan.Levels.size() > 1 ? Plan.Levels[1] : NoLevel;
  const unsigned Side = Y == NoLevel ? 2 * Device.WarpSize
                                     : 1U << (Log2_32(Device.GroupSize) / 2);
  const Step Stage = StageInLocalMemory(Side, X, Y);
  Candidate Unrolled = Normal.thenAnyOf(UnrollShortLoops());
  std::optional<Candidate> Staged = Unrolled.then(Stage);
  if (!Staged)
    return false;
  if (Y != NoLevel &&
      Unrolled.function().getInstructionCount() <= MaxJammedInstructions)
    if (auto Jammed =
            Unrolled.then({UnrollAndJam(X, RegisterCopies, Side),
                           UnrollAndJam(Y, RegisterCopies, Side), Stage})) {
      Staged = Jammed;
      Plan.Copies = RegisterCopies;
    }
  Plan.Kind = GPUPlan::Blocks;
  Plan.Tiled = Staged->recipe();
  Plan.Side = Side;
  return true;
}

static bool useRows(GPUPlan &Plan, const Candidate &Normal) {
  Function &F = Normal.function();
  if (Plan.Levels.size() == 1 || !F.getReturnType()->isVoidTy())
    return false;
  const unsigned Level = Plan.Levels[1];
  Candidate Interior =
      Normal.thenAnyOf({PeelBoundaries(Level), UnrollShortLoops()});
  auto Jammed =
      jamStencil(Interior, Level, IsaPred<LoadInst>, MaxStencilLoadShare);
  if (!Jammed)
    return false;
  Plan.Kind = GPUPlan::Rows;
  Plan.Tiled = Jammed->recipe();
  Plan.Copies = StencilRows;
  return true;
}

GPUPlan kfe::schedule::planPlainGPU(const Candidate &Source) {
  GPUPlan Plan = planItems(Source);
  if (Plan.Levels.size() > 1)
    if (auto Normal = prepare(Source, /*Disjoint=*/false))
      coalesce(Plan, *Normal);
  return Plan;
}

std::optional<GPUPlan> kfe::schedule::planTunedGPU(Transformer &Recipes) {
  const Candidate Source = Recipes.start();
  if (std::optional<GPUPlan> Teams = planTeams(Source))
    return Teams;
  const bool Disjoint = gainsFromDisjointArrays(Source);
  if (!Disjoint && levelCount(Source.function()) == 1)
    return std::nullopt;
  std::optional<Candidate> Normal = prepare(Source, Disjoint);
  if (!Normal)
    return std::nullopt;
  GPUPlan Plan = planItems(*Normal);
  coalesce(Plan, *Normal);
  if (Disjoint)
    Plan.Traits.Flags |= KFE_VARIANT_DISJOINT;

  if (Disjoint && useLocalBins(Plan, *Normal))
    return Plan;
  // The other mappings give a work-item no copy of a section.
  if (hasSectionReduction(Normal->function()))
    return std::nullopt;
  if (Disjoint && (useGroups(Plan, *Normal) || useBlocks(Plan, *Normal)))
    return Plan;
  return useRows(Plan, *Normal) ? std::optional(Plan) : std::nullopt;
}
