// A processor foresees only accesses that run along a few rows. Lanes that go
// down columns, along many rows, or through wide structs wait for memory
// instead, unless each tile asks for the lines that a later one will need.
//
// Nor does it look past the row that a loop is in. Where a body makes several
// passes over each row, memory would idle in all but the first. And the short
// rows of a sparse matrix keep too few loads in flight to use its bandwidth.

#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Emitter.h"
#include "pass/schedule/emit/Strided.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::SCEVPatternMatch;
using namespace kfe;
using namespace kfe::schedule;

/// An inner loop with longer steps goes down a column.
constexpr uint64_t MaxRowStep = 2 * LineBytes;
/// A tile without inner loops is soon over, so it looks further.
constexpr int64_t TilesAheadInLoop = 1, TilesAhead = 4;
constexpr unsigned MaxPrefetches = 48;
/// A pass with this many instructions for each access has time to spare, and
/// looks this far for the rows to come.
constexpr unsigned BusyInstructions = 12;
constexpr int64_t BytesAheadOfRow = 4096, BytesAheadOfSparseRow = 1024;

namespace {

/// The lanes of one access, and of those that lie beside it.
struct Stream {
  Value *First = nullptr, *Stride = nullptr;
  unsigned Lanes = 0;
  /// In tiles.
  int64_t Ahead;
};

} // namespace

static bool goesDownColumn(Value &Address, const Loop &L, ScalarEvolution &SE) {
  const SCEV *Offset = lowOffset(Address, SE);
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Offset);
  if (!Walk || Walk->getLoop() != &L)
    return !Walk && !SE.isLoopInvariant(Offset, &L);
  const auto *Step = dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE));
  return !Step || Step->getAPInt().abs().ugt(MaxRowStep);
}

static bool isBusy(Function &F) {
  return F.getInstructionCount() >=
         BusyInstructions * count_if(instructions(F), isVectorAccess);
}

static std::optional<Stream> unforeseen(Instruction &I, const Loop *Around,
                                        bool SeeksRows,
                                        const LaneShapes &Shapes,
                                        ScalarEvolution &SE) {
  Stream Found{.Ahead = Around ? TilesAheadInLoop : TilesAhead};
  if (VPIntrinsic *Call = asStrided(I)) {
    StridedAccess Access(*Call);
    Found = {Access.First, Access.Stride, Access.Lanes, Found.Ahead};
    if (auto *Known = dyn_cast<ConstantInt>(Access.Stride);
        Known ? Known->getSExtValue() > MaxInterleavedStride * Access.Size
              : Around != nullptr)
      return Found;
  } else if (isVectorAccess(I)) {
    auto *Vector = cast<FixedVectorType>(accessedType(I));
    Found = {addressOf(I),
             ConstantInt::get(Type::getInt64Ty(I.getContext()),
                              Vector->getScalarSizeInBits() / 8),
             Vector->getNumElements(), Found.Ahead};
    if (SeeksRows && !Around && Shapes.of(Found.First).isAffine()) {
      Found.Ahead = BytesAheadOfRow / int64_t(accessedBytes(I));
      return Found;
    }
  }
  if (Found.First && Around && Shapes.of(Found.First).isAffine() &&
      goesDownColumn(*Found.First, *Around, SE))
    return Found;
  return std::nullopt;
}

static SmallVector<Stream> streamsOf(BasicBlock &Block, const Loop *Around,
                                     bool SeeksRows, const LaneShapes &Shapes,
                                     ScalarEvolution &SE) {
  SmallVector<Stream> Streams;
  for (Instruction &I : Block) {
    std::optional<Stream> Own = unforeseen(I, Around, SeeksRows, Shapes, SE);
    if (!Own || Own->First->getType()->getPointerAddressSpace() != GlobalSpace)
      continue;
    auto *Known = dyn_cast<ConstantInt>(Own->Stride);
    const int64_t Reach = std::max(
        LineBytes,
        Known ? std::min(Known->getSExtValue(), 4 * LineBytes) * 3 : 0);
    if (none_of(Streams, [&](const Stream &Other) {
          std::optional<int64_t> Bytes =
              knownDistance(expandedAddress(*Other.First, SE),
                            expandedAddress(*Own->First, SE), SE);
          return Bytes && std::abs(*Bytes) < Reach;
        }))
      Streams.push_back(*Own);
  }
  return Streams;
}

