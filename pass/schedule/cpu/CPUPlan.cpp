// The lanes can go across a parallel level, across an inner loop that is made a
// level, across bins of iterations, or across inner loops where they are. The
// planner estimates each way, and the cheapest gets its tiles.

#include "pass/schedule/cpu/CPUPlan.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/cpu/Bins.h"
#include "pass/schedule/cpu/Transformations.h"
#include "pass/schedule/plan/Rules.h"
#include "pass/schedule/plan/TilePlanner.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Uneven iterations are dealt out in this many rounds of smaller chunks.
constexpr uint64_t UnevenRounds = 32;
/// Lanes whose cost is this share of scalar code's are as good as any.
constexpr double GoodShare = 0.14;
/// The share of a bin's lanes that can be expected to have members.
constexpr double BinFill = 0.5;
/// Lanes with this share beat scalar code even if the estimate is well off.
constexpr double SafeShare = 0.4;

std::string CPUPlan::summary() const {
  SmallVector<std::string> Parts(ArrayRef(Cover.Notes));
  Parts.push_back(Rounds == 1   ? "contiguous chunks"
                  : KeepsShares ? "interleaved chunks within each core's share"
                                : "interleaved chunks");
  return "CPU shape: " + join(Parts, ", ");
}

void CPUPlan::print(raw_ostream &OS) const {
  OS << summary() << '\n';
  Traits.print(OS);
  if (Binned)
    OS << "  bins: " << toPipeline(*Binned) << '\n';
  Cover.print(OS);
}

/// The kfe_variant_flags that compare code in lanes with the host's.
static uint64_t speedFlagsOf(const Cost &Lanes) {
  if (Lanes.GuardsSlowMath)
    return KFE_VARIANT_MAY_LOSE;
  return Lanes.StaysScalarOnHost && Lanes.share() <= SafeShare
             ? KFE_VARIANT_FASTER | KFE_VARIANT_FAR_FASTER
             : KFE_VARIANT_FASTER;
}

static double shareOf(const std::optional<LaneChoice> &Lanes) {
  return Lanes ? Lanes->Estimate.share() : 1;
}

/// Lanes across whole planes take many iterations at a time, which leaves few
/// chunks for the cores, and they spread over the caches.
static double handicappedShare(const std::optional<LaneChoice> &Lanes) {
  constexpr double Handicap = 1.5;
  // What has been taken for a row may be a whole plane, too large to stage.
  if (!Lanes || Lanes->Interior.uses(StageRows))
    return 1;
  const bool IsCoarse =
      levelCount(Lanes->Interior.function()) == 1 && Lanes->WalksSeparateRows;
  return std::min(shareOf(Lanes) * (IsCoarse ? Handicap : 1), 1.0);
}

/// The best lanes across a level, or across an inner loop made into one.
static std::optional<LaneChoice> chooseLevel(const Candidate &Normal,
                                             bool Disjoint) {
  std::optional<LaneChoice> Best = chooseLanes(Normal);
  if (!Disjoint)
    return Best;
  for (const Step &Promotion : {PromoteInnerLoop(), PromoteColumnLoops()})
    if (std::optional<Candidate> Deeper = Normal.then(Promotion))
      if (auto Lanes = chooseLanes(*Deeper); shareOf(Lanes) < shareOf(Best))
        Best = Lanes;
  return Best;
}

static CPUPlan planAcrossLevel(const LaneChoice &Lanes) {
  CPUPlan Plan{tilingForCPU(Lanes, Blocking::All)};
  Plan.Traits.Flags =
      mayIdleLanes(LaneShapes(Lanes.Interior.function(), Lanes.Level),
                   Lanes.General.environment().Passes)
          ? uint64_t(KFE_VARIANT_MAY_LOSE)
          : speedFlagsOf(Lanes.Estimate);
  // An interchanged loop streams best along long rows.
  if (Plan.Cover.Depth && !Plan.Cover.RowLevel)
    Plan.Traits.Flags |= KFE_VARIANT_LONG_CHUNKS;
  if (!Lanes.General.body().AddedLevels.empty())
    Plan.Cover.Notes.push_back("inner loop made a level");
  return Plan;
}

