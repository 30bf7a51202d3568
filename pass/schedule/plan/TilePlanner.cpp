// The vector body is repeated along a second level if that shares loads (a
// contraction or a stencil) or turns strided accesses into squares (a
// transposition). Failing that, it is repeated along its own level, to hide the
// latency of its accumulators.

#include "pass/schedule/plan/TilePlanner.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/emit/Strided.h"
#include "pass/schedule/plan/Rules.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/schedule/transform/UnrollAndJam.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// A driver takes too long to build a bigger tile.
constexpr unsigned MaxTileInstructions = 1600;
constexpr unsigned MaxCopiedInstructions = 200;
/// A longer body does not wait for memory.
constexpr unsigned MaxStreamingInstructions = 48;

/// A contraction's blocks are this many tiles high, and its strips this wide.
/// Packing a panel pays the more, the more rows use it.
constexpr uint64_t ContractionBlockTiles = 40, PackedBlockTiles = 88;
/// The part of a block that a diagonal crosses has no register tiles.
constexpr uint64_t RaggedBlockTiles = 5;
constexpr uint64_t ContractionStripTiles = 16;
constexpr unsigned TransposedBlockRows = 256;
constexpr double MaxStencilLoadShare = 0.6;
/// An interchanged loop reads this many rows at a time, this many tiles wide.
constexpr unsigned StripDepth = 8, StripTiles = 64;
/// Loads this many bytes apart defeat the prefetcher.
constexpr unsigned DistantBytes = 1024;
constexpr unsigned InterleavedRows = 4;
/// A wider tile would leave cores without work in a short level.
constexpr unsigned MaxVectors = 4;
/// The rows that share one search for the interior.
constexpr unsigned BandRows = 64;
/// A longer loop keeps the pipelines busy with one vector.
constexpr unsigned MaxChainInstructions = 32;
constexpr unsigned MaxShortInstructions = 12, ShortCopies = 8;

static bool isVectorLoad(Instruction &I) {
  return I.getType()->isVectorTy() && (isa<LoadInst>(I) || asStrided(I));
}

static bool inLoop(const Instruction &I, const LaneShapes &Shapes) {
  return Shapes.loops().getLoopFor(I.getParent());
}

/// The vectors that loops load and that all iterations of the level share.
static unsigned sharedLoads(const LaneShapes &Shapes) {
  return count_if(instructions(Shapes.function()), [&](Instruction &I) {
    return isVectorLoad(I) && Shapes.isUniform(&I) && inLoop(I, Shapes);
  });
}

/// The most registers that one loop, or the state, carries for one copy.
static unsigned carriedRegisters(const LaneShapes &Shapes,
                                 const Target &Device) {
  auto Count = [&](auto &&Carried) {
    unsigned Registers = 0;
    for (Value &V : Carried)
      if (V.getType()->isVectorTy() && !Shapes.isUniform(&V))
        Registers += divideCeil(V.getType()->getPrimitiveSizeInBits(),
                                Device.RegisterBits);
    return Registers;
  };
  unsigned Most = Count(Shapes.function().args());
  for (Loop *L : Shapes.loops().getLoopsInPreorder())
    Most = std::max(Most, Count(L->getHeader()->phis()));
  return Most;
}

static std::optional<Candidate> repeat(const Candidate &One, unsigned Level,
                                       unsigned Copies, unsigned Distance = 1) {
  if (Copies < 2 ||
      One.function().getInstructionCount() * Copies > MaxTileInstructions)
    return std::nullopt;
  return One.then(UnrollAndJam(Level, Copies, Distance));
}

std::optional<Candidate>
kfe::schedule::jamStencil(const Candidate &Row, unsigned Level,
                          function_ref<bool(Instruction &)> IsLoad,
                          double MaxShare) {
  auto Loads = [&](const Candidate &C) {
    return count_if(instructions(C.function()), IsLoad);
  };
  if (Loads(Row) < 3 || !Row.environment().allows(rule::StencilRows))
    return std::nullopt;
  std::optional<Candidate> Jammed = repeat(Row, Level, StencilRows);
  if (!Jammed)
    return std::nullopt;
  Candidate Shared = Jammed->thenAnyOf(ShareLoads());
  if (Loads(Shared) > StencilRows * Loads(Row) * MaxShare)
    return std::nullopt;
  return Shared;
}

