// Lanes go across the level that makes the accesses cheapest. The vector body
// is then repeated along a second level if that shares loads (a contraction or
// a convolution) or turns strided accesses into squares (a transposition).
// Failing that, it is repeated along its own level to hide the latency of its
// accumulators. The numbers suit sixteen 256-bit registers, 32 KB of
// first-level cache and a few hundred of second-level.

#include "pass/schedule/Planner.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/Jam.h"
#include "pass/schedule/Narrow.h"
#include "pass/schedule/Prepare.h"
#include "pass/schedule/Resume.h"
#include "pass/schedule/Strided.h"
#include "pass/schedule/Widen.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinGain = 1.3;
constexpr unsigned RegisterBits = 256;
constexpr unsigned MaxTileInstructions = 1600;

constexpr unsigned ContractionRegisters = 12, MaxContractionRows = 6;
constexpr uint64_t ContractionBlockTiles = 40, PackedBlockTiles = 88;
constexpr uint64_t ContractionStripTiles = 4, PanelVectors = 1024;
constexpr unsigned SquareRows = 8, SquareBlockRows = 256;
constexpr double MaxStencilLoadShare = 0.6;
constexpr unsigned LatencyRegisters = 4;
constexpr unsigned BestStreams = 6, MaxStreams = 4,
                   MaxStreamingInstructions = 32;
constexpr unsigned StripRegisters = 8, StripDepth = 8, StripTiles = 64;
constexpr unsigned InterleavedRows = 4;
constexpr unsigned MaxShortInstructions = 12, ShortCopies = 8;

std::optional<LaneChoice> kfe::schedule::chooseLanes(Function &F,
                                                     Optimiser &Passes) {
  std::optional<LaneChoice> Best;
  for (unsigned Level : reverse(seq(levelCount(F)))) {
    if (!canWiden(LaneShapes(F, Level)))
      continue;
    std::optional<Interior> Inside = peelBoundaries(F, Level, Passes);
    Function *Body = unrollShortLoops(Inside ? *Inside->Body : F, Passes);
    LaneShapes Shapes(*Body, Level);
    Cost Estimate = estimateCost(Shapes, Passes);
    if (canWiden(Shapes) && Estimate.InLanes * MinGain <= Estimate.Scalar &&
        (!Best || Estimate.InLanes < Best->Estimate.InLanes))
      Best = {&F, Body, Inside ? Inside->Test : nullptr, Level, Estimate};
    // Each lane must meet its iterations in their original order.
    if (!F.getReturnType()->isVoidTy())
      break;
  }
  return Best;
}

Tiling kfe::schedule::scalarTiling(Function &F) {
  Tiling Plan;
  Plan.ColumnLevel = levelCount(F) - 1;
  Plan.Shapes.push_back({&F});
  return Plan;
}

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
static unsigned carriedRegisters(const LaneShapes &Shapes) {
  auto Count = [&](auto &&Carried) {
    unsigned Registers = 0;
    for (Value &V : Carried)
      if (V.getType()->isVectorTy() && !Shapes.isUniform(&V))
        Registers +=
            divideCeil(V.getType()->getPrimitiveSizeInBits(), RegisterBits);
    return Registers;
  };
  unsigned Most = Count(Shapes.function().args());
  for (Loop *L : Shapes.loops().getLoopsInPreorder())
    Most = std::max(Most, Count(L->getHeader()->phis()));
  return Most;
}

static bool canRepeat(const LaneShapes &Shapes, unsigned Copies) {
  return Copies > 1 && canJam(Shapes) &&
         Shapes.function().getInstructionCount() * Copies <=
             MaxTileInstructions;
}

Function *kfe::schedule::jamStencil(const LaneShapes &Rows,
                                    function_ref<bool(Instruction &)> IsLoad,
                                    double MaxShare, Optimiser &Passes) {
  unsigned Loads = count_if(instructions(Rows.function()), IsLoad);
  if (Loads < 3 || !canRepeat(Rows, StencilRows))
    return nullptr;
  Function *Jammed = jam(Rows, StencilRows, 1);
  shareLoads(*Jammed, Passes);
  unsigned Left = count_if(instructions(*Jammed), IsLoad);
  return Left <= StencilRows * Loads * MaxShare ? Jammed : nullptr;
}

namespace {

class VectorPlanner {
public:
  VectorPlanner(const LaneChoice &Choice, Optimiser &Passes)
      : Choice(Choice), Passes(Passes) {}

