#include "pass/schedule/Jam.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/Sections.h"
#include "pass/schedule/Strided.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxExpandedSize = 32;

bool kfe::schedule::canJam(const LaneShapes &Shapes) {
  Function &F = Shapes.function();
  return !Shapes.diverges() && !updatesCopiesInSteps(F) &&
         none_of(instructions(F), IsaPred<AllocaInst>);
}

namespace {

class Jammer {
public:
  Jammer(const LaneShapes &Shapes, unsigned Copies, uint64_t Step)
      : Shapes(Shapes), Source(Shapes.function()), Copies(Copies), Step(Step),
        B(Source.getContext()), Maps(Copies) {}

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
  uint64_t Step;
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
    Maps[Copy][Index] =
        B.CreateAdd(inCopy(0, Index), B.getInt64(Copy * Step), "", true, true);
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

/// Multiplies out the products in \p S.
static const SCEV *expanded(const SCEV *S, ScalarEvolution &SE) {
  const auto *Operation = dyn_cast<SCEVCommutativeExpr>(S);
  if (!isa<SCEVAddExpr, SCEVMulExpr>(S))
    return S;
  SmallVector<const SCEV *> Parts;
  for (const SCEV *Part : Operation->operands())
    Parts.push_back(expanded(Part, SE));
  auto *Sum = find_if(Parts, IsaPred<SCEVAddExpr>);
  if (isa<SCEVAddExpr>(S))
    return SE.getAddExpr(Parts);
  if (Sum == Parts.end() || S->getExpressionSize() > MaxExpandedSize)
    return SE.getMulExpr(Parts);
  SmallVector<const SCEV *> Terms((*Sum)->operands());
  Parts.erase(Sum);
  const SCEV *Factor = SE.getMulExpr(Parts);
  for (const SCEV *&Term : Terms)
    Term = SE.getMulExpr(Term, Factor);
  return SE.getAddExpr(Terms);
}

void kfe::schedule::shareLoads(Function &Jammed, Optimiser &Passes) {
  ScalarEvolution &SE = Passes.get<ScalarEvolutionAnalysis>(Jammed);
  for (BasicBlock &Block : Jammed) {
    DenseMap<std::tuple<Value *, Type *, Type *, unsigned, const SCEV *>,
             Value *>
        Loaded;
    for (Instruction &I : Block) {
      if (I.mayWriteToMemory())
        Loaded.clear();
      auto *Address = dyn_cast_or_null<GetElementPtrInst>(
          isa<LoadInst>(I) ? I.getOperand(0) : nullptr);
      if (!Address)
        continue;
      // Extensions hide equal sums from ScalarEvolution, so compare beneath.
      Value *Index = Address->getOperand(1);
      auto *Extension = dyn_cast<CastInst>(Index);
      const SCEV *Sum =
          SE.getSCEV(Extension ? Extension->getOperand(0) : Index);
      auto [Earlier, IsNew] = Loaded.try_emplace(
          {Address->getPointerOperand(), Address->getSourceElementType(),
           I.getType(), Extension ? Extension->getOpcode() : 0,
           expanded(Sum, SE)},
          &I);
      if (!IsNew)
        I.replaceAllUsesWith(Earlier->second);
    }
  }
  Passes.run(Jammed, "adce");
}

void Jammer::copy(Instruction &I) {
  bool Transposes = Step == 1 && formsSquares(I, Shapes, Copies);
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
  for (auto [I, Copy] : Unmapped) {
    for (Use &Operand : I->operands())
      Operand = inCopy(Copy, Operand);
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (unsigned Edge : seq(Phi->getNumIncomingValues()))
        Phi->setIncomingBlock(Edge, BlockFor(Phi->getIncomingBlock(Edge)));
  }
  for (ArrayRef<VPIntrinsic *> Rows : Transposable)
    transposeAccesses(Rows);
  return Jammed;
}

Function *kfe::schedule::jam(const LaneShapes &Shapes, unsigned Copies,
                             uint64_t Step) {
  return Jammer(Shapes, Copies, Step).run();
}
