#include "pass/analyse/stages/Scans.h"
#include "pass/analyse/canonicalise/Invariants.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/analyse/stages/Blocks.h"
#include "pass/analyse/stages/Remainder.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;

/// Each total has this much room in each block's row of the buffer.
constexpr uint64_t SlotBytes = 8;

static bool isSharedWrite(const Instruction &I) {
  return writesMemory(I) && !isa<AllocaInst>(FlatAddress(I).Root);
}

/// The recurrences whose values so far go to memory.
static SmallVector<PHINode *> findTotals(ScratchLoop &Copy,
                                         const CountedNest &Loops) {
  Loop &L = Loops.outermost();
  return filter_to_vector(make_pointer_range(L.getHeader()->phis()),
                          [&](PHINode *Phi) {
                            return !Loops.inductionOf(*Phi) &&
                                   ForwardSlice(Copy, L, Phi).HasEffects;
                          });
}

static Value *slotOf(IRBuilderBase &Builder, Value *Buffer, Value *Block,
                     size_t Total, size_t Totals) {
  return Builder.CreateGEP(
      Builder.getIntNTy(8 * SlotBytes), Buffer,
      Builder.CreateNSWAdd(
          Builder.CreateNSWMul(Block, Builder.getInt64(Totals)),
          Builder.getInt64(Total)));
}

/// Leaves the loop nothing to do but to compute \p Totals.
static void keepOnly(ScratchLoop &Copy, ArrayRef<PHINode *> Totals) {
  for (Instruction &I : make_early_inc_range(instructions(*Copy.F)))
    if (isSharedWrite(I) || asMarker(&I, Marker::Write))
      I.eraseFromParent();
  CallInst *Exit = findMarkers(*Copy.F, Marker::Exit).front();
  IRBuilder<> Builder(Exit);
  SmallVector<Value *> Operands = {Exit->getArgOperand(0)};
  append_range(Operands, Totals);
  createMarker(Builder, Marker::Exit, Builder.getVoidTy(), Operands);
  Exit->eraseFromParent();
  eraseDeadCode(*Copy.F, Copy.FAM);
}

static RecurKind operationOf(PHINode &Total, const ScratchLoop &Copy) {
  const Chain Steps(Total, Total, *Copy.loop());
  if (Steps.Escapes || !Steps.Tests.empty() || !Steps.Assignments.empty() ||
      Total.getDataLayout().getTypeAllocSize(Total.getType()) > SlotBytes ||
      (Copy.Host.Clauses.IsAutomatic && Steps.mustKeepOrder()))
    return RecurKind::None;
  Steps.allowReordering();
  return Steps.commonOperation();
}

/// Has \p First store the totals up to the end of each full block.
static bool
sumBlocks(ScratchLoop &First, const CountedNest &Loops,
          ArrayRef<PHINode *> Totals,
          function_ref<std::optional<CountedNest>(ScratchLoop &)> Count) {
  auto Operations = map_to_vector(
      Totals, [&](PHINode *Total) { return operationOf(*Total, First); });
  if (is_contained(Operations, RecurKind::None) || !Blocks::canCut(Loops) ||
      !all_of(Loops.outermost().getHeader()->phis(), [&](PHINode &Phi) {
        return Loops.inductionOf(Phi) || is_contained(Totals, &Phi);
      }))
    return false;

  const Blocks Cut(First, Loops, /*SkipsLast=*/true);
  // The launcher has no results to give, and takes the buffer in their place.
  CallInst *Exit = findMarkers(*First.F, Marker::Exit).front();
  IRBuilder<> Builder(Exit);
  createMarker(Builder, Marker::Exit, Builder.getVoidTy(),
               Exit->getArgOperand(0));
  Exit->eraseFromParent();
  Builder.SetInsertPoint(Cut.Launch);
  Value *Buffer =
      createMarker(Builder, Marker::Buffer, Builder.getPtrTy(), {}, "totals");

  Builder.SetInsertPoint(Cut.After);
  SmallVector<Value *> Running;
  for (auto [Number, Total, Operation] : enumerate(Totals, Operations)) {
    Value *Identity = identityOf(Operation, Total->getType());
    Cut.startEachFrom(*Total, Identity ? Identity : Cut.firstValue(*Total));
    PHINode &SoFar = Cut.outerPhi(*Total);
    Value *Next = foldReduction(Builder, Operation, &SoFar, Total);
    SoFar.setIncomingValueForBlock(Cut.After->getParent(), Next);
    Builder.CreateStore(
        Next, slotOf(Builder, Buffer, Cut.Number, Number, Totals.size()));
    Running.push_back(&SoFar);
  }
  writeAnnotation(**First.loop()->begin(), {});
  First.invalidate();
  const std::optional<CountedNest> OfBlocks = Count(First);
  return OfBlocks && splitOffRemainder(First, *OfBlocks, Running, 0);
}

