// Suppose that a loop loads an operand whose address is the same all along one
// dimension of the work-group. The loop is cut into blocks as long as that
// dimension. Before each block, every work-item loads the operand for a
// different iteration of it, and the block reads them all from local memory.
// In a matrix product one operand is shared along each dimension. Jamming both
// levels first gives each work-item a tile of registers as well.

#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Emitter.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/gpu/Transformations.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include <map>

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

struct SharedLoad {
  LoadInst *Load;
  unsigned Dimension; ///< Along which the address does not change.
  Value *Memory = nullptr;
  unsigned Field = 0;
};

class Stager {
public:
  Stager(Function &F, ArrayRef<unsigned> Levels, unsigned Side,
         const Environment &Env);

  bool gains() const { return !Shared.empty(); }
  void run();

private:
  bool canPredict(Value *V) const;
  Value *predict(Value *V, Value *Iteration);
  Value *slot(const SharedLoad &S, Value *Position);
  void findFields();
  void stageStructs(Value *First, Value *Count);
  void stage(Value *First, Value *Count);

  Emitter B;
  ScalarEvolution &SE;
  unsigned Dimensions, Side;
  /// If not 1, the loads are all the fields of a struct, and are staged as they
  /// lie.
  unsigned Fields = 1;
  Loop *L = nullptr;
  SmallVector<SharedLoad> Shared;
};

} // namespace

/// A counter, as a recurrence of the loop; else null.
static const SCEVAddRecExpr *asCounter(Value *V, ScalarEvolution &SE) {
  const auto *Counter = isa<PHINode>(V) && SE.isSCEVable(V->getType())
                            ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(V))
                            : nullptr;
  return Counter && isa<SCEVConstant>(Counter->getStepRecurrence(SE)) ? Counter
                                                                      : nullptr;
}

/// Whether \p V can be computed for any iteration without running the loop.
bool Stager::canPredict(Value *V) const {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L->contains(I))
    return true;
  if (isa<PHINode>(I))
    return asCounter(I, SE) && asCounter(I, SE)->getLoop() == L;
  return SE.isSCEVable(I->getType()) &&
         SE.getSCEV(I)->getExpressionSize() < 32 &&
         isa<GetElementPtrInst, CastInst, BinaryOperator>(I) &&
         all_of(I->operands(), [&](Value *Part) { return canPredict(Part); });
}

Value *Stager::predict(Value *V, Value *Iteration) {
  if (L->isLoopInvariant(V))
    return V;
  if (auto *Phi = dyn_cast<PHINode>(V)) {
    const SCEV *Stride = asCounter(Phi, SE)->getStepRecurrence(SE);
    return B.CreateAdd(Phi->getIncomingValueForBlock(L->getLoopPredecessor()),
                       B.CreateMul(B.CreateZExtOrTrunc(Iteration, V->getType()),
                                   cast<SCEVConstant>(Stride)->getValue()));
  }
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand = predict(Operand, Iteration);
  return B.Insert(Copy);
}

Stager::Stager(Function &F, ArrayRef<unsigned> Levels, unsigned Side,
               const Environment &Env)
    : B(F.getContext()), SE(Env.Passes.get<ScalarEvolutionAnalysis>(F)),
      Dimensions(Levels.size()), Side(Side) {
  const auto &Loops = Env.Passes.get<LoopAnalysis>(F).getTopLevelLoops();
  if (Loops.size() != 1)
    return;
  L = Loops[0];
  const SCEV *Last = SE.getBackedgeTakenCount(L);
  if (L->getExitingBlock() != L->getLoopLatch() ||
      isa<SCEVCouldNotCompute>(Last) || expectedCount(*L, SE) < Side ||
      !SCEVExpander(SE, "").isSafeToExpand(Last))
    return;
  uint64_t Bytes = 0;
  for (auto [Dimension, Level] : enumerate(Levels)) {
    // Every work-item must meet every barrier.
    LaneShapes Shapes(F, Level);
    BasicBlock *Header = L->getHeader();
    if (Shapes.isMasked(Header) || any_of(F, [&](BasicBlock &Block) {
          return !L->contains(&Block) && Shapes.diverges(Block);
        })) {
      Shared.clear();
      return;
    }
    for (Instruction &I : make_filter_range(*Header, IsaPred<LoadInst>)) {
      auto &Load = cast<LoadInst>(I);
      Value *Address = Load.getPointerOperand();
      uint64_t Needed = F.getDataLayout().getTypeAllocSize(Load.getType()) *
                        (Dimensions == 2 ? Side * Side : Side);
      if (!Shapes.isUniform(&Load) || !readsConstantArray(Load) ||
          !canPredict(Address) || Bytes + Needed > Env.Device.LocalBytes / 2 ||
          any_of(Shared, [&](SharedLoad &S) { return S.Load == &Load; }))
        continue;
      Shared.push_back({&Load, unsigned(Dimension)});
      Bytes += Needed;
    }
  }
  if (Dimensions == 1 && Shared.size() > 1)
    findFields();
}

