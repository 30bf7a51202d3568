// Every inner loop that is provably parallel becomes a level, if need be in a
// kernel of its own. Dimension 0 gets the level whose accesses coalesce best.
// The planner then looks for loads that work-items can share.

#include "pass/schedule/gpu/GPUPlan.h"
#include "pass/schedule/analyse/Accumulations.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/plan/Rules.h"
#include "pass/schedule/plan/TilePlanner.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MaxStencilLoadShare = 0.8;
/// Sharing inner loops must cut the cost of memory by this much. It may raise
/// it, if large work arrays then move from global memory to local.
constexpr double MinSharingGain = 2, MinGainWithWorkArrays = 0.5;
/// A body this short gets register tiles of this many iterations a side.
constexpr unsigned MaxJammedInstructions = 100, RegisterCopies = 4;
/// A group merges its updates by comparing each with all the others. For so few
/// bytes, the plain variant's copy for each work-item is cheaper.
constexpr unsigned FewMergedBytes = 128;
/// A compute unit runs this many groups at once, and is busy with this many
/// work-items.
constexpr double GroupsPerUnit = 8, BusyItemsPerUnit = 256;
/// A group must finish an iteration this much sooner than one work-item would.
constexpr double MinGroupSpeedup = 1.5;

static std::string describeMapping(const KernelPlan &Plan) {
  switch (Plan.Kind) {
  case KernelPlan::Items:
  case KernelPlan::LocalBins:
    return formatv(
        "work-items coalesced along level {0}{1}", Plan.Levels[0],
        Plan.Kind == KernelPlan::Items ? "" : ", histograms in local memory");
  case KernelPlan::Merged:
    return "a copy of each section for a work-group";
  case KernelPlan::Rows:
    return formatv("{0} rows of level {1} in registers", Plan.Copies,
                   Plan.Levels[1]);
  case KernelPlan::Blocks:
    return Plan.Copies == 1 ? "operands in local memory"
                            : "operands in local memory, register tiles";
  case KernelPlan::Groups:
    return "inner loops shared by a work-group";
  case KernelPlan::Teams:
    return "a work-group for each team";
  }
  llvm_unreachable("unknown mapping");
}

std::string kfe::schedule::describe(const KernelPlan &Plan) {
  if (Plan.AddedLevels == 0)
    return describeMapping(Plan);
  return describeMapping(Plan) + (Plan.AddedLevels == 1
                                      ? ", inner loop made a level"
                                      : ", inner loops made levels");
}

std::string GPUPlan::summary() const {
  return "GPU shape: " + join(map_range(Kernels, describe), "; then ");
}

void GPUPlan::print(raw_ostream &OS) const {
  OS << summary() << '\n';
  Traits.print(OS);
  for (const KernelPlan &Each : Kernels) {
    OS << "  levels by dimension: ";
    interleaveComma(Each.Levels, OS);
    if (Each.MaxIterationsPerUnit)
      OS << "\n  iterations: under " << Each.MaxIterationsPerUnit << " a unit";
    if (!Each.Tiled.empty())
      OS << "\n  tile: " << toPipeline(Each.Tiled);
    OS << "\n  iteration: " << toPipeline(Each.Single) << '\n';
  }
}

static double memoryCost(const Candidate &Normal, unsigned Level) {
  const Environment &Env = Normal.environment();
  return estimateCost(LaneShapes(Normal.function(), Level), Env.Device,
                      Env.Passes)
      .Memory;
}

/// One work-item for each iteration, with the innermost level first.
static KernelPlan planItems(const Candidate &Single) {
  KernelPlan Plan{KernelPlan::Items, {}, Single.recipe()};
  append_range(Plan.Levels, reverse(seq(levelCount(Single.function()))));
  Plan.AddedLevels = Single.body().AddedLevels.size();
  return Plan;
}

/// Moves the level whose accesses coalesce best to dimension 0.
static void coalesce(KernelPlan &Plan, const Candidate &Normal) {
  SmallVector<double> Costs;
  for (unsigned Level : Plan.Levels)
    Costs.push_back(memoryCost(Normal, Level));
  auto *Cheapest = Plan.Levels.begin() + (min_element(Costs) - Costs.begin());
  std::rotate(Plan.Levels.begin(), Cheapest, Cheapest + 1);
}