  Tiling run(Blocking Allowed);

private:
  Function *widened(Function &F, unsigned Count);
  bool blockContraction(const LaneShapes &Rows);
  bool blockTransposition(const LaneShapes &Rows);
  bool blockStencil(const LaneShapes &Rows);
  unsigned streamCount();
  void repeatColumns();
  bool walksDownColumns();
  void useRows(const LaneShapes &Rows, unsigned Count, Function *Jammed);
  bool resume(uint64_t Depth, uint64_t Strip);
  TileShape &first() { return Plan.Shapes.front(); }

  const LaneChoice &Choice;
  Optimiser &Passes;
  Tiling Plan;
};

} // namespace

Function *VectorPlanner::widened(Function &F, unsigned Count) {
  Function *Wide = widen(LaneShapes(F, Choice.Level), Count);
  Passes.run(*Wide, "sroa,early-cse");
  narrowIntegers(*Wide);
  Passes.run(*Wide, "adce,simplifycfg,loop-simplify,lcssa");
  return Wide;
}

void VectorPlanner::useRows(const LaneShapes &Rows, unsigned Count,
                            Function *Jammed) {
  first().Tile = Jammed;
  Plan.BlockRows = first().Rows = Count;
  Plan.RowLevel = Rows.level();
  Plan.Notes.push_back(
      formatv("{0} rows of level {1} in registers", Count, Rows.level()));
}

bool VectorPlanner::resume(uint64_t Depth, uint64_t Strip) {
  Passes.run(*first().Tile, "simplifycfg,loop-simplify,lcssa");
  std::optional<ResumableTile> Blocked =
      makeResumable(*first().Tile, Depth, Plan.RowLevel, Passes);
  if (!Blocked)
    return false;
  first().Tile = Blocked->Tile;
  Plan.Depth = Depth;
  Plan.StripTiles = Strip;
  Plan.MemoryBytes = Blocked->MemoryBytes;
  Plan.PanelBytes = Blocked->PanelBytes;
  return true;
}

bool VectorPlanner::blockContraction(const LaneShapes &Rows) {
  unsigned Count =
      std::min(ContractionRegisters / std::max(carriedRegisters(Rows), 1U),
               MaxContractionRows);
  unsigned Shared = sharedLoads(Rows);
  if (!Shared || !canRepeat(Rows, Count))
    return false;
  useRows(Rows, Count, jam(Rows, Count, 1));
  if (resume(divideCeil(PanelVectors, Shared), ContractionStripTiles))
    Plan.Notes.push_back(Plan.PanelBytes ? "cache blocks with packed operands"
                                         : "cache blocks");
  Plan.BlockRows *= Plan.PanelBytes ? PackedBlockTiles : ContractionBlockTiles;

  // One row at a time, the last columns would wait for each addition.
  if (unsigned Half = first().Columns / 2; !Plan.InteriorTest) {
    LaneShapes Narrow(*widened(*Choice.Body, Half), Rows.level());
    if (canRepeat(Narrow, Count))
      Plan.Shapes.insert(Plan.Shapes.end() - 1,
                         {jam(Narrow, Count, 1), Count, Half});
  }

  LaneShapes Scalar(*Choice.General, Rows.level());
  if (canRepeat(Scalar, Count))
    Plan.Shapes.insert(Plan.Shapes.end() - 1, {jam(Scalar, Count, 1), Count});
  return true;
}

bool VectorPlanner::blockTransposition(const LaneShapes &Rows) {
  if (!canRepeat(Rows, SquareRows) ||
      none_of(instructions(Rows.function()), [&](Instruction &I) {
        return formsSquares(I, Rows, SquareRows);
      }))
    return false;
  useRows(Rows, SquareRows, jam(Rows, SquareRows, 1));
  Plan.BlockRows = SquareBlockRows;
  Plan.Notes.push_back("blocked transposition");
  return true;
}

bool VectorPlanner::blockStencil(const LaneShapes &Rows) {
  Function *Jammed =
      jamStencil(Rows, isVectorLoad, MaxStencilLoadShare, Passes);
  if (Jammed)
    useRows(Rows, StencilRows, Jammed);
  return Jammed;
}

/// Whether the tile's loop takes a little from each of many distant rows.
bool VectorPlanner::walksDownColumns() {
  Function &Tile = *first().Tile;
  LaneShapes Columns(Tile, Choice.Level);
  ScalarEvolution &SE = Passes.get<ScalarEvolutionAnalysis>(Tile);
  return levelCount(Tile) == 1 &&
         any_of(instructions(Tile), [&](Instruction &I) {
           auto *Load = dyn_cast<LoadInst>(&I);
           if (!Load || !isVectorLoad(I) || Columns.isUniform(&I) ||
               !inLoop(I, Columns))
             return false;
           const auto *Walk =
               dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Load->getPointerOperand()));
           const auto *Step =
               Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE))
                    : nullptr;
           return !Step || Step->getAPInt().abs().uge(1024);
         });
}