/// The offsets from the first lane of the lines that a later tile needs.
static SmallVector<Value *> linesOf(IRBuilderBase &B, const Stream &S) {
  SmallVector<Value *> Offsets;
  auto *Known = dyn_cast<ConstantInt>(S.Stride);
  const int64_t Width = Known ? Known->getSExtValue() * S.Lanes : 0;
  if (Width > 0 && Width <= LineBytes * S.Lanes * 4) {
    // From the end, since the first line may be one that is in use already.
    for (int64_t Back = 1; Back <= Width; Back += LineBytes)
      Offsets.push_back(B.getInt64((S.Ahead + 1) * Width - Back));
    return Offsets;
  }
  for (unsigned Lane : seq(S.Lanes))
    Offsets.push_back(
        B.CreateMul(S.Stride, B.getInt64(S.Ahead * S.Lanes + Lane)));
  return Offsets;
}

static void askFor(IRBuilderBase &B, Value *Address, Value *Offset) {
  // For reading, into every cache, as data.
  B.CreateIntrinsic(Intrinsic::prefetch, Address->getType(),
                    {B.CreatePtrAdd(Address, Offset), B.getInt32(0),
                     B.getInt32(3), B.getInt32(1)});
}

/// Where the row that \p I reads in \p L begins, if a table tells that for each
/// iteration of the level.
static const SCEV *sparseRowOf(Instruction &I, const Loop &L,
                               const LaneShapes &Shapes, ScalarEvolution &SE) {
  auto *Load = dyn_cast<LoadInst>(&I);
  const SCEV *Start = nullptr;
  if (!Load || Load->getPointerAddressSpace() != GlobalSpace ||
      !match(SE.getSCEV(Load->getPointerOperand()),
             m_scev_AffineAddRec(m_SCEV(Start),
                                 m_scev_SpecificInt(accessedBytes(I)),
                                 m_SpecificLoop(&L))))
    return nullptr;
  auto IsFromTable = [&](const SCEV *Term) {
    const auto *Unknown = dyn_cast<SCEVUnknown>(Term);
    auto *Entry = Unknown ? dyn_cast<LoadInst>(Unknown->getValue()) : nullptr;
    return Entry && !Shapes.isUniform(Entry) &&
           Shapes.of(Entry->getPointerOperand()).isAffine();
  };
  return SCEVExprContains(Start, IsFromTable) ? Start : nullptr;
}

static bool prefetchSparseRows(Loop &L, const LaneShapes &Shapes,
                               ScalarEvolution &SE) {
  SCEVExpander Expander(SE, "row");
  SmallSetVector<const SCEV *, 4> Rows;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (const SCEV *Row = sparseRowOf(I, L, Shapes, SE);
          Row && Expander.isSafeToExpand(Row))
        Rows.insert(Row);
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  for (const SCEV *Row : Rows)
    askFor(B, Expander.expandCodeFor(Row, nullptr, B.GetInsertPoint()),
           B.getInt64(BytesAheadOfSparseRow));
  return !Rows.empty();
}

static bool prefetch(Body &Subject, const Step &Given, const Environment &Env) {
  Function &F = *Subject.F;
  const LaneShapes Shapes(F, Given.get("level"));
  auto &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  auto &Loops = Env.Passes.get<LoopAnalysis>(F);
  const bool SeeksRows = Given.get("rows") && isBusy(F);
  bool Changed = false;
  for (BasicBlock &Block : F) {
    const Loop *Around = Loops.getLoopFor(&Block);
    IRBuilder<> B(Block.getTerminator());
    unsigned Count = 0;
    for (const Stream &S : streamsOf(Block, Around, SeeksRows, Shapes, SE))
      for (Value *Offset : linesOf(B, S))
        if (Count++ < MaxPrefetches)
          askFor(B, S.First, Offset);
    Changed |= Count != 0;
  }
  for (Loop *L : Loops)
    Changed |= prefetchSparseRows(*L, Shapes, SE);
  return Changed;
}

static constexpr Parameter Parameters[] = {Parameter::level("level"),
                                           {"rows", 0, 0, 1}};
const Transformation kfe::schedule::Prefetch{"prefetch", prefetch,
                                             Form::SimpleLoops, Parameters};