static bool hasLargeWorkArray(const Candidate &Normal) {
  const Target &Device = Normal.environment().Device;
  return any_of(Normal.function().getEntryBlock(), [&](Instruction &I) {
    auto *Array = dyn_cast<AllocaInst>(&I);
    const uint64_t Bytes =
        Array ? *Array->getAllocationSize(I.getDataLayout()) : 0;
    return Device.PrivateBytes < Bytes && Bytes <= Device.LocalBytes / 4;
  });
}

// Each of these rules returns whether it has changed the plan.

static bool useLocalBins(KernelPlan &Plan, const Candidate &Normal,
                         VariantTraits &Traits) {
  const Environment &Env = Normal.environment();
  unsigned Count =
      count_if(parametersIn(Role::Array, Normal.function()),
               [](Argument *Array) { return accumulationOf(*Array); });
  if (Count == 0 || !Env.allows(rule::LocalHistograms))
    return false;
  Plan.Kind = KernelPlan::LocalBins;
  // A quarter of the local memory leaves room for other groups.
  const uint64_t Room = Env.Device.LocalBytes / 4 / PowerOf2Ceil(Count);
  Traits.MaxCopyBytes =
      std::min(Room, Traits.MaxCopyBytes ? Traits.MaxCopyBytes : Room);
  Traits.Flags |= KFE_VARIANT_LONG_CHUNKS;
  return true;
}

static void useMergedUpdates(KernelPlan &Plan, const Candidate &Normal) {
  if (std::optional<Candidate> Merged = Normal.then(MergeUpdates())) {
    Plan.Kind = KernelPlan::Merged;
    Plan.Single = Merged->recipe();
    Plan.FewCopyBytes = FewMergedBytes;
  }
}

static std::optional<Candidate> shareInGroups(const Candidate &Normal) {
  // The group's work-items need a dimension of their own.
  return levelCount(Normal.function()) < KFE_MAX_LEVELS
             ? Normal.then(ShareInnerLoops())
             : std::nullopt;
}

static KernelPlan planGroups(const Candidate &Shared) {
  KernelPlan Plan = planItems(Shared);
  Plan.Kind = KernelPlan::Groups;
  Plan.Side = sharingItems(Shared.environment().Device);
  sort(Plan.Levels);
  return Plan;
}

static bool useGroups(KernelPlan &Plan, const Candidate &Normal) {
  std::optional<Candidate> Shared = shareInGroups(Normal);
  const double MinGain =
      hasLargeWorkArray(Normal) ? MinGainWithWorkArrays : MinSharingGain;
  if (!Shared || Shared->body().Estimate.Memory * MinGain >=
                     memoryCost(Normal, Plan.Levels[0]))
    return false;
  Plan = planGroups(*Shared);
  return true;
}

static std::optional<KernelPlan> planTeams(const Candidate &Source) {
  std::optional<Candidate> Mapped = Source.then(MapThreads());
  if (!Mapped || levelCount(Source.function()) == KFE_MAX_LEVELS)
    return std::nullopt;
  KernelPlan Plan = planItems(*Mapped);
  Plan.Kind = KernelPlan::Teams;
  return Plan;
}

static bool useBlocks(KernelPlan &Plan, const Candidate &Normal,
                      unsigned Copies = RegisterCopies) {
  const Target &Device = Normal.environment().Device;
  const unsigned X = Plan.Levels[0],
                 Y = Plan.Levels.size() > 1 ? Plan.Levels[1] : NoLevel;
  const unsigned Side = Y == NoLevel ? 4 * Device.WarpSize
                                     : 1U << (Log2_32(Device.GroupSize) / 2);
  const Step Stage = StageInLocalMemory(Side, X, Y);
  Candidate Unrolled = Normal.thenAnyOf(UnrollShortLoops());
  std::optional<Candidate> Staged = Unrolled.then(Stage);
  const bool SharesLoads = Staged.has_value();
  if (!Staged && Y != NoLevel)
    Staged = Normal.thenAnyOf({PeelBoundaries(X), UnrollShortLoops()})
                 .then(ExchangeLoads(Side, X, Y));
  if (!Staged)
    return false;
  if (SharesLoads && Y != NoLevel &&
      Unrolled.function().getInstructionCount() <= MaxJammedInstructions)
    if (auto Jammed = Unrolled.then({UnrollAndJam(X, Copies, Side),
                                     UnrollAndJam(Y, Copies, Side), Stage})) {
      Staged = Jammed;
      Plan.Copies = Copies;
    }
  Plan.Kind = KernelPlan::Blocks;
  Plan.Tiled = Staged->recipe();
  Plan.Side = Side;
  return true;
}

