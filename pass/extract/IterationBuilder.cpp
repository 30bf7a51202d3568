// The loop's blocks are copied with each parallel level cut open: its counters
// are computed from an index, its test is dropped, and its latch leads on
// instead of back.

#include "pass/extract/IterationBuilder.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/extract/Signature.h"
#include "pass/support/MemoryAccesses.h"
#include "pass/support/Scopes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace kfe;

namespace {
class IterationBuilder {
public:
  IterationBuilder(const ParallelLoop &Parallel, const State &Carried,
                   const Twine &Name)
      : Parallel(Parallel), Loops(Parallel.Loops), Carried(Carried),
        Parameters(Parallel, Carried, Name),
        Builder(Parallel.Copy->F->getContext()) {
    for (auto [Index, A] : enumerate(Parallel.Accesses))
      AccessIndices[A.I] = Index;
  }

  Iteration run();

private:
  Value *copyOf(Value *V);
  std::optional<unsigned> levelAt(const BasicBlock *Header) const;
  Value *iterationNumber();
  Value *levelPhi(PHINode &Phi, unsigned Level);
  Value *address(Instruction &Access);
  void copyInstruction(Instruction &I);
  void addReturn(ArrayRef<Value *> Fields);
  BasicBlock *copyDeadEnd(BasicBlock &Block);
  void copyTerminator(BasicBlock &Block);
  Value *nextValue(PHINode &Phi);
  bool mayRunInLanes(Loop &Inner) const;

  const ParallelLoop &Parallel;
  const Nest &Loops;
  const State &Carried;
  Signature Parameters;
  IRBuilder<> Builder;
  DenseMap<Value *, Value *> Copies;
  DenseMap<Instruction *, unsigned> AccessIndices;
  SmallVector<std::pair<PHINode *, PHINode *>> Phis;
  BasicBlock *Return = nullptr;
};
} // namespace

Value *IterationBuilder::copyOf(Value *V) {
  Value *Copy = Copies.lookup(V);
  return Copy ? Copy : Parameters.invariant(V);
}

std::optional<unsigned>
IterationBuilder::levelAt(const BasicBlock *Header) const {
  for (auto [Index, Level] : enumerate(Loops.Levels))
    if (Level.L->getHeader() == Header)
      return Index;
  return std::nullopt;
}

Value *IterationBuilder::iterationNumber() {
  Value *Number = Parameters.index(0);
  for (unsigned Level : seq<unsigned>(1, Loops.Levels.size()))
    Number = Builder.CreateAdd(
        Builder.CreateMul(Number, Parameters.scalar(Loops.Levels[Level].Count)),
        Parameters.index(Level));
  return Number;
}

Value *IterationBuilder::levelPhi(PHINode &Phi, unsigned Level) {
  if (const Induction *Counter = Loops.inductionOf(Phi))
    return inductionAt(Builder, *Counter, copyOf(Counter->Start),
                       copyOf(Counter->Step), Parameters.index(Level));
  if (Level > 0)
    return copyOf(Phi.getIncomingValueForBlock(
        Loops.Levels[Level].L->getLoopPreheader()));
  const auto *Field = find_if(
      Carried.Fields, [&](const StateField &F) { return F.Phi == &Phi; });
  return Builder.CreateTrunc(Parameters.state(Field - Carried.Fields.begin()),
                             Phi.getType());
}

Value *IterationBuilder::address(Instruction &Access) {
  FlatAddress Flat(Access);
  Value *Index = copyOf(Flat.Index);
  auto *Step = dyn_cast<GEPOperator>(addressOf(Access));
  Type *Element = Step ? Step->getSourceElementType() : Builder.getInt8Ty();
  if (isa<AllocaInst>(Flat.Root))
    return Builder.CreateGEP(Element, copyOf(Flat.Root), Index);
  Value *Base =
      Parameters.array(Parallel.Accesses[AccessIndices.at(&Access)].ArrayIndex);
  CallInst *Loaded = asMarker(Flat.Root, Marker::Loaded);
  if (!Loaded)
    return Builder.CreateGEP(Element, Base, Index);
  Value *Within = Builder.CreateMul(Index, Builder.getInt64(Flat.Unit));
  return Builder.CreatePtrAdd(Base, Builder.CreateAdd(copyOf(Loaded), Within));
}