void Stager::findFields() {
  LoadInst &Lead = *Shared.front().Load;
  const int64_t Size = accessedBytes(Lead);
  const SCEV *Origin = expandedAddress(*Lead.getPointerOperand(), SE);
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Origin);
  if (!Walk || Walk->getLoop() != L ||
      Walk->getStepRecurrence(SE) !=
          SE.getConstant(B.getInt64Ty(), Size * Shared.size()))
    return;
  std::map<int64_t, SharedLoad> ByOffset;
  for (const SharedLoad &S : Shared)
    if (auto Offset = knownDistance(
            Origin, expandedAddress(*S.Load->getPointerOperand(), SE), SE);
        Offset && *Offset % Size == 0 && S.Load->getType() == Lead.getType())
      ByOffset.emplace(*Offset, S);
  if (ByOffset.size() != Shared.size() ||
      ByOffset.rbegin()->first - ByOffset.begin()->first !=
          Size * int64_t(Shared.size() - 1))
    return;
  Fields = Shared.size();
  Shared = to_vector(make_second_range(ByOffset));
  for (auto [Number, S] : enumerate(Shared))
    S.Field = Number;
}

/// Where this work-item finds its operand for iteration \p Position of a block.
Value *Stager::slot(const SharedLoad &S, Value *Position) {
  Value *Index = Position;
  if (Dimensions == 2) {
    Value *Own = B.CreateTrunc(B.query("local_id", 1 - S.Dimension),
                               Position->getType());
    Value *Width = ConstantInt::get(Own->getType(), Side);
    Index = S.Dimension == 0 ? B.add(B.multiply(Own, Width), Position)
                             : B.add(B.multiply(Position, Width), Own);
  }
  Index =
      B.add(B.multiply(B.CreateZExt(Index, B.getInt64Ty()), Fields), S.Field);
  return B.CreateGEP(S.Load->getType(), S.Memory, Index);
}

void Stager::stageStructs(Value *First, Value *Count) {
  LoadInst &Lead = *Shared.front().Load;
  Value *Memory =
      B.localArray(Lead.getType(), uint64_t(Side) * Fields, "staged");
  for (SharedLoad &S : Shared)
    S.Memory = Memory;
  Value *Start = predict(Lead.getPointerOperand(), First);
  Value *Left = B.multiply(
      B.CreateZExt(B.CreateSub(Count, First), B.getInt64Ty()), Fields);
  for (uint64_t Round : seq(Fields)) {
    Value *Word = B.add(B.query("local_id", 0), Round * Side);
    B.ifThen(B.CreateICmpULT(Word, Left), [&] {
      B.CreateStore(B.CreateAlignedLoad(
                        Lead.getType(),
                        B.CreateGEP(Lead.getType(), Start, Word),
                        commonAlignment(Lead.getAlign(), accessedBytes(Lead))),
                    B.CreateGEP(Lead.getType(), Memory, Word));
    });
  }
}

void Stager::stage(Value *First, Value *Count) {
  B.barrier();
  if (Fields > 1)
    stageStructs(First, Count);
  for (unsigned Dimension : seq(Fields > 1 ? 0 : Dimensions)) {
    Value *Position =
        B.CreateTrunc(B.query("local_id", Dimension), First->getType());
    Value *Iteration = B.CreateNUWAdd(First, Position);
    B.ifThen(B.CreateICmpULT(Iteration, Count), [&] {
      for (SharedLoad &S : Shared) {
        if (S.Dimension != Dimension)
          continue;
        S.Memory = B.localArray(S.Load->getType(),
                                Dimensions == 2 ? Side * Side : Side, "staged");
        Value *Operand = predict(S.Load, Iteration);
        B.CreateStore(Operand, slot(S, Position));
      }
    });
  }
  B.barrier();
}