static bool useRows(KernelPlan &Plan, const Candidate &Normal) {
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
  Plan.Kind = KernelPlan::Rows;
  Plan.Tiled = Jammed->recipe();
  Plan.Copies = StencilRows;
  return true;
}

GPUPlan kfe::schedule::planPlainGPU(const Candidate &Source) {
  KernelPlan Plan = planItems(Source);
  if (Plan.Levels.size() > 1)
    if (auto Normal = prepare(Source, /*Disjoint=*/false))
      coalesce(Plan, *Normal);
  return {{Plan}};
}

static KernelPlan planKernel(const Candidate &Normal, VariantTraits &Traits) {
  KernelPlan Plan = planItems(Normal);
  coalesce(Plan, Normal);
  const bool Disjoint = Traits.Flags & KFE_VARIANT_DISJOINT;
  // The other mappings give a work-item no copy of a section.
  if (hasSectionReduction(Normal.function()))
    useMergedUpdates(Plan, Normal);
  else if (!Disjoint || !(useLocalBins(Plan, Normal, Traits) ||
                          useGroups(Plan, Normal) || useBlocks(Plan, Normal)))
    useRows(Plan, Normal);
  return Plan;
}

/// Whether no level suits all of the accesses.
static bool isTransposition(const Candidate &Source) {
  const unsigned Levels = levelCount(Source.function());
  std::optional<Candidate> Normal =
      Levels > 1 ? prepare(Source, /*Disjoint=*/false) : std::nullopt;
  return Normal && all_of(seq(Levels), [&](unsigned Level) {
           const LaneShapes Shapes(Normal->function(), Level);
           return any_of(instructions(Normal->function()),
                         [&](Instruction &I) { return isStrided(I, Shapes); });
         });
}

static SmallVector<Candidate> partsOf(const Candidate &Nest, bool Carry) {
  SmallVector<Candidate> Parts;
  while (auto Part = Nest.then(Distribute(Parts.size(), Carry)))
    Parts.push_back(*Part);
  return Parts;
}

/// \p Kernels, if one has more levels than \p Nest; else that alone.
static SmallVector<Candidate> ifDeeper(SmallVector<Candidate> Kernels,
                                       const Candidate &Nest) {
  const bool Gains = any_of(Kernels, [&](const Candidate &Each) {
    return levelCount(Each.function()) > levelCount(Nest.function());
  });
  return Gains ? Kernels : SmallVector<Candidate>{Nest};
}

/// The kernels of \p Nest, each with as many levels as can be proved parallel.
static SmallVector<Candidate> exposeLevels(const Candidate &Nest) {
  for (const Step &Promotion :
       {PromoteColumnLoops(), PromoteInnerLoop(/*eager=*/true)})
    if (std::optional<Candidate> Deeper = Nest.then(Promotion))
      return exposeLevels(*Deeper);
  SmallVector<Candidate> Kernels;
  for (const Candidate &Part : partsOf(Nest, /*Carry=*/false))
    append_range(Kernels, exposeLevels(Part));
  return ifDeeper(Kernels, Nest);
}

static SmallVector<Candidate> kernelsOf(const Candidate &Normal,
                                        bool Disjoint) {
  return Disjoint ? exposeLevels(Normal) : SmallVector<Candidate>{Normal};
}

/// Adds the last steps, and what the runtime must know of them.
static void finish(GPUPlan &Plan, Transformer &Recipes) {
  VariantTraits &Traits = Plan.Traits;
  for (KernelPlan &Each : Plan.Kernels)
    for (Recipe *Steps : {&Each.Single, &Each.Tiled}) {
      if (Steps->empty())
        continue;
      const Candidate Last = Recipes.follow(*Steps).thenAnyOf(NarrowIndices());
      *Steps = Last.recipe();
      if (!Traits.MaxReach || Last.body().Reach < Traits.MaxReach)
        Traits.MaxReach = Last.body().Reach;
      if (Last.body().HasNestedBarriers)
        Traits.Flags |= KFE_VARIANT_TEAMS;
    }
}

