// A tile is code before a loop, the loop, and code after it. A blocked tile
// repeats the code before the loop in every call, though its stores only in the
// first. It runs one block of the loop, and then either saves the loop's phis
// and returns, or goes on to the code after it. The caller can so put the
// blocks outside the tiles, while each iteration's arithmetic stays in order.

#include "pass/schedule/transform/BlockInnerLoop.h"
#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Cloning.h"
#include "pass/ir/Emitter.h"
#include "pass/schedule/emit/Strided.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::SCEVPatternMatch;
using namespace kfe;
using namespace kfe::schedule;

static const Value *baseOf(Instruction &I) {
  VPIntrinsic *Strided = asStrided(I);
  const Value *Address = Strided ? Strided->getMemoryPointerParam()
                                 : getLoadStorePointerOperand(&I);
  return Address ? getUnderlyingObject(Address, /*MaxLookup=*/0) : nullptr;
}

namespace {

class LoopBlocker {
public:
  LoopBlocker(Function &Tile, Loop &L, ScalarEvolution &SE)
      : Tile(Tile), L(L), SE(SE), B(Tile.getContext()) {
    for (BasicBlock *Block : inverse_depth_first(L.getLoopPreheader()))
      Before.insert(Block);
    for (BasicBlock &Block : Tile)
      for (Instruction &I : Block)
        if (I.mayWriteToMemory() && Before.contains(&Block))
          EarlyStores.push_back(&I);
  }

  bool isLegal();
  SmallVector<Instruction *> packableLoads(unsigned Rows);
  SmallVector<Instruction *> packableNumbers(unsigned Columns);
  void run(uint64_t Depth, ArrayRef<Instruction *> Vectors,
           ArrayRef<Instruction *> Numbers, Body &Result);

private:
  bool isSameForAllTiles();
  bool onlyStartsLoop(Instruction &Early);
  bool mayReadEarlyStore(Instruction &I);
  uint64_t saveAndRestore(Value *Resumes, BasicBlock *Suspend);
  void pack(Instruction &Shared, Value *Panel, Value *Offset, Value *Fills);
  uint64_t packVectors(ArrayRef<Instruction *> Vectors, Value *Counter);
  uint64_t packNumbers(ArrayRef<Instruction *> Numbers, Value *Counter,
                       uint64_t Depth);
  Value *extra(BlockExtra Which) {
    return Tile.arg_end() - (BlockExtraEnd - Which);
  }

  Function &Tile;
  Loop &L;
  ScalarEvolution &SE;
  IRBuilder<> B;
  SmallPtrSet<BasicBlock *, 8> Before;
  SmallVector<Instruction *> EarlyStores;
};

} // namespace

bool LoopBlocker::isSameForAllTiles() {
  return all_of(seq(levelCount(Tile)), [&](unsigned Level) {
    LaneShapes Shapes(Tile, Level);
    return !Shapes.diverges(*L.getLoopLatch()) &&
           none_of(Before,
                   [&](BasicBlock *Block) { return Shapes.diverges(*Block); });
  });
}

/// Whether \p Early, which later calls may compute wrongly, matters only to the
/// first call.
bool LoopBlocker::onlyStartsLoop(Instruction &Early) {
  return all_of(Early.uses(), [&](Use &U) {
    auto *User = cast<Instruction>(U.getUser());
    auto *Phi = dyn_cast<PHINode>(User);
    if (!Before.contains(User->getParent()))
      return Phi && Before.contains(Phi->getIncomingBlock(U));
    if (isa<StoreInst>(User))
      return true;
    return User->hasNUsesOrMore(1) && isSafeToSpeculativelyExecute(User) &&
           onlyStartsLoop(*User);
  });
}

bool LoopBlocker::mayReadEarlyStore(Instruction &I) {
  return I.mayReadFromMemory() && any_of(EarlyStores, [&](Instruction *Store) {
           const auto *Array = dyn_cast_or_null<Argument>(baseOf(I));
           return !Array || !Array->hasNoAliasAttr() || Array == baseOf(*Store);
         });
}