Tiling kfe::schedule::scalarTiling(const Candidate &Iteration) {
  Tiling Plan;
  Plan.ColumnLevel = levelCount(Iteration.function()) - 1;
  Plan.Tiles.push_back({Iteration.recipe()});
  return Plan;
}

Tiling kfe::schedule::interleavedTiling(const Candidate &Iteration) {
  Tiling Plan = scalarTiling(Iteration);
  if (!Iteration.environment().allows(rule::InterleaveIterations))
    return Plan;
  Function &F = Iteration.function();
  bool IsShort =
      F.size() == 1 && F.getInstructionCount() <= MaxShortInstructions;
  unsigned Copies = IsShort ? ShortCopies
                    : sharedLoads(LaneShapes(F, Plan.ColumnLevel))
                        ? InterleavedRows
                        : 1;
  if (auto Jammed = repeat(Iteration, Plan.ColumnLevel, Copies)) {
    Plan.Tiles.insert(Plan.Tiles.begin(), {Jammed->recipe(), 1, Copies});
    Plan.Notes.push_back(formatv("{0} iterations a step", Copies));
  }
  return Plan;
}

namespace {

class VectorPlanner {
public:
  VectorPlanner(const LaneChoice &Choice, Blocking Allowed)
      : Choice(Choice), Allowed(Allowed), Env(Choice.General.environment()),
        Shapes(Choice.Interior.function(), Choice.Level),
        Lanes(std::min(chooseLaneCount(Shapes, Env.Device), Choice.MostLanes)),
        Wide(inLanes(Choice.Interior, Choice.Level, Lanes)), First(Wide),
        Row(Wide), Columns(Lanes), RowColumns(Lanes) {}

  Tiling run();

private:
  // Each of these rules returns whether it has chosen the first tile.
  bool blockContraction(const LaneShapes &Rows);
  bool blockTransposition(const LaneShapes &Rows);
  bool blockStencil(const LaneShapes &Rows);
  bool pairBytes();
  bool doubleLanes();
  unsigned chainsWanted() const;
  void repeatColumns();
  void streamStores();
  std::optional<Tile> overlappingTile();
  Tile finishTile(Candidate Vector, uint64_t Rows, uint64_t Width) const;

  bool walksDownColumns();
  void useRows(const Candidate &Jammed, unsigned Level, unsigned Count);
  void useBands(unsigned Level);
  bool blockInnerLoop(uint64_t Depth, uint64_t Strip);
  bool isPeeled() const { return Wide.body().InteriorTest; }
  bool isRagged() const {
    return any_of(Wide.body().AddedLevels, std::mem_fn(&AddedLevel::IsRagged));
  }

  const LaneChoice &Choice;
  const Blocking Allowed;
  const Environment &Env;
  const LaneShapes Shapes;
  const unsigned Lanes;
  const Candidate Wide; ///< One vector.

  /// The largest tile, and that for the rows and vectors which it leaves over.
  Candidate First, Row;
  uint64_t RowCount = 1, Columns, RowColumns;
  /// Tiles as high as the first, for the columns that it leaves over.
  SmallVector<Tile, 2> Narrower;
  Tiling Plan;
};

} // namespace

Tile VectorPlanner::finishTile(Candidate Vector, uint64_t Rows,
                               uint64_t Width) const {
  // Blocked tiles do not run in the order of their columns, and what hoisted
  // rows prefetch would be evicted before its use.
  if (!Plan.RowLevel && !Plan.Depth && Env.Device.CacheBytes &&
      !Vector.uses(HoistRows))
    Vector = Vector.thenAnyOf(
        Prefetch(Choice.Level, /*rows=*/Allowed == Blocking::None));
  return {Vector.thenAnyOf({InterleaveAccesses(), TransposeRuns()}).recipe(),
          Rows, Width};
}