static std::optional<Candidate> prepareForGPU(const Candidate &Source,
                                              bool Disjoint) {
  std::optional<Candidate> Normal =
      prepare(Source.thenAnyOf(ScopePrivateArrays()), Disjoint);
  if (Normal)
    Normal = Normal->thenAnyOf(
        {CoalesceLoops(), FuseSectionUpdates(), UpdateSectionsInPlace()});
  return Normal;
}

std::optional<GPUPlan> kfe::schedule::planTunedGPU(Transformer &Recipes) {
  Candidate Source = Recipes.start();
  GPUPlan Plan;
  if (std::optional<KernelPlan> Teams = planTeams(Source)) {
    Plan.Kernels.push_back(*Teams);
    finish(Plan, Recipes);
    return Plan;
  }
  const bool HasSections = hasSectionReduction(Source.function());
  const bool Disjoint =
      gainsFromDisjointArrays(Source) || HasSections || isTransposition(Source);
  if (!Disjoint && levelCount(Source.function()) == 1)
    return std::nullopt;
  std::optional<Candidate> Normal = prepareForGPU(Source, Disjoint);
  if (!Normal)
    return std::nullopt;
  if (hasPrivateArrays(*Normal))
    Normal = Normal->thenAnyOf(UnrollShortLoops(/*nests=*/true));

  if (Disjoint)
    Plan.Traits.Flags |= KFE_VARIANT_DISJOINT;
  for (const Candidate &Part : kernelsOf(*Normal, Disjoint))
    Plan.Kernels.push_back(planKernel(Part, Plan.Traits));
  finish(Plan, Recipes);
  return Plan;
}

static bool canSpreadFurther(const KernelPlan &Plan) {
  return Plan.Kind == KernelPlan::Items || Plan.Kind == KernelPlan::Rows ||
         (Plan.Kind == KernelPlan::Blocks &&
          (Plan.Levels.size() == 1 || Plan.Copies > 1));
}

/// Gives \p Plan more work-items, for the launches in which it has too few.
static void spreadFurther(KernelPlan &Plan, const Candidate &Normal) {
  if (Plan.Kind == KernelPlan::Rows) {
    coalesce(Plan = planItems(Normal), Normal);
    Plan.MaxIterationsPerUnit = BusyItemsPerUnit * StencilRows;
    return;
  }
  if (Plan.Copies > 1) {
    Plan.MaxIterationsPerUnit = BusyItemsPerUnit * Plan.Copies * Plan.Copies;
    useBlocks(Plan, Normal, Plan.Copies / 2);
    return;
  }
  std::optional<Candidate> Shared = shareInGroups(Normal);
  const double Speedup = Shared ? 1 / Shared->body().Estimate.share() : 1;
  if (Speedup < MinGroupSpeedup)
    return;
  Plan = planGroups(*Shared);
  Plan.MaxIterationsPerUnit =
      std::min(GroupsPerUnit * Speedup, BusyItemsPerUnit);
}

std::optional<GPUPlan>
kfe::schedule::planFewIterationsGPU(Transformer &Recipes,
                                    const GPUPlan &Tuned) {
  const uint64_t Disjoint = Tuned.Traits.Flags & KFE_VARIANT_DISJOINT;
  if (!(Disjoint ? any_of(Tuned.Kernels, canSpreadFurther)
                 : Tuned.Kernels.front().Kind == KernelPlan::Rows) ||
      !Recipes.start().environment().allows(rule::FewIterations))
    return std::nullopt;
  GPUPlan Plan;
  Plan.Traits.Flags = Disjoint;
  // Short nests stay rolled, so that they can be dealt out.
  for (const Candidate &Part :
       kernelsOf(*prepareForGPU(Recipes.start(), Disjoint), Disjoint)) {
    KernelPlan &Each = Plan.Kernels.emplace_back(planKernel(Part, Plan.Traits));
    if (canSpreadFurther(Each))
      spreadFurther(Each, Part);
  }
  if (none_of(Plan.Kernels, std::mem_fn(&KernelPlan::MaxIterationsPerUnit)))
    return std::nullopt;
  finish(Plan, Recipes);
  return Plan;
}