void Stager::run() {
  BasicBlock *Preheader = L->getLoopPreheader(), *Header = L->getHeader();
  BasicBlock *Latch = L->getLoopLatch(), *Exit = L->getExitBlock();
  const auto *Most =
      dyn_cast<SCEVConstant>(SE.getConstantMaxBackedgeTakenCount(L));
  // Counts are unsigned, which leaves room for one more block.
  Type *Wide = B.getIntNTy(Most && Most->getAPInt().isIntN(31) ? 32 : 64);
  auto Number = [&](uint64_t N) { return ConstantInt::get(Wide, N); };
  Value *Count =
      SCEVExpander(SE, "count")
          .expandCodeFor(SE.getAddExpr(SE.getTruncateOrZeroExtend(
                                           SE.getBackedgeTakenCount(L), Wide),
                                       SE.getOne(Wide)),
                         nullptr, Preheader->getTerminator());

  B.SetInsertPoint(Preheader->getTerminator());
  BasicBlock *Block = B.newBlock("block"), *BlockEnd = B.newBlock("block.end");
  B.SetInsertPoint(Block);
  PHINode *First = B.CreatePHI(Wide, 2, "block");
  stage(First, Count);
  Value *Length = B.CreateBinaryIntrinsic(
      Intrinsic::umin, B.CreateSub(Count, First), Number(Side));
  BasicBlock *Enters = B.CreateBr(Header)->getParent();
  Preheader->getTerminator()->setSuccessor(0, Block);

  B.SetInsertPoint(Block->begin());
  for (PHINode &Phi : Header->phis()) {
    PHINode *Carried = B.CreatePHI(Phi.getType(), 2, Phi.getName());
    Carried->addIncoming(Phi.getIncomingValueForBlock(Preheader), Preheader);
    Carried->addIncoming(Phi.getIncomingValueForBlock(Latch), BlockEnd);
    Phi.setIncomingValueForBlock(Preheader, Carried);
  }
  Header->replacePhiUsesWith(Preheader, Enters);
  Exit->replacePhiUsesWith(Latch, BlockEnd);

  B.SetInsertPoint(Header->begin());
  PHINode *Position = B.CreatePHI(Wide, 2, "k");
  for (SharedLoad &S : Shared) {
    B.SetInsertPoint(S.Load);
    S.Load->replaceAllUsesWith(
        B.CreateLoad(S.Load->getType(), slot(S, Position), S.Load->getName()));
  }
  Latch->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Latch);
  Value *Next = B.add(Position, Number(1));
  B.CreateCondBr(B.CreateICmpSLT(Next, Length), Header, BlockEnd);
  Position->addIncoming(Number(0), Enters);
  Position->addIncoming(Next, Latch);

  B.SetInsertPoint(BlockEnd);
  Value *NextFirst = B.CreateNUWAdd(First, Number(Side));
  B.CreateCondBr(B.CreateICmpULT(NextFirst, Count), Block, Exit);
  First->addIncoming(Number(0), Preheader);
  First->addIncoming(NextFirst, BlockEnd);
}

static bool stageInLocalMemory(Body &Subject, const Step &Given,
                               const Environment &Env) {
  SmallVector<unsigned, 2> Levels{Given.get("x"), Given.get("y")};
  erase(Levels, NoLevel);
  Stager Stage(*Subject.F, Levels, Given.get("side"), Env);
  if (!Subject.F->getReturnType()->isVoidTy() || !Stage.gains())
    return false;
  Stage.run();
  return true;
}

static constexpr Parameter Parameters[] = {
    {"side", 16, 2, 256}, Parameter::level("x"), Parameter::optionalLevel("y")};
const Transformation kfe::schedule::StageInLocalMemory{
    "stage-in-local-memory", stageInLocalMemory, Form::SimpleLoops, Parameters};