/// How many places to walk at once. A core reads memory fastest in about six
/// streams, and a short body on few arrays waits for nothing else.
unsigned VectorPlanner::streamCount() {
  Function &Tile = *first().Tile;
  if (levelCount(Tile) != 1 || Plan.InteriorTest || Tile.size() != 1 ||
      Tile.getInstructionCount() > MaxStreamingInstructions)
    return 1;
  unsigned Arrays = count_if(parametersIn(Role::Array, Tile), [&](Argument *A) {
    return any_of(accessesOf(*A), [](Instruction *I) {
      return I->getAccessType()->isVectorTy();
    });
  });
  return Arrays ? bit_floor(std::clamp(BestStreams / Arrays, 1U, MaxStreams))
                : 1;
}

void VectorPlanner::repeatColumns() {
  if (unsigned Streams = streamCount(); Streams > 1) {
    first().Columns *= Plan.Streams = Streams;
    Plan.Notes.push_back(formatv("{0} streams", Streams));
    return;
  }
  LaneShapes Columns(*first().Tile, Choice.Level);
  unsigned Carried = carriedRegisters(Columns);
  bool Interchanges = walksDownColumns();
  unsigned Copies =
      Carried ? (Interchanges ? StripRegisters : LatencyRegisters) / Carried
              : 1;
  if (canRepeat(Columns, Copies)) {
    first().Tile = jam(Columns, Copies, first().Columns);
    first().Columns *= Copies;
    Plan.Notes.push_back(formatv("{0} vectors a step", Copies));
  }
  if (Interchanges && resume(StripDepth, StripTiles))
    Plan.Notes.push_back("inner loop interchanged over strips");
}

Tiling VectorPlanner::run(Blocking Allowed) {
  LaneShapes Shapes(*Choice.Body, Choice.Level);
  unsigned Lanes = chooseLaneCount(Shapes);
  Function *Wide = widened(*Choice.Body, Lanes);
  Plan.ColumnLevel = Choice.Level;
  Plan.InteriorTest = Choice.InteriorTest;
  Plan.Shapes = {{Wide, 1, Lanes}, {Choice.General}};
  Plan.Notes.push_back(
      formatv("{0} lanes across level {1}", Lanes, Choice.Level));
  if (Plan.InteriorTest)
    Plan.Notes.push_back("boundaries peeled");

  if (Wide->getReturnType()->isVoidTy())
    for (unsigned Level : reverse(seq(levelCount(*Wide)))) {
      if (Level == Choice.Level)
        continue;
      LaneShapes Rows(*Wide, Level);
      if (blockContraction(Rows) || blockTransposition(Rows) ||
          blockStencil(Rows))
        break;
    }
  if (!Plan.RowLevel && Allowed == Blocking::All && !walksSeparateRows(Shapes))
    repeatColumns();

  if (Plan.InteriorTest)
    Plan.Shapes.insert(Plan.Shapes.begin() + 1,
                       {widened(*Choice.General, 8), 1, 8});
  else if (first().Rows * first().Columns != Lanes)
    Plan.Shapes.insert(Plan.Shapes.begin() + 1, {Wide, 1, Lanes});
  for (TileShape &Shape : Plan.Shapes)
    lowerStridedAccesses(*Shape.Tile, Passes);
  return std::move(Plan);
}

Tiling kfe::schedule::vectorTiling(const LaneChoice &Lanes, Blocking Allowed,
                                   Optimiser &Passes) {
  return VectorPlanner(Lanes, Passes).run(Allowed);
}

Tiling kfe::schedule::interleavedTiling(Function &F) {
  Tiling Plan = scalarTiling(F);
  LaneShapes Rows(F, Plan.ColumnLevel);
  bool IsShort =
      F.size() == 1 && F.getInstructionCount() <= MaxShortInstructions;
  unsigned Copies = IsShort             ? ShortCopies
                    : sharedLoads(Rows) ? InterleavedRows
                                        : 1;
  if (canRepeat(Rows, Copies)) {
    Plan.Shapes.insert(Plan.Shapes.begin(), {jam(Rows, Copies, 1), 1, Copies});
    Plan.Notes.push_back(formatv("{0} iterations a step", Copies));
  }
  return Plan;
}