/// As exposeLevels(), by means that pay only if iterations are very few.
static SmallVector<Candidate> splitIterations(const Candidate &Nest) {
  SmallVector<Candidate> Parts = partsOf(Nest.thenAnyOf(SplitReductions()),
                                         /*Carry=*/true);
  if (Parts.empty())
    Parts.push_back(Nest);
  SmallVector<Candidate> Kernels;
  for (const Candidate &Part : Parts)
    for (const Candidate &Each : exposeLevels(Part))
      Kernels.push_back(levelCount(Each.function()) ==
                                levelCount(Nest.function())
                            ? Each.thenAnyOf(StrideInnerLoop())
                            : Each);
  return ifDeeper(Kernels, Nest);
}

std::optional<GPUPlan> kfe::schedule::planSplitGPU(Transformer &Recipes,
                                                   const GPUPlan &Tuned) {
  const Environment &Env = Recipes.start().environment();
  if (!(Tuned.Traits.Flags & KFE_VARIANT_DISJOINT) ||
      !Env.allows(rule::SplitIterations))
    return std::nullopt;
  // With more, a work-group for each iteration fills the device.
  const unsigned Limit = BusyItemsPerUnit / sharingItems(Env.Device);
  GPUPlan Plan;
  Plan.Traits.Flags = KFE_VARIANT_DISJOINT;
  for (const Candidate &Nest :
       exposeLevels(*prepareForGPU(Recipes.start(), /*Disjoint=*/true)))
    for (const Candidate &Part : splitIterations(Nest)) {
      KernelPlan &Each =
          Plan.Kernels.emplace_back(planKernel(Part, Plan.Traits));
      const bool HasNoNewLevel =
          levelCount(Part.function()) == levelCount(Nest.function());
      if (HasNoNewLevel && canSpreadFurther(Each))
        spreadFurther(Each, Part);
      Each.MaxIterationsPerUnit =
          Part.uses(StrideInnerLoop) ? Limit * StridingIterations
          : HasNoNewLevel && Part.recipe() != Nest.recipe() ? Limit
                                                            : 0;
    }
  if (none_of(Plan.Kernels, std::mem_fn(&KernelPlan::MaxIterationsPerUnit)))
    return std::nullopt;
  finish(Plan, Recipes);
  return Plan;
}

std::optional<GPUPlan> kfe::schedule::planGlobalBinsGPU(Transformer &,
                                                        const GPUPlan &Tuned) {
  auto HasBins = [](const KernelPlan &Each) {
    return Each.Kind == KernelPlan::LocalBins;
  };
  if (none_of(Tuned.Kernels, HasBins) ||
      none_of(Tuned.Kernels, std::mem_fn(&KernelPlan::AddedLevels)))
    return std::nullopt;
  GPUPlan Plan = Tuned;
  for (KernelPlan &Each : make_filter_range(Plan.Kernels, HasBins))
    Each.Kind = KernelPlan::Items;
  Plan.Traits.MaxCopyBytes = 0;
  Plan.Traits.Flags &= ~KFE_VARIANT_LONG_CHUNKS;
  return Plan;
}

std::optional<GPUPlan> kfe::schedule::planPointwiseGPU(Transformer &Recipes,
                                                       const GPUPlan &Tuned) {
  if (none_of(Tuned.Kernels, std::mem_fn(&KernelPlan::AddedLevels)))
    return std::nullopt;
  std::optional<Candidate> Normal = Recipes.start().then(AssumePointwise());
  if (Normal)
    Normal = prepareForGPU(*Normal, /*Disjoint=*/false);
  if (!Normal)
    return std::nullopt;
  GPUPlan Plan;
  Plan.Traits.Flags = KFE_VARIANT_POINTWISE;
  for (const Candidate &Part : exposeLevels(*Normal))
    coalesce(Plan.Kernels.emplace_back(planItems(Part)), Part);
  if (none_of(Plan.Kernels, std::mem_fn(&KernelPlan::AddedLevels)))
    return std::nullopt;
  finish(Plan, Recipes);
  return Plan;
}