void VectorPlanner::useRows(const Candidate &Jammed, unsigned Level,
                            unsigned Count) {
  First = Jammed;
  Plan.BlockRows = RowCount = Count;
  Plan.RowLevel = Level;
  Plan.Notes.push_back(
      formatv("{0} rows of level {1} in registers", Count, Level));
}

bool VectorPlanner::blockInnerLoop(uint64_t Depth, uint64_t Strip) {
  auto Blocked =
      First.then(BlockInnerLoop(Depth, Plan.RowLevel.value_or(NoLevel),
                                Plan.RowLevel ? Choice.Level : NoLevel));
  if (!Blocked)
    return false;
  First = *Blocked;
  Plan.Depth = Depth;
  Plan.StripTiles = Strip;
  return true;
}

bool VectorPlanner::blockContraction(const LaneShapes &Rows) {
  const Target &Device = Env.Device;
  const unsigned Level = Rows.level(), Shared = sharedLoads(Rows);
  if (!Shared || !Env.allows(rule::RegisterTiles))
    return false;
  // More registers make a tile wider, not higher: rows may all fall into one
  // set of the cache. But along a diagonal, or the boundaries of a window, a
  // wider tile would leave more over.
  const bool HasEdges =
      isPeeled() &&
      (isRagged() || Rows.loops().getLoopsInPreorder().size() > 1);
  const unsigned Vectors =
      HasEdges ? 1 : Device.RegisterBits / Device.VectorBits;
  const std::optional<Candidate> Several =
      repeat(Wide, Choice.Level, Vectors, Lanes);
  const Candidate &Across = Several ? *Several : Wide;
  const unsigned Width = Several ? Vectors * Lanes : Lanes;
  // The other quarter of the registers is for the operands.
  const unsigned Accumulators = Device.VectorRegisters * 3 / 4 * Lanes / Width;
  const unsigned Count =
      Accumulators / std::max(carriedRegisters(Rows, Device), 2U);
  std::optional<Candidate> Jammed = repeat(Across, Level, Count);
  if (!Jammed)
    return false;
  useRows(*Jammed, Level, Count);
  Row = Across;
  RowColumns = Columns = Width;

  // A strip's panels fill the cache. A shared vector takes two registers.
  uint64_t StripBytes = ContractionStripTiles * Shared * 2 * Device.VectorBits /
                        8 * Width / Lanes;
  bool IsBlocked = blockInnerLoop(divideCeil(Device.CacheBytes, StripBytes),
                                  ContractionStripTiles);
  bool IsPacked = First.body().PanelBytes != 0;
  if (IsBlocked)
    Plan.Notes.push_back(IsPacked ? "cache blocks with packed operands"
                                  : "cache blocks");
  Plan.BlockRows *= isRagged() ? RaggedBlockTiles
                    : IsPacked ? PackedBlockTiles
                               : ContractionBlockTiles;

  // Without the panels, each row that is left over would miss the caches. With
  // one operand, both tiles are sure to lay them out alike.
  if (IsPacked && Shared == 1 && !HasEdges)
    if (auto One = Across.then(BlockInnerLoop(Plan.Depth, Level, NoLevel));
        One && One->body().PanelBytes == First.body().PanelBytes) {
      Row = *One;
      Plan.BlocksLastRows = true;
    }

  // One row at a time, the last columns would wait for each addition.
  for (unsigned Few = Width / 2; !isPeeled() && Few >= Lanes / 2; Few /= 2)
    if (auto Part =
            repeat(inLanes(Choice.Interior, Choice.Level, Few), Level, Count))
      Narrower.push_back(finishTile(*Part, Count, Few));
  if (auto Column = repeat(Choice.General, Level, Count))
    Narrower.push_back({Column->recipe(), Count});
  return true;
}

bool VectorPlanner::blockTransposition(const LaneShapes &Rows) {
  const unsigned Side = Env.Device.lanes();
  if (!Env.allows(rule::TransposeBlocks) ||
      none_of(instructions(Rows.function()),
              [&](Instruction &I) { return formsSquares(I, Rows, Side); }))
    return false;
  std::optional<Candidate> Jammed = repeat(Wide, Rows.level(), Side);
  if (!Jammed)
    return false;
  useRows(*Jammed, Rows.level(), Side);
  Plan.BlockRows = TransposedBlockRows;
  streamStores();
  Plan.Notes.push_back("blocked transposition");
  return true;
}

