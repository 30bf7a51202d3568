#include "pass/schedule/emit/GroupState.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/support/Functions.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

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

/// The \p Field of the work-item that is \p Distance further on in the
/// sub-group.
static Value *shuffleDown(Emitter &B, Value *Field, Value *Distance) {
  const unsigned Bits = Field->getType()->getScalarSizeInBits();
  Type *Words = B.getIntNTy(alignTo(Bits, 32));
  Value *Own = B.CreateZExt(B.CreateBitCast(Field, B.getIntNTy(Bits)), Words);
  Value *Other = Constant::getNullValue(Words);
  for (unsigned Shift = 0; Shift < Bits; Shift += 32) {
    CallInst *Word = callRuntime(
        B, "kfe.shuffle_down", B.getInt32Ty(),
        {B.CreateTrunc(B.CreateLShr(Own, Shift), B.getInt32Ty()), Distance});
    Word->getCalledFunction()->setConvergent();
    Other = B.CreateOr(B.CreateShl(B.CreateZExt(Word, Words), Shift), Other);
  }
  return B.CreateBitCast(B.CreateTrunc(Other, B.getIntNTy(Bits)),
                         Field->getType());
}

Values kfe::schedule::foldAcrossGroup(Emitter &B, Function &Iteration,
                                      const Values &Own, Value *Item,
                                      Value *Size, uint64_t Capacity) {
  if (Own.empty() || Capacity == 1)
    return Own;
  uint64_t Slots = Capacity * StateArray::slotCount(Iteration);
  StateArray Tree(B, Iteration, B.localArray(B.getInt64Ty(), Slots, "tree"));
  // The first sub-group does the last rounds, in the same order and with no
  // barriers.
  Value *Width = B.CreateZExt(
      callRuntime(B, "kfe.sub_group_size", B.getInt32Ty(), {}), B.getInt64Ty());
  Width = B.CreateSelect(B.CreateICmpULE(Width, Size), Width, B.getInt64(1));
  auto Log2 = [&](Value *Power) {
    return B.CreateBinaryIntrinsic(Intrinsic::cttz, Power, B.getTrue());
  };
  Tree.store(Item, Own);
  B.barrier();
  B.loop(B.getInt64(0), B.CreateSub(B.getInt64(Log2_64(Capacity)), Log2(Width)),
         1, "round", [&](Value *Round) {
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
  B.ifThen(B.CreateICmpULT(Item, Width), [&] {
    B.loop(B.getInt64(0), Log2(Width), 1, "round", [&](Value *Round) {
      Value *Half =
          B.CreateTrunc(B.CreateLShr(Width, B.add(Round, 1)), B.getInt32Ty());
      Values Left = Tree.load(Item), Right;
      for (Value *Field : Left)
        Right.push_back(shuffleDown(B, Field, Half));
      Tree.store(Item, combine(B, Iteration, Left, Right));
    });
  });
  B.barrier();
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
  // The tree may take half of the local memory.
  const Target &Device = B.target();
  uint64_t Room =
      Device.LocalBytes / 2 / (8 * StateArray::slotCount(B.iteration()));
  uint64_t Capacity =
      std::clamp<uint64_t>(bit_floor(Room), 1, Device.GroupSize);
  B.record().MaxGroupSize = Capacity;
  Value *Item = B.linearId("local_id", "local_size");
  storeCommonState(B, foldAcrossGroup(B, B.iteration(), Own, Item,
                                      B.linearSize("local_size"), Capacity));
}