/// Promises of more alignment, or of an order, mean nothing on a device.
static void relaxAccess(Instruction &Access) {
  auto Relax = [Most = Align(bit_floor(accessedBytes(Access)))](auto *I) {
    I->setAlignment(std::min(I->getAlign(), Most));
    I->setVolatile(false);
  };
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;
  if (auto *Load = dyn_cast<LoadInst>(&Access)) {
    Relax(Load);
    Load->setAtomic(Load->isAtomic() ? Relaxed : AtomicOrdering::NotAtomic);
  } else if (auto *Update = dyn_cast<AtomicRMWInst>(&Access)) {
    Relax(Update);
    Update->setOrdering(Relaxed);
  } else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&Access)) {
    Relax(Exchange);
    Exchange->setSuccessOrdering(Relaxed);
    Exchange->setFailureOrdering(Relaxed);
  } else {
    Relax(cast<StoreInst>(&Access));
  }
}

void IterationBuilder::copyInstruction(Instruction &I) {
  Builder.SetCurrentDebugLocation(I.getDebugLoc());
  Value *Copy = nullptr;
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    if (std::optional<unsigned> Level = levelAt(I.getParent()))
      Copy = levelPhi(*Phi, *Level);
    else
      Copy =
          Phis.emplace_back(Phi, Builder.CreatePHI(I.getType(), 2, I.getName()))
              .second;
  } else if (asMarker(&I, Marker::IterationNumber)) {
    Copy = iterationNumber();
  } else if (asMarker(&I, Marker::Loaded)) {
    Copy = createMarker(Builder, Marker::Loaded, Builder.getInt64Ty(),
                        copyOf(I.getOperand(0)));
  } else if (isa<ZExtInst>(I) && I.hasNonNeg()) {
    // Only as a sign extension does this undo a counter's truncation.
    Copy =
        Builder.CreateSExt(copyOf(I.getOperand(0)), I.getType(), I.getName());
  } else if (!I.getType()->isPointerTy()) {
    Instruction *Clone = I.clone();
    Clone->dropUnknownNonDebugMetadata();
    for (Use &Operand : Clone->operands())
      if (addressOf(I) && Operand.getOperandNo() == addressOperand(I))
        Operand = address(I);
      else if (!isa<Function>(Operand))
        Operand = copyOf(Operand);
    Copy = Builder.Insert(Clone, I.getName());
    if (addressOf(I))
      relaxAccess(*Clone);
    if (auto Found = AccessIndices.find(&I); Found != AccessIndices.end())
      setAccessIndex(*Clone, Found->second);
  }
  Copies[&I] = Copy;
}

void IterationBuilder::addReturn(ArrayRef<Value *> Fields) {
  for (auto [Phi, Field] : zip(Return->phis(), Fields))
    Phi.addIncoming(Builder.CreateZExt(Field, Phi.getType()),
                    Builder.GetInsertBlock());
  Builder.CreateBr(Return);
}

BasicBlock *IterationBuilder::copyDeadEnd(BasicBlock &Block) {
  IRBuilderBase::InsertPointGuard Restore(Builder);
  Builder.SetInsertPoint(
      BasicBlock::Create(Block.getContext(), "fail", Parameters.F, Return));
  SmallVector<Value *> Fields;
  for (unsigned Index : seq(Carried.Fields.size()))
    Fields.push_back(Parameters.state(Index));
  CallInst *Failure = failureIn(Block);
  if (Failure && Carried.abandonsAtChecks()) {
    Fields.back() = Builder.getInt32(1);
  } else if (Failure) {
    SmallVector<Value *> Report{Builder.CreateAdd(
        Builder.CreateMul(iterationNumber(),
                          Builder.getInt64(Carried.Failures.size())),
        Builder.getInt64(find(Carried.Failures, Failure) -
                         Carried.Failures.begin()))};
    for (Value *Operand : Failure->args())
      if (Carried.varies(Operand))
        Report.push_back(copyOf(Operand));
    Value *IsFirst =
        Builder.CreateICmpULT(Report.front(), Fields[Carried.FailureField]);
    for (auto [Field, New] :
         zip(drop_begin(Fields, Carried.FailureField), Report))
      Field = Builder.CreateSelect(IsFirst, New, Field);
  }
  addReturn(Fields);
  return Builder.GetInsertBlock();
}

/// What \p Phi holds once this iteration is over.
Value *IterationBuilder::nextValue(PHINode &Phi) {
  unsigned Level = *levelAt(Phi.getParent());
  Value *Next =
      Phi.getIncomingValueForBlock(Loops.Levels[Level].L->getLoopLatch());
  auto *Inner = dyn_cast<PHINode>(Next);
  return Inner && levelAt(Inner->getParent()) == Level + 1 ? nextValue(*Inner)
                                                           : copyOf(Next);
}