bool VectorPlanner::blockStencil(const LaneShapes &Rows) {
  auto Jammed =
      jamStencil(Wide, Rows.level(), isVectorLoad, MaxStencilLoadShare);
  if (!Jammed)
    return false;
  useRows(*Jammed, Rows.level(), StencilRows);
  useBands(Rows.level());
  return true;
}

void VectorPlanner::useBands(unsigned Level) {
  Plan.RowLevel = Level;
  Plan.RunsAlongRows = true;
  // A ragged level's edge would be as wide as a band is high.
  Plan.BlockRows = isPeeled() && !isRagged() ? BandRows : RowCount;
}

/// Whether the inner loop takes a little from each of many distant rows.
bool VectorPlanner::walksDownColumns() {
  Function &F = Wide.function();
  LaneShapes Along(F, Choice.Level);
  ScalarEvolution &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  return levelCount(F) == 1 && any_of(instructions(F), [&](Instruction &I) {
           auto *Load = dyn_cast<LoadInst>(&I);
           if (!Load || !isVectorLoad(I) || Along.isUniform(&I) ||
               !inLoop(I, Along))
             return false;
           const auto *Walk =
               dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Load->getPointerOperand()));
           const auto *Stride =
               Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE))
                    : nullptr;
           return !Stride || Stride->getAPInt().abs().uge(DistantBytes);
         });
}

bool VectorPlanner::pairBytes() {
  std::optional<Candidate> Paired = Wide.then(PairBytes(Choice.Level));
  if (!Paired)
    return false;
  First = *Paired;
  Columns *= 2;
  Plan.Notes.push_back("bytes in pairs");
  return true;
}

/// Whether \p L is a short chain of arithmetic that lanes leave at different
/// times, as in a search for a root.
static bool iteratesInRegisters(const Loop &L, const LaneShapes &Shapes) {
  return Shapes.diverges(L) && L.getNumBlocks() == 1 &&
         L.getHeader()->size() <= MaxChainInstructions &&
         none_of(*L.getHeader(), [](Instruction &I) {
           return I.mayReadOrWriteMemory() || isTranscendental(I);
         });
}

/// Such loops cannot be jammed. Where a vector is one register, a longer one
/// hides their latency instead.
bool VectorPlanner::doubleLanes() {
  Function &F = Shapes.function();
  auto IsWholeVector = [&](Instruction &I) {
    return isa<LoadInst, StoreInst>(I) && !Shapes.isMasked(I.getParent()) &&
           (Shapes.isUniform(&I) ||
            Shapes.of(addressOf(I)).Stride == accessedBytes(I));
  };
  if (Env.Device.RegisterBits == Env.Device.VectorBits || isPeeled() ||
      !Env.allows(rule::InterleaveVectors) || Shapes.loops().empty() ||
      !F.getReturnType()->isVoidTy() ||
      !all_of(Shapes.loops(),
              [&](Loop *L) { return iteratesInRegisters(*L, Shapes); }) ||
      !all_of(instructions(F), [&](Instruction &I) {
        return !I.mayReadOrWriteMemory() || IsWholeVector(I);
      }))
    return false;
  Columns *= 2;
  First = inLanes(Choice.Interior, Choice.Level, Columns);
  Plan.Notes.push_back("2 vectors a step");
  return true;
}

/// How many registers of accumulators hide their latency.
unsigned VectorPlanner::chainsWanted() const {
  const Target &Device = Env.Device;
  // Loads set the pace, and long steps defeat the prefetcher.
  if (Shapes.loops().empty())
    return Device.Latency * Device.VectorBits / Device.RegisterBits;
  // An edge is as wide as a tile.
  return isPeeled() ? Device.Latency : Device.Latency * Device.Pipelines;
}

