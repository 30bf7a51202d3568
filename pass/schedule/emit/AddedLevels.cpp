#include "pass/schedule/emit/AddedLevels.h"
#include "kfe/abi.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Record.h"
#include "pass/schedule/emit/TileCaller.h"
#include "pass/support/Functions.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// A ragged level may be this many times its mean length, plus a few.
constexpr uint64_t MaxWaste = 4, FewIterations = 64;

static void count(Emitter &B, const AddedLevel &Level, Value *Scalars,
                  Value *Counts) {
  Function &Counter = *Level.Counter;
  Values Unused;
  for (Argument *Field : parametersIn(Role::State, Counter))
    Unused.push_back(Constant::getNullValue(Field->getType()));
  TileCaller Caller(B, Counter, Unused, [&](const Argument &A) -> Value * {
    if (std::optional<unsigned> Number = numberIn(Role::Scalar, A);
        Number && !A.use_empty())
      return loadSlot(B, A.getType(), Scalars, *Number);
    return PoisonValue::get(A.getType());
  });

  AllocaInst *Own = B.variable(B.getInt64Ty(), "count");
  AllocaInst *Largest = B.variable(B.getInt64Ty(), "largest");
  AllocaInst *Sum = B.variable(B.getInt64Ty(), "sum");
  B.CreateStore(B.getInt64(0), Largest);
  B.CreateStore(B.getInt64(0), Sum);
  Values Indices(levelCount(Counter), B.getInt64(0));
  Value *Rows =
      Level.IsRagged ? loadSlot(B, B.getInt64Ty(), Counts, 0) : B.getInt64(1);
  B.loop(B.getInt64(0), Rows, 1, "row", [&](Value *Row) {
    Indices.front() = Row;
    B.CreateStore(B.getInt64(0), Own);
    Caller.call(Indices, Own);
    for (auto [Fold, Total] :
         {std::pair(Intrinsic::umax, Largest), {Intrinsic::uadd_sat, Sum}})
      B.CreateStore(B.CreateBinaryIntrinsic(Fold, B.read(Total), B.read(Own)),
                    Total);
  });
  Value *IsDense = B.CreateICmpULE(
      B.CreateUDiv(B.read(Largest), B.getInt64(MaxWaste)),
      B.CreateAdd(B.CreateUDiv(B.read(Sum), Rows), B.getInt64(FewIterations)));
  B.CreateStore(
      B.CreateSelect(IsDense, B.read(Largest), B.getInt64(KFE_NOT_PARALLEL)),
      slotAddress(B, Counts, levelCount(Counter)));
}

Function *kfe::schedule::buildLevelCounter(ArrayRef<AddedLevel> Levels) {
  if (Levels.empty())
    return nullptr;
  Function &Model = *Levels.front().Counter;
  Emitter B(Model.getContext());
  Function *Host = createHostFunction(
      Model, infoOf(Model).Name + ".count",
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy()}, false));
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", Host));
  for (const AddedLevel &Level : Levels)
    count(B, Level, Host->getArg(0), Host->getArg(1));
  B.CreateRetVoid();
  inlineAllCalls(*Host);
  return Host;
}