bool LoopBlocker::isLegal() {
  if (!L.isLoopSimplifyForm() || L.getExitingBlock() != L.getLoopLatch() ||
      isa<SCEVCouldNotCompute>(SE.getBackedgeTakenCount(&L)) ||
      !SCEVExpander(SE, "").isSafeToExpand(SE.getBackedgeTakenCount(&L)) ||
      !all_of(EarlyStores, IsaPred<StoreInst>) || !isSameForAllTiles())
    return false;
  for (Instruction &I : instructions(Tile)) {
    if (isa<AllocaInst>(I) || (L.contains(&I) && I.mayWriteToMemory()))
      return false;
    if (Before.contains(I.getParent()) && mayReadEarlyStore(I) &&
        !onlyStartsLoop(I))
      return false;
  }
  return true;
}

SmallVector<Instruction *> LoopBlocker::packableLoads(unsigned Rows) {
  LaneShapes Shapes(Tile, Rows);
  SmallVector<Instruction *> Loads;
  if (L.getNumBlocks() == 1)
    for (Instruction &I : *L.getHeader())
      if (baseOf(I) && I.getType()->isVectorTy() && Shapes.isUniform(&I))
        Loads.push_back(&I);
  return Loads;
}

/// The numbers that go into all lanes, unless they lie side by side already.
SmallVector<Instruction *> LoopBlocker::packableNumbers(unsigned Columns) {
  LaneShapes Shapes(Tile, Columns);
  auto IsContiguous = [&](Instruction &I) {
    return isa<LoadInst>(I) &&
           match(lowOffset(*addressOf(I), SE),
                 m_scev_AffineAddRec(m_SCEV(),
                                     m_scev_SpecificInt(accessedBytes(I))));
  };
  SmallVector<Instruction *> Numbers;
  // They are packed before the tile stores anything.
  if (L.getNumBlocks() == 1 && none_of(*L.getHeader(), [&](Instruction &I) {
        return mayReadEarlyStore(I);
      }))
    for (Instruction &I : *L.getHeader())
      if (I.getType()->isFloatingPointTy() && !isa<PHINode>(I) &&
          Shapes.isUniform(&I) &&
          any_of(I.users(), IsaPred<InsertElementInst>) && !IsContiguous(I))
        Numbers.push_back(&I);
  return Numbers;
}

/// Gives each of \p Values a place in a record, and returns the record's size.
template <typename Range>
static uint64_t layOut(Range &&Values,
                       function_ref<void(Instruction &, uint64_t)> Place) {
  uint64_t Bytes = 0;
  for (Instruction &I : Values) {
    uint64_t Size = I.getDataLayout().getTypeAllocSize(I.getType());
    Bytes = alignTo(Bytes, std::min<uint64_t>(Size, 64));
    Place(I, Bytes);
    Bytes += Size;
  }
  return Bytes;
}

static Align elementAlignment(const Instruction &I) {
  return I.getDataLayout().getABITypeAlign(I.getType()->getScalarType());
}

uint64_t LoopBlocker::saveAndRestore(Value *Resumes, BasicBlock *Suspend) {
  BasicBlock *Starts = L.getLoopPreheader();
  Instruction *Restore =
      SplitBlockAndInsertIfThen(Resumes, Starts->getTerminator(), false);
  BasicBlock *Enters = Restore->getSuccessor(0);
  return layOut(L.getHeader()->phis(), [&](Instruction &I, uint64_t Offset) {
    auto &Phi = cast<PHINode>(I);
    auto Address = [&] {
      return B.CreatePtrAdd(extra(BlockSaved), B.getInt64(Offset));
    };
    B.SetInsertPoint(Suspend->getTerminator());
    B.CreateAlignedStore(Phi.getIncomingValueForBlock(L.getLoopLatch()),
                         Address(), elementAlignment(I));
    B.SetInsertPoint(Restore);
    Value *Saved =
        B.CreateAlignedLoad(Phi.getType(), Address(), elementAlignment(I));
    B.SetInsertPoint(Enters->begin());
    PHINode *First = B.CreatePHI(Phi.getType(), 2, Phi.getName());
    First->addIncoming(Phi.getIncomingValueForBlock(Enters), Starts);
    First->addIncoming(Saved, Restore->getParent());
    Phi.setIncomingValueForBlock(Enters, First);
  });
}