/// Has each block of \p Copy start from the totals of those before it.
static void resumeBlocks(ScratchLoop &Copy, const CountedNest &Loops,
                         ArrayRef<PHINode *> Totals) {
  const Blocks Cut(Copy, Loops, /*SkipsLast=*/false);
  IRBuilder<> Builder(Cut.Launch);
  Value *One = Builder.getInt64(1);
  Value *Buffer =
      createBuffer(Builder, Cut.Count, SlotBytes * Totals.size(), "totals");
  createMarker(Builder, Marker::Prelude, Builder.getVoidTy(),
               {Buffer, Builder.CreateICmpUGT(Cut.Count, One)});
  Builder.SetInsertPoint(Cut.Before);
  Value *Previous = Builder.CreateNSWSub(
      Builder.CreateBinaryIntrinsic(Intrinsic::smax, Cut.Number, One), One);
  for (auto [Number, Total] : enumerate(Totals)) {
    Value *SoFar =
        Builder.CreateLoad(Total->getType(), slotOf(Builder, Buffer, Previous,
                                                    Number, Totals.size()));
    Cut.startEachFrom(*Total,
                      Builder.CreateSelect(Builder.CreateIsNull(Cut.Number),
                                           Cut.firstValue(*Total), SoFar));
  }
  eraseDeadCode(*Copy.F, Copy.FAM);
}

bool kfe::splitScan(
    ScratchLoop &Copy, const CountedNest &Loops,
    function_ref<std::optional<CountedNest>(ScratchLoop &)> Count) {
  Loop &L = Loops.outermost();
  const SmallVector<PHINode *> Totals = findTotals(Copy, Loops);
  if (Totals.empty() || !Blocks::canCut(Loops) || !L.getExitBlock() ||
      any_of(instructionsIn(L), std::mem_fn(&Instruction::isAtomic)))
    return false;
  ValueToValueMapTy Map;
  auto First = std::make_unique<ScratchLoop>(Copy, Map);
  auto Counterparts = map_to_vector(
      Totals, [&](PHINode *Total) { return cast<PHINode>(Map[Total]); });
  keepOnly(*First, Counterparts);
  if (!First->loop() || !all_of(Totals, [&](PHINode *Total) {
        return isa_and_nonnull<PHINode>(Map.lookup(Total));
      }))
    return false;

  // The first loop reads memory as it was before the launch. That takes a test
  // where the iteration itself may have written it by then.
  SmallVector<Instruction *> AfterWrites;
  for (Instruction *Load :
       filter_to_vector(instructionsIn(L), IsaPred<LoadInst>)) {
    if (!Map.lookup(Load) || isa<AllocaInst>(FlatAddress(*Load).Root))
      continue;
    const bool IsBounded = canReserve(Copy, Loops, *Load);
    // With a dependence, indices that are not yet written could lead anywhere.
    if (Copy.Host.needsProof() && !IsBounded)
      return false;
    if (none_of(instructionsIn(L), [&](Instruction *I) {
          return isSharedWrite(*I) && reachesInIteration(*I, *Load, L);
        }))
      continue;
    if (!IsBounded)
      return false;
    AfterWrites.push_back(Load);
  }

  const std::optional<CountedNest> OfFirst = Count(*First);
  if (!OfFirst || !sumBlocks(*First, *OfFirst, Counterparts, Count))
    return false;
  First->Regroups = Copy.Regroups = any_of(Totals, [](PHINode *Total) {
    return Total->getType()->isFloatingPointTy();
  });
  Copy.Totals = std::move(First);
  reserve(Copy, Loops, AfterWrites);
  resumeBlocks(Copy, Loops, Totals);
  return true;
}
