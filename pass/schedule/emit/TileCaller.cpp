#include "pass/schedule/emit/TileCaller.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/emit/Lowering.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

Values kfe::schedule::startingState(KernelBuilder &Kernel) {
  Values Start;
  for (Argument *Field : parametersIn(Role::State, Kernel.iteration()))
    Start.push_back(Kernel.scalar(*numberIn(Role::State, *Field),
                                  Field->getType(),
                                  Field->getName() + "_start"));
  return Start;
}

TileCaller::TileCaller(Emitter &B, Function &Tile, ArrayRef<Value *> Start,
                       LiveIns LiveIn)
    : B(B), Tile(Tile), LiveIn(std::move(LiveIn)), FieldCount(Start.size()) {
  for (Argument *Field : parametersIn(Role::State, Tile)) {
    Value *First = Start[State.size() % FieldCount];
    if (auto *Lanes = dyn_cast<FixedVectorType>(Field->getType()))
      First = B.CreateVectorSplat(Lanes->getNumElements(), First);
    State.push_back(B.variable(Field->getType(), Field->getName()));
    B.CreateStore(First, State.back());
  }
}

TileCaller::TileCaller(KernelBuilder &Kernel, Function &Tile)
    : TileCaller(Kernel, lowerForKernel(Tile), startingState(Kernel),
                 [&Kernel](const Argument &A) { return Kernel.liveIn(A); }) {}

Value *TileCaller::evaluate(Function &Other, ArrayRef<Value *> Indices,
                            ArrayRef<Value *> Extras) {
  Values Arguments;
  unsigned NextField = 0;
  for (Argument &A : Other.args()) {
    if (auto Level = numberIn(Role::Index, A))
      Arguments.push_back(Indices[*Level]);
    else if (auto Extra = numberIn(Role::Extra, A))
      Arguments.push_back(Extras[*Extra]);
    else if (numberIn(Role::State, A))
      Arguments.push_back(&Other == &Tile ? B.read(State[NextField++])
                                          : PoisonValue::get(A.getType()));
    else
      Arguments.push_back(LiveIn(A));
  }
  return B.CreateCall(&Other, Arguments);
}

void TileCaller::call(ArrayRef<Value *> Indices, ArrayRef<Value *> Extras) {
  Value *Result = evaluate(Tile, Indices, Extras);
  for (auto [Field, Variable] : enumerate(State))
    B.CreateStore(B.CreateExtractValue(Result, Field), Variable);
}

Values kfe::schedule::combine(Emitter &B, Function &Iteration,
                              ArrayRef<Value *> Left, ArrayRef<Value *> Right) {
  if (Left.empty() || Right.empty())
    return Values(Left.empty() ? Right : Left);
  Values Both(Left);
  append_range(Both, Right);
  Value *Result = B.CreateCall(infoOf(Iteration).Combine, Both);
  Values Fields;
  for (unsigned Field : seq(Left.size()))
    Fields.push_back(B.CreateExtractValue(Result, Field));
  return Fields;
}

Values TileCaller::total() {
  if (State.empty())
    return {};
  auto *Vector = dyn_cast<FixedVectorType>(State[0]->getAllocatedType());
  auto FoldCopies = [&](Value *Lane) {
    Values Folded, Copy;
    for (AllocaInst *Variable : State) {
      Value *Field = B.read(Variable);
      Copy.push_back(Lane ? B.CreateExtractElement(Field, Lane) : Field);
      if (Copy.size() == FieldCount)
        Folded = combine(B, Tile, Folded, std::exchange(Copy, {}));
    }
    return Folded;
  };
  if (!Vector)
    return FoldCopies(nullptr);
  SmallVector<Values> Lanes;
  for (unsigned Lane : seq(Vector->getNumElements()))
    Lanes.push_back(FoldCopies(B.getInt32(Lane)));
  for (unsigned Half = Lanes.size() / 2; Half != 0; Half /= 2)
    for (unsigned Lane : seq(Half))
      Lanes[Lane] = combine(B, Tile, Lanes[Lane], Lanes[Lane + Half]);
  return Lanes[0];
}