void VectorPlanner::repeatColumns() {
  const Target &Device = Env.Device;
  bool Interchanges = Env.allows(rule::InterchangeStrips) && walksDownColumns();
  const unsigned Carried =
      carriedRegisters(LaneShapes(Wide.function(), Choice.Level), Device);
  unsigned Copies = 1;
  if (Carried && Env.allows(rule::InterleaveVectors))
    Copies = Interchanges ? Device.VectorRegisters / 2 / Carried
                          : std::min(chainsWanted() / Carried, MaxVectors);
  if (auto Jammed = repeat(Wide, Choice.Level, Copies, Lanes)) {
    First = *Jammed;
    Columns *= Copies;
    Plan.Notes.push_back(formatv("{0} vectors a step", Copies));
  }
  if (Interchanges && blockInnerLoop(StripDepth, StripTiles))
    Plan.Notes.push_back("inner loop interchanged over strips");
}

void VectorPlanner::streamStores() {
  if (Env.Device.CacheBytes && !isPeeled() && !Plan.Depth &&
      !Wide.body().Survey && Wide.body().AddedLevels.empty() &&
      Wide.function().getInstructionCount() <= MaxStreamingInstructions)
    First = First.thenAnyOf(StreamStores(Choice.Level));
}

std::optional<Tile> VectorPlanner::overlappingTile() {
  if ((Plan.RowLevel && !Plan.RunsAlongRows) || Plan.Depth ||
      Choice.Interior.uses(HoistRows))
    return std::nullopt;
  auto Repeatable = Choice.Interior.then(AllowRepeats(Choice.Level));
  if (!Repeatable ||
      !canVectorise(LaneShapes(Repeatable->function(), Choice.Level),
                    Env.Device))
    return std::nullopt;
  Tile Last = finishTile(inLanes(*Repeatable, Choice.Level, Lanes), 1, Lanes);
  Last.Repeats = true;
  return Last;
}

Tiling VectorPlanner::run() {
  Plan.ColumnLevel = Choice.Level;
  Plan.Notes.push_back(
      formatv("{0} lanes across level {1}", Lanes, Choice.Level));
  if (isPeeled())
    Plan.Notes.push_back("boundaries peeled");
  if (Choice.Interior.uses(HoistRows))
    Plan.Notes.push_back("reused rows copied");

  Function &F = Wide.function();
  if (F.getReturnType()->isVoidTy())
    for (unsigned Level : reverse(seq(levelCount(F)))) {
      if (Level == Choice.Level)
        continue;
      LaneShapes Rows(F, Level);
      if (blockContraction(Rows) || blockTransposition(Rows) ||
          blockStencil(Rows))
        break;
    }
  if (!Plan.RowLevel && Allowed == Blocking::All && !Choice.WalksSeparateRows &&
      !pairBytes() && !doubleLanes())
    repeatColumns();

  // The rows of a nest are seldom aligned, unless it is a transposition.
  if (Allowed == Blocking::All && levelCount(F) == 1)
    streamStores();

  // A lone parallel level has just one remainder in a launch.
  std::optional<Tile> Last;
  if (Allowed == Blocking::None || levelCount(F) > 1)
    Last = overlappingTile();
  // Beside a long body, the overlap costs too little to need a copy without.
  if (!Last || RowCount * Columns != Lanes ||
      Choice.Interior.function().getInstructionCount() <= MaxCopiedInstructions)
    Plan.Tiles.push_back(finishTile(First, RowCount, Columns));
  if (Last)
    Plan.Tiles.push_back(*Last);
  else if (Plan.BlocksLastRows || (!isPeeled() && RowCount * Columns != Lanes))
    Plan.Tiles.push_back(finishTile(Row, 1, RowColumns));
  if (unsigned Few = Env.Device.lanes(); !Last && isPeeled())
    Plan.Tiles.push_back(
        finishTile(inLanes(Choice.General, Choice.Level, Few), 1, Few));
  append_range(Plan.Tiles, Narrower);
  Plan.Tiles.push_back({Choice.General.recipe()});
  if (isPeeled() && !Plan.RowLevel && Choice.Level != 0 &&
      F.getReturnType()->isVoidTy() && !Wide.body().Survey)
    useBands(Choice.Level - 1);
  return std::move(Plan);
}

Tiling kfe::schedule::vectorTiling(const LaneChoice &Lanes, Blocking Allowed) {
  return VectorPlanner(Lanes, Allowed).run();
}
