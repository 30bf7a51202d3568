// The copies take the same branches, so each instruction is repeated in place.
// Strided accesses of the copies that together cover squares of memory become
// contiguous ones and a transposition in registers.

#include "pass/schedule/transform/UnrollAndJam.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/analyse/Accumulations.h"
#include "pass/schedule/emit/Strided.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

bool kfe::schedule::canJam(const LaneShapes &Shapes) {
  Function &F = Shapes.function();
  return !Shapes.diverges() && !updatesCopiesInSteps(F) &&
         none_of(instructions(F), IsaPred<AllocaInst>);
}

namespace {

class Jammer {
public:
  Jammer(const LaneShapes &Shapes, unsigned Copies, uint64_t Distance)
      : Shapes(Shapes), Source(Shapes.function()), Copies(Copies),
        Distance(Distance), B(Source.getContext()), Maps(Copies) {}

  Function *run();

private:
  Function *declare();
  void copy(Instruction &I);
  Value *inCopy(unsigned Copy, Value *V) const {
    return Maps[Shapes.isUniform(V) ? 0 : Copy].lookup_or(V, V);
  }

  const LaneShapes &Shapes;
  Function &Source;
  unsigned Copies;
  uint64_t Distance;
  IRBuilder<> B;
  SmallVector<DenseMap<Value *, Value *>, 0> Maps;
  SmallVector<std::pair<Instruction *, unsigned>, 0> Unmapped;
  SmallVector<SmallVector<VPIntrinsic *>, 0> Transposable;
};

} // namespace

Function *Jammer::declare() {
  SmallVector<Argument *> State = parametersIn(Role::State, Source);
  SmallVector<Type *> Parameters(Source.getFunctionType()->params()), Fields;
  for (unsigned Position : seq(Copies * State.size()))
    Fields.push_back(State[Position % State.size()]->getType());
  append_range(Parameters, drop_begin(Fields, State.size()));
  Function *Jammed =
      declareLike(Source, stateType(B.getContext(), Fields), Parameters);
  for (auto [From, To] : zip(Source.args(), Jammed->args()))
    Maps[0][&From] = &To;

  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", Jammed));
  Argument *Index = indexOf(Source, Shapes.level());
  Argument *Next = Jammed->arg_begin() + Source.arg_size();
  for (unsigned Copy : seq(1U, Copies)) {
    Maps[Copy][Index] = B.CreateAdd(
        inCopy(0, Index), B.getInt64(Copy * Distance), "", true, true);
    for (Argument *Field : State) {
      Next->setName(Field->getName());
      setRole(*Next, Role::State, *numberIn(Role::State, *Field));
      Maps[Copy][Field] = Next++;
    }
  }
  return Jammed;
}

bool kfe::schedule::formsSquares(Instruction &I, const LaneShapes &Shapes,
                                 unsigned Copies) {
  VPIntrinsic *Access = asStrided(I);
  if (!Access)
    return false;
  Value *Stored = Access->getMemoryDataParam();
  auto *Vector = cast<FixedVectorType>((Stored ? Stored : Access)->getType());
  return Vector->getNumElements() % Copies == 0 &&
         Shapes.isUniform(Access->getArgOperand(Stored ? 2 : 1)) &&
         Shapes.of(Access->getMemoryPointerParam()).Stride ==
             Vector->getScalarSizeInBits() / 8;
}

void Jammer::copy(Instruction &I) {
  bool Transposes = Distance == 1 && formsSquares(I, Shapes, Copies);
  if (Transposes)
    Transposable.emplace_back();
  for (unsigned Copy : seq(Shapes.isUniform(&I) ? 1 : Copies)) {
    Instruction *New = B.Insert(I.clone(), I.getName());
    Maps[Copy][&I] = New;
    Unmapped.emplace_back(New, Copy);
    if (Transposes)
      Transposable.back().push_back(asStrided(*New));
  }
}

Function *Jammer::run() {
  Function *Jammed = declare();
  for (BasicBlock *Block : Shapes.blocks())
    Maps[0][Block] =
        BasicBlock::Create(B.getContext(), Block->getName(), Jammed);
  auto BlockFor = [&](BasicBlock *Block) {
    return cast<BasicBlock>(inCopy(0, Block));
  };
  B.CreateBr(BlockFor(&Source.getEntryBlock()));
  for (BasicBlock *Block : Shapes.blocks()) {
    B.SetInsertPoint(BlockFor(Block));
    for (Instruction &I : *Block)
      if (!isa<ReturnInst>(I))
        copy(I);
    if (!succ_empty(Block))
      continue;
    SmallVector<Value *> State;
    for (unsigned Copy : seq(Copies))
      for (Value *Field : returnedState(Source))
        State.push_back(inCopy(Copy, Field));
    returnState(B, State);
  }
  for (auto [I, Copy] : Unmapped)
    remapOperands(*I, [&](Value *V) { return inCopy(Copy, V); });
  for (ArrayRef<VPIntrinsic *> Rows : Transposable)
    transposeAccesses(Rows);
  return Jammed;
}

Function *kfe::schedule::jam(const LaneShapes &Shapes, unsigned Copies,
                             uint64_t Distance) {
  assert(canJam(Shapes));
  return Jammer(Shapes, Copies, Distance).run();
}

static bool unrollAndJam(Body &Subject, const Step &Given,
                         const Environment &) {
  LaneShapes Shapes(*Subject.F, Given.get("level"));
  if (!canJam(Shapes))
    return false;
  Subject.F = jam(Shapes, Given.get("copies"), Given.get("step"));
  return true;
}

static constexpr Parameter Parameters[] = {
    Parameter::level("level"), {"copies", 2, 2, 64}, {"step", 1, 1, 1024}};
const Transformation kfe::schedule::UnrollAndJam{"unroll-and-jam", unrollAndJam,
                                                 Form::SimpleLoops, Parameters};