/// Has \p Shared stored \p Offset bytes into \p Panel if the call \p Fills
/// that, and loaded from there if not.
void LoopBlocker::pack(Instruction &Shared, Value *Panel, Value *Offset,
                       Value *Fills) {
  Value *Place = B.CreatePtrAdd(Panel, Offset);
  Instruction *Fill = nullptr, *Reuse = nullptr;
  SplitBlockAndInsertIfThenElse(Fills, &Shared, &Fill, &Reuse);
  B.SetInsertPoint(&Shared);
  PHINode *Operand = B.CreatePHI(Shared.getType(), 2, Shared.getName());
  Shared.replaceAllUsesWith(Operand);
  Shared.moveBefore(Fill->getIterator());
  B.SetInsertPoint(Fill);
  B.CreateAlignedStore(&Shared, Place, elementAlignment(Shared));
  Operand->addIncoming(&Shared, Fill->getParent());
  B.SetInsertPoint(Reuse);
  Operand->addIncoming(
      B.CreateAlignedLoad(Shared.getType(), Place, elementAlignment(Shared)),
      Reuse->getParent());
}

/// One step's vectors lie side by side. Returns their size.
uint64_t LoopBlocker::packVectors(ArrayRef<Instruction *> Vectors,
                                  Value *Counter) {
  const uint64_t StepBytes =
      layOut(make_pointee_range(Vectors), [](Instruction &, uint64_t) {});
  return layOut(
      make_pointee_range(Vectors), [&](Instruction &Shared, uint64_t Offset) {
        B.SetInsertPoint(&Shared);
        Value *Step = B.CreateNSWMul(Counter, B.getInt64(StepBytes));
        pack(Shared, extra(BlockPanel),
             B.CreateNSWAdd(Step, B.getInt64(Offset)), extra(BlockFillsPanel));
      });
}

/// Each number has a row to itself, which a driver can fill with vectors.
uint64_t LoopBlocker::packNumbers(ArrayRef<Instruction *> Numbers,
                                  Value *Counter, uint64_t Depth) {
  return layOut(make_pointee_range(Numbers), [&](Instruction &Shared,
                                                 uint64_t Offset) {
    B.SetInsertPoint(&Shared);
    Value *Step = B.CreateNSWMul(
        Counter,
        B.getInt64(Tile.getDataLayout().getTypeAllocSize(Shared.getType())));
    pack(Shared, extra(BlockRowPanel),
         B.CreateNSWAdd(Step, B.getInt64(Depth * Offset)),
         extra(BlockOnlyFillsRowPanel));
  });
}

