#include "pass/schedule/Tile.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/KernelBuilder.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Half of the local memory that OpenCL guarantees.
constexpr uint64_t TreeBytes = 16384;
constexpr uint64_t MaxGroupSize = 256;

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
    : TileCaller(Kernel, Tile, startingState(Kernel),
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

namespace {

/// An array of states in the launch's layout of 8-byte slots.
class StateArray {
public:
  StateArray(Emitter &B, Function &Iteration, Value *Memory)
      : B(B), Iteration(Iteration), Memory(Memory) {}

  static unsigned slotsOf(Type *Field) {
    return divideCeil(Field->getScalarSizeInBits(), 64);
  }

  static unsigned slotCount(Function &Iteration) {
    unsigned Count = 0;
    for (Argument *Field : parametersIn(Role::State, Iteration))
      Count = std::max(Count, *numberIn(Role::State, *Field) +
                                  slotsOf(Field->getType()));
    return Count;
  }

  void store(Value *Position, ArrayRef<Value *> State) {
    for (auto [Field, V] : zip_equal(fields(), State)) {
      unsigned Slots = slotsOf(V->getType());
      Value *Bits = B.CreateZExt(B.CreateBitCast(V, bitsOf(*Field)),
                                 B.getIntNTy(64 * Slots));
      for (unsigned Part : seq(Slots))
        B.CreateStore(
            B.CreateTrunc(B.CreateLShr(Bits, 64 * Part), B.getInt64Ty()),
            address(Position, *Field, Part));
    }
  }

  Values load(Value *Position) {
    Values State;
    for (Argument *Field : fields()) {
      Value *Bits = ConstantInt::get(bitsOf(*Field), 0);
      for (unsigned Part : seq(slotsOf(Field->getType()))) {
        Value *Slot =
            B.CreateLoad(B.getInt64Ty(), address(Position, *Field, Part));
        Bits = B.CreateOr(
            B.CreateShl(B.CreateZExtOrTrunc(Slot, Bits->getType()), 64 * Part),
            Bits);
      }
      State.push_back(B.CreateBitCast(Bits, Field->getType()));
    }
    return State;
  }

private:
  SmallVector<Argument *> fields() {
    return parametersIn(Role::State, Iteration);
  }

  Type *bitsOf(const Argument &Field) {
    return B.getIntNTy(Field.getType()->getScalarSizeInBits());
  }

  Value *address(Value *Position, const Argument &Field, unsigned Part) {
    Value *First = B.multiply(Position, slotCount(Iteration));
    return B.CreateGEP(B.getInt64Ty(), Memory,
                       B.add(First, *numberIn(Role::State, Field) + Part));
  }

  Emitter &B;
  Function &Iteration;
  Value *Memory;
};

} // namespace

Values kfe::schedule::foldAcrossGroup(Emitter &B, Function &Iteration,
                                      const Values &Own, Value *Item,
                                      Value *Size, uint64_t Capacity) {
  if (Own.empty() || Capacity == 1)
    return Own;
  uint64_t Slots = Capacity * StateArray::slotCount(Iteration);
  StateArray Tree(B, Iteration, B.localArray(B.getInt64Ty(), Slots, "tree"));
  Tree.store(Item, Own);
  B.barrier();
  B.loop(B.getInt64(0), B.getInt64(Log2_64(Capacity)), 1, "round",
         [&](Value *Round) {
           Value *Half = B.CreateLShr(B.getInt64(Capacity / 2), Round);
           Value *Partner = B.add(Item, Half);
           Value *Folds = B.CreateICmpULT(Item, Half);
           B.ifThen(B.CreateAnd(Folds, B.CreateICmpULT(Partner, Size)), [&] {
             Values Left = Tree.load(Item);
             Tree.store(Item, combine(B, Iteration, Left, Tree.load(Partner)));
           });
           B.barrier();
         });
  B.keepRolled();
  return Tree.load(B.getInt64(0));
}

void kfe::schedule::storeCommonState(KernelBuilder &B, const Values &State) {
  if (State.empty())
    return;
  StateArray Partials(B, B.iteration(),
                      B.parameter(KFE_PARAM_PARTIALS, 0, "partials"));
  B.ifThen(
      B.isGPU() ? B.CreateIsNull(B.linearId("local_id", "local_size"))
                : B.getTrue(),
      [&] { Partials.store(B.linearId("group_id", "num_groups"), State); });
}

void kfe::schedule::storeGroupState(KernelBuilder &B, const Values &Own) {
  if (Own.empty())
    return;
  uint64_t Room = TreeBytes / (8 * StateArray::slotCount(B.iteration()));
  uint64_t Capacity =
      B.isGPU() ? std::clamp(bit_floor(Room), uint64_t(1), MaxGroupSize) : 1;
  B.record().MaxGroupSize = Capacity;
  Value *Item = B.linearId("local_id", "local_size");
  storeCommonState(B, foldAcrossGroup(B, B.iteration(), Own, Item,
                                      B.linearSize("local_size"), Capacity));
}
