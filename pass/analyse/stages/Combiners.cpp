#include "pass/analyse/stages/Combiners.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/stages/Blocks.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

namespace {
/// A part of a reduction's variable that the loop changes.
struct Field {
  const CombinerClause *Clause;
  int64_t Offset;
  CallInst *Write;

  Value *finalValue() const { return Write->getArgOperand(2); }
  Type *type() const { return finalValue()->getType(); }
};
} // namespace

/// Where \p Address is in the clause's variable, if it is.
static std::optional<int64_t> offsetIn(const CombinerClause &Clause,
                                       Value *Address,
                                       const ScratchLoop &Copy) {
  const DataLayout &Layout = Copy.F->getDataLayout();
  int64_t InLoop = 0, Before = 0;
  auto *Base = dyn_cast<Argument>(
      GetPointerBaseWithConstantOffset(Address, InLoop, Layout));
  if (!Base ||
      GetPointerBaseWithConstantOffset(Copy.LiveIns[Base->getArgNo()], Before,
                                       Layout) != Clause.Memory.Begin)
    return std::nullopt;
  return Before + InLoop;
}

/// There are none if the loop indexes a variable.
static SmallVector<Field> findFields(ScratchLoop &Copy) {
  SmallVector<Field> Fields;
  for (const CombinerClause &Clause : Copy.Host.Clauses.Combiners) {
    for (const auto &[Root, Accesses] : accessesByRoot(*Copy.loop()))
      if (offsetIn(Clause, Root, Copy))
        return {};
    for (CallInst *Write : findMarkers(*Copy.F, Marker::Write))
      if (auto Offset = offsetIn(Clause, Write->getArgOperand(0), Copy))
        Fields.push_back({&Clause, *Offset, Write});
  }
  return Fields;
}

/// Builds `void (i64 blocks, ptr variable, ptr buffer, ...)`, with that pair
/// for each field. A block's value is the identity in all that no field covers.
static Function *buildFold(ScratchLoop &Copy, ArrayRef<Field> Fields) {
  IRBuilder<> Builder(Copy.F->getContext());
  SmallVector<Type *> Parameters(1 + 2 * Fields.size(), Builder.getPtrTy());
  Parameters[0] = Builder.getInt64Ty();
  Function *Fold = Copy.addHostFunction(
      "combine", FunctionType::get(Builder.getVoidTy(), Parameters, false));
  Builder.SetInsertPoint(BasicBlock::Create(Builder.getContext(), "", Fold));
  Instruction *Return = Builder.CreateRetVoid();
  for (const CombinerClause &Clause : Copy.Host.Clauses.Combiners) {
    const auto *Known =
        find_if(Fields, [&](const Field &F) { return F.Clause == &Clause; });
    if (Known == Fields.end())
      continue;
    Value *Variable = Fold->getArg(1 + 2 * (Known - Fields.begin()));
    auto &Model = *cast<AllocaInst>(Clause.Memory.Begin);
    Builder.SetInsertPoint(&Fold->getEntryBlock(),
                           Fold->getEntryBlock().begin());
    Value *Identity = Builder.CreateAlloca(Model.getAllocatedType());
    Value *Own = Builder.CreateAlloca(Model.getAllocatedType());
    for (Value *Room : {Identity, Own})
      cast<AllocaInst>(Room)->setAlignment(Model.getAlign());
    Builder.CreateMemCpy(Identity, {}, Variable, {}, Clause.Memory.Bytes);

    auto [Body, Block] = SplitBlockAndInsertSimpleForLoop(
        Fold->getArg(0), Return->getIterator());
    Builder.SetInsertPoint(Body);
    Builder.CreateMemCpy(Own, {}, Identity, {}, Clause.Memory.Bytes);
    for (auto [Number, F] : enumerate(Fields))
      if (F.Clause == &Clause)
        Builder.CreateAlignedStore(
            Builder.CreateLoad(
                F.type(), Builder.CreateGEP(
                              F.type(), Fold->getArg(2 + 2 * Number), Block)),
            Builder.CreatePtrAdd(Own, Builder.getInt64(F.Offset)), Align(1));
    Builder.CreateCall(Clause.Combine, {Variable, Own});
  }
  return Fold;
}

bool kfe::splitByCombiners(ScratchLoop &Copy, const CountedNest &Loops) {
  Loop &L = Loops.outermost();
  const SmallVector<Field> Fields = findFields(Copy);
  SmallVector<Value *> Phis;
  for (const Field &F : Fields) {
    auto *Phi = dyn_cast<PHINode>(F.finalValue());
    if (!Phi || Phi->getParent() != L.getHeader() || F.type()->isPointerTy())
      return false;
    if (!Loops.inductionOf(*Phi))
      Phis.push_back(Phi);
  }
  // Nothing else may see that a variable starts afresh in each block.
  const ForwardSlice Dependents(Copy, L, Phis);
  if (Fields.empty() || Dependents.HasEffects || !Blocks::canCut(Loops) ||
      !all_of(Dependents.Carried,
              [&](PHINode *Phi) { return is_contained(Phis, Phi); }))
    return false;

  // Here a counter, such as that of `n++`, is a field like the others.
  CountedNest Rest = Loops;
  auto Finals = map_to_vector(
      Fields, [](const Field &F) { return cast<PHINode>(F.finalValue()); });
  for (PHINode *Phi : Finals)
    if (Rest.Inductions.erase(Phi) && !Phi->hasNUses(2))
      return false;
  const Blocks Cut(Copy, Rest, /*SkipsLast=*/false);
  IRBuilder<> Builder(Cut.Launch);
  SmallVector<Value *> Operands = {buildFold(Copy, Fields), Cut.Count};
  for (auto [F, Phi] : zip(Fields, Finals)) {
    Builder.SetInsertPoint(Cut.Launch);
    Value *Buffer = createBuffer(
        Builder, Cut.Count, Phi->getDataLayout().getTypeAllocSize(F.type()),
        "partial");
    Operands.append({Builder.CreatePtrAdd(F.Write->getArgOperand(0),
                                          Builder.getInt64(-F.Offset)),
                     Buffer});
    Cut.startEachFrom(*Phi, Cut.firstValue(*Phi));
    Builder.SetInsertPoint(Cut.After);
    Builder.CreateStore(Phi, Builder.CreateGEP(F.type(), Buffer, Cut.Number));
    Copy.Regroups |= F.type()->isFloatingPointTy();
  }
  Builder.SetInsertPoint(Fields.front().Write);
  createMarker(Builder, Marker::Remainder, Builder.getVoidTy(), Operands);
  for (const Field &F : Fields)
    F.Write->eraseFromParent();
  eraseDeadCode(*Copy.F, Copy.FAM);
  return true;
}