void LoopBlocker::run(uint64_t Depth, ArrayRef<Instruction *> Vectors,
                      ArrayRef<Instruction *> Numbers, Body &Result) {
  BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch();
  BasicBlock *Exit = L.getExitBlock();
  B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
  Value *Last =
      SCEVExpander(SE, "last")
          .expandCodeFor(SE.getTruncateOrZeroExtend(
                             SE.getBackedgeTakenCount(&L), B.getInt64Ty()),
                         nullptr, B.GetInsertPoint());
  Value *Left = B.CreateSub(Last, extra(BlockStart));
  Value *Final =
      B.CreateBinaryIntrinsic(Intrinsic::umin, Left, B.getInt64(Depth - 1));
  Value *Count = B.CreateAdd(Final, B.getInt64(1), "", true, true);
  Value *Finishes = B.CreateICmpEQ(Final, Left);
  Value *Resumes = B.CreateIsNotNull(extra(BlockStart));

  auto *Suspend = BasicBlock::Create(B.getContext(), "suspend", &Tile);
  B.SetInsertPoint(Suspend);
  B.CreateStore(B.getInt8(1), extra(BlockPending));
  B.CreateRetVoid();
  Result.SavedBytes = alignTo(saveAndRestore(Resumes, Suspend), 64);

  auto *Ends = BasicBlock::Create(B.getContext(), "block.end", &Tile);
  auto *Filled = BasicBlock::Create(B.getContext(), "filled", &Tile);
  auto *Computed = BasicBlock::Create(B.getContext(), "computed", &Tile);
  B.SetInsertPoint(Ends);
  B.CreateCondBr(extra(BlockOnlyFillsRowPanel), Filled, Computed);
  B.SetInsertPoint(Filled);
  B.CreateRetVoid();
  B.SetInsertPoint(Computed);
  B.CreateCondBr(Finishes, Exit, Suspend);
  Exit->replacePhiUsesWith(Latch, Computed);
  B.SetInsertPoint(Header->begin());
  PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2, "k");
  Latch->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Latch);
  Value *Next = B.CreateAdd(Counter, B.getInt64(1), "", true, true);
  B.CreateCondBr(B.CreateICmpULT(Next, Count), Header, Ends);
  for (BasicBlock *From : predecessors(Header))
    Counter->addIncoming(From == Latch ? Next : B.getInt64(0), From);

  for (Instruction *Store : EarlyStores) {
    B.SetInsertPoint(Store);
    Value *Starts = B.CreateAnd(B.CreateIsNull(extra(BlockStart)),
                                B.CreateNot(extra(BlockOnlyFillsRowPanel)));
    Store->moveBefore(
        SplitBlockAndInsertIfThen(Starts, Store, false)->getIterator());
  }
  Result.PanelBytes = Depth * packVectors(Vectors, Counter);
  Result.RowPanelBytes = Depth * packNumbers(Numbers, Counter, Depth);
}

static bool blockInnerLoop(Body &Subject, const Step &Given,
                           const Environment &Env) {
  if (!Subject.F->getReturnType()->isVoidTy())
    return false;
  IRBuilder<> Types(Subject.F->getContext());
  ValueToValueMapTy Map;
  Function &Tile = *cloneWithExtras(
      *Subject.F,
      {Types.getInt64Ty(), Types.getPtrTy(GlobalSpace), Types.getPtrTy(),
       Types.getPtrTy(GlobalSpace), Types.getInt1Ty(),
       Types.getPtrTy(GlobalSpace), Types.getInt1Ty()},
      BlockStart, Map);
  Env.Passes.run(Tile, "simplifycfg,loop-simplify,lcssa");
  auto Loops = Env.Passes.get<LoopAnalysis>(Tile).getLoopsInPreorder();
  if (Loops.size() != 1 || !Loops[0]->getLoopPreheader())
    return false;
  LoopBlocker Blocker(Tile, *Loops[0],
                      Env.Passes.get<ScalarEvolutionAnalysis>(Tile));
  if (!Blocker.isLegal())
    return false;
  SmallVector<Instruction *> Vectors, Numbers;
  if (unsigned Rows = Given.get("pack"); Rows != NoLevel)
    Vectors = Blocker.packableLoads(Rows);
  if (unsigned Columns = Given.get("columns"); Columns != NoLevel)
    Numbers = Blocker.packableNumbers(Columns);
  Subject.F = &Tile;
  Blocker.run(Given.get("depth"), Vectors, Numbers, Subject);
  return true;
}

static constexpr Parameter Parameters[] = {{"depth", 8, 1, 1 << 20},
                                           Parameter::optionalLevel("pack"),
                                           Parameter::optionalLevel("columns")};
const Transformation kfe::schedule::BlockInnerLoop{
    "block-inner-loop", blockInnerLoop, Form::SimpleLoops, Parameters};