/// Private memory and a work-item's copy of a section would be shared by lanes.
bool IterationBuilder::mayRunInLanes(Loop &Inner) const {
  auto WritesOwnMemory = [&](Instruction &I) {
    return writesMemory(I) &&
           (isa<AllocaInst>(FlatAddress(I).Root) ||
            Parallel.Arrays[Parallel.Accesses[AccessIndices.at(&I)].ArrayIndex]
                .Reduction);
  };
  return Loops.InnerParallel.contains(&Inner) &&
         none_of(Inner.blocks(), [&](BasicBlock *Block) {
           return any_of(*Block, WritesOwnMemory);
         });
}

void IterationBuilder::copyTerminator(BasicBlock &Block) {
  auto BlockCopy = [&](BasicBlock *B) {
    return cast<BasicBlock>(Copies.at(B));
  };
  if (&Block == Loops.outermost().getLoopLatch()) {
    SmallVector<Value *> Fields;
    for (auto [Index, Field] : enumerate(Carried.Fields))
      Fields.push_back(Field.Phi ? nextValue(*Field.Phi)
                                 : Parameters.state(Index));
    return addReturn(Fields);
  }
  for (const CountedLoop &Level : Loops.Levels) {
    BasicBlock *Body = Level.bodySuccessor();
    if (&Block == Level.Test->getParent() ||
        &Block == Level.L->getLoopLatch()) {
      BasicBlock *After =
          Level.Test->getSuccessor(Level.Test->getSuccessor(0) == Body);
      Builder.CreateBr(
          BlockCopy(&Block == Level.Test->getParent() ? Body : After));
      return;
    }
  }
  auto *Branch = cast<BranchInst>(Block.getTerminator()->clone());
  Branch->dropUnknownNonDebugMetadata();
  if (Parallel.Unpredictable.contains(&Block))
    setUnpredictable(*Branch);
  if (Branch->isConditional())
    Branch->setCondition(copyOf(Branch->getCondition()));
  for (unsigned Index : seq(Branch->getNumSuccessors())) {
    BasicBlock *Next = Branch->getSuccessor(Index);
    Branch->setSuccessor(Index, Loops.outermost().contains(Next)
                                    ? BlockCopy(Next)
                                    : copyDeadEnd(*Next));
  }
  Builder.Insert(Branch);

  Loop *Around = Parallel.Copy->get<LoopAnalysis>().getLoopFor(&Block);
  if (Around->getLoopLatch() != &Block)
    return;
  copyScopes(*Around, *Branch);
  if (mayRunInLanes(*Around))
    setIndependent(*Branch);
  if (threadLoopAround(Around) == Around)
    setThreadLoop(*Branch);
}

static void tidy(Function &F) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock &Block : make_early_inc_range(F)) {
      Changed |= SimplifyInstructionsInBlock(&Block);
      Changed |= MergeBlockIntoPredecessor(&Block);
    }
}

Iteration IterationBuilder::run() {
  Function &F = *Parameters.F;
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : ReversePostOrderTraversal(Parallel.Copy->F))
    if (Loops.outermost().contains(Block)) {
      Blocks.push_back(Block);
      Copies[Block] = BasicBlock::Create(F.getContext(), Block->getName(), &F);
    }
  BranchInst::Create(cast<BasicBlock>(Copies.at(Blocks.front())),
                     &F.getEntryBlock());

  Return = BasicBlock::Create(F.getContext(), "return", &F);
  Builder.SetInsertPoint(Return);
  SmallVector<Value *> Results;
  for (const StateField &Field : Carried.Fields)
    Results.push_back(Builder.CreatePHI(Field.Stored, 2));
  if (Results.empty())
    Builder.CreateRetVoid();
  else
    Builder.CreateAggregateRet(Results.data(), Results.size());

  for (BasicBlock *Block : Blocks) {
    Builder.SetInsertPoint(cast<BasicBlock>(Copies.at(Block)));
    for (Instruction &I : drop_end(*Block))
      copyInstruction(I);
  }
  // The last latch needs the inner levels' bodies, which may come after it.
  for (BasicBlock *Block : Blocks) {
    Builder.SetInsertPoint(cast<BasicBlock>(Copies.at(Block)));
    Builder.SetCurrentDebugLocation(Block->getTerminator()->getDebugLoc());
    copyTerminator(*Block);
  }
  for (auto [Phi, Clone] : Phis)
    for (Use &Input : Phi->incoming_values())
      Clone->addIncoming(copyOf(Input), cast<BasicBlock>(Copies.at(
                                            Phi->getIncomingBlock(Input))));
  tidy(F);
  Parameters.passSizes();
  return Parameters.finish();
}

Iteration kfe::createIteration(const ParallelLoop &Parallel,
                               const State &Carried, const Twine &Name) {
  return IterationBuilder(Parallel, Carried, Name).run();
}