/// Succeeds if bins cost less than \p RivalShare of scalar code.
static std::optional<CPUPlan> planAcrossBins(const Candidate &Normal,
                                             double RivalShare) {
  const Environment &Env = Normal.environment();
  std::optional<Candidate> Members = Normal.then(BinByKey());
  if (!Members || !Env.allows(Vectorise.Name))
    return std::nullopt;
  LaneShapes Shapes(Members->function(), 0);
  Cost Estimate = estimateCost(Shapes, Env.Device, Env.Passes);
  if (!canVectorise(Shapes, Env.Device) ||
      !isQuickToBuild(Shapes, Env.Device) ||
      Estimate.share() >= BinFill * RivalShare)
    return std::nullopt;
  CPUPlan Plan{interleavedTiling(Normal)};
  Plan.Binned =
      inLanes(*Members, 0, BinLanes).thenAnyOf(InterleaveAccesses()).recipe();
  Plan.Traits.Flags = speedFlagsOf(Estimate);
  Plan.Cover.Notes.insert(Plan.Cover.Notes.begin(), "bins by key in lanes");
  return Plan;
}

static std::optional<CPUPlan> planWithinIterations(const Candidate &Normal,
                                                   double RivalShare) {
  std::optional<Candidate> Inner = Normal.then(VectoriseInnerLoops());
  if (!Inner || Inner->body().Estimate.share() >= RivalShare)
    return std::nullopt;
  CPUPlan Plan{interleavedTiling(*Inner)};
  Plan.Traits.Flags = speedFlagsOf(Inner->body().Estimate);
  Plan.Cover.Notes.insert(Plan.Cover.Notes.begin(), "inner loops in lanes");
  return Plan;
}

static CPUPlan planWithoutLanes(const Candidate &Normal) {
  const unsigned Last = levelCount(Normal.function()) - 1;
  return {interleavedTiling(Normal.thenAnyOf(Prefetch(Last, /*rows=*/0)))};
}

static CPUPlan choosePlan(const Candidate &Normal, bool Disjoint) {
  // Its iterations then follow each other through the counter.
  if (std::optional<Candidate> Reserved = Normal.then(ReserveCounter())) {
    CPUPlan Plan{scalarTiling(*Reserved)};
    Plan.Traits.Flags = KFE_VARIANT_RESERVES;
    Plan.Cover.Notes.push_back("counter reserved in blocks");
    return Plan;
  }
  std::optional<LaneChoice> Lanes = chooseLevel(Normal, Disjoint);
  // Bins fill best in long chunks.
  std::optional<CPUPlan> Plan = planAcrossBins(Normal, shareOf(Lanes));
  if (Plan)
    return *Plan;
  if (const double Share = handicappedShare(Lanes);
      Disjoint && Share > GoodShare)
    Plan = planWithinIterations(Normal, Share);
  if (!Plan)
    Plan = Lanes ? planAcrossLevel(*Lanes) : planWithoutLanes(Normal);
  if (Normal.environment().allows(rule::UnevenChunks) &&
      isUneven(Normal.function())) {
    Plan->Rounds = UnevenRounds;
    // Such rows are seldom far from even, and the loops before and after find
    // their vectors in the same core's cache.
    Plan->KeepsShares =
        hasOnlyStoredCounts(Normal.function(), Normal.environment().Passes);
  }
  return *Plan;
}

CPUPlan kfe::schedule::planPlainCPU(const Candidate &Source) {
  return {scalarTiling(Source)};
}

std::optional<CPUPlan> kfe::schedule::planTunedCPU(Transformer &Recipes) {
  Candidate Source = Recipes.start().thenAnyOf(
      {DemoteShortLevel(), WidenIndices(), ScopePrivateArrays()});
  const bool Disjoint = gainsFromDisjointArrays(Source);
  std::optional<Candidate> Normal = prepare(Source, Disjoint);
  if (!Normal)
    return std::nullopt;
  Normal = Normal->thenAnyOf(
      {CoalesceLoops(), PrivatiseAtomics(), FuseSectionUpdates()});

  CPUPlan Plan = choosePlan(*Normal, Disjoint);
  Recipe &Single = Plan.Cover.Tiles.back().Steps;
  Single =
      Recipes.follow(Single).thenAnyOf({ExpandMath(), MaskSelects()}).recipe();
  if (Normal->uses(DemoteShortLevel))
    Plan.Cover.Notes.push_back("short level made an inner loop");
  if (Normal->uses(PrivatiseAtomics)) {
    Plan.Traits.MaxCopyBytes = MaxPrivatisedBytes;
    Plan.Traits.Flags |= KFE_VARIANT_FASTER;
    Plan.Cover.Notes.push_back("atomic targets privatised");
  }
  if (Disjoint)
    Plan.Traits.Flags |= KFE_VARIANT_DISJOINT;
  else if (Plan.Cover.Notes.empty() && Plan.Rounds == 1)
    return std::nullopt;
  return Plan;
}
