// Cuts a parallel region out of the working copy, starting at one of its loops.
// A team can start there at any time, because nothing in an imported region
// depends on the team: each thread gets a copy of what the sequential code has.

#include "pass/import/openmp/Threads.h"
#include "pass/import/openmp/Annotate.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

namespace {

/// Builds the function that each thread runs. It is a copy of the region, with
/// a new entry that unpacks the inputs and jumps to the loop.
class ThreadBuilder {
public:
  ThreadBuilder(Region &R, WorksharingLoop &L, Until End);

  template <typename T> T *cloneOf(T *Original) {
    return cast_or_null<T>(Clones.lookup(Original));
  }

  Function *Thread;
  /// Values of the region, which the thread finds packed in one frame.
  SmallVector<Value *> Inputs;

private:
  void cutEdges();
  void dropLastBarriers();
  void connectInputs();
  bool holdsNothing(AllocaInst &Variable) const;
  Value *receive(Value *Input);
  Value *copyOf(AllocaInst &Variable);
  Value *translate(Value *Outer);

  Region &R;
  WorksharingLoop &L;
  /// The blocks of the region that a thread runs.
  BlockSet Blocks;
  BasicBlock *Finish;
  IRBuilder<> Builder;
  ValueToValueMapTy Clones;
  SmallPtrSet<Instruction *, 4> Unwanted;
  DenseMap<Value *, Value *> Translated;
};

} // namespace

static bool isMarker(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == MarkerName;
}

static SmallVector<Type *> typesOf(ArrayRef<Value *> Values) {
  return map_to_vector(Values, [](Value *V) { return V->getType(); });
}

/// A field's place does not depend on the fields that will follow it.
Value *ThreadBuilder::receive(Value *Input) {
  Inputs.push_back(Input);
  Type *SoFar = StructType::get(Builder.getContext(), typesOf(Inputs));
  return Builder.CreateLoad(
      Input->getType(),
      Builder.CreateStructGEP(SoFar, Thread->getArg(2), Inputs.size() - 1));
}

/// Whether what \p Variable holds at the start of the loop is never read.
bool ThreadBuilder::holdsNothing(AllocaInst &Variable) const {
  auto IsScratchOf = [&](const WorksharingLoop &Each) {
    return any_of(Each.Annotation.Privates, [&](const Section &Memory) {
      return Memory.Base == &Variable;
    });
  };
  auto IsLater = [&](User *U) {
    return R.get<DominatorTreeAnalysis>().dominates(L.Init,
                                                    cast<Instruction>(U));
  };
  auto IsLibomp = [](User *U) { return entryOf(*U) != Entry::None; };
  // In a sequential loop, later code has run before.
  bool Repeats = R.get<LoopAnalysis>().getLoopFor(L.Init->getParent());
  return any_of(R.Loops, IsScratchOf) ||
         (all_of(Variable.users(), IsLater) &&
          (!Repeats || any_of(Variable.users(), IsLibomp)));
}

Value *ThreadBuilder::copyOf(AllocaInst &Variable) {
  Type *Content = Variable.getAllocatedType();
  AllocaInst *Copy =
      Builder.CreateAlloca(Content, translate(Variable.getArraySize()));
  Copy->setAlignment(Variable.getAlign());
  if (holdsNothing(Variable))
    return Copy;

  // Passing a scalar by value lets the sequential code keep it in a register.
  if (!Variable.isArrayAllocation() && !containsArray(Content)) {
    // libomp's bounds and the partial results of reductions start as constants.
    Value *First = readAt(*L.endOfPrologue(), Variable);
    Builder.CreateStore(isa<Constant>(First) ? First : receive(First), Copy);
    return Copy;
  }
  Value *Bytes = Builder.CreateMul(
      Builder.CreateZExtOrTrunc(Copy->getArraySize(), Builder.getInt64Ty()),
      Builder.getInt64(Variable.getDataLayout().getTypeAllocSize(Content)));
  Builder.CreateMemCpy(Copy, Copy->getAlign(), receive(&Variable),
                       Copy->getAlign(), Bytes);
  return Copy;
}

/// The thread's own version of a value from before the loop.
Value *ThreadBuilder::translate(Value *Outer) {
  if (isa<Constant>(Outer))
    return Outer;
  if (Value *Known = Translated.lookup(Outer))
    return Known;

  auto *I = dyn_cast<Instruction>(Outer);
  auto IsThreadID = [&](Value *V) {
    auto *Parameter = dyn_cast_or_null<Argument>(V);
    return Parameter && Parameter->getArgNo() < FirstCaptureParameter;
  };
  Value *Own;
  if (IsThreadID(Outer)) {
    Own = Thread->getArg(cast<Argument>(Outer)->getArgNo());
  } else if (auto *Variable = dyn_cast<AllocaInst>(Outer)) {
    Own = copyOf(*Variable);
  } else if (isa<GetElementPtrInst>(Outer) ||
             entryOf(*Outer) == Entry::ThreadID ||
             IsThreadID(getLoadStorePointerOperand(Outer))) {
    Instruction *Again = I->clone();
    for (Use &Operand : Again->operands())
      Operand = translate(Operand);
    Again->setDebugLoc({});
    Own = Builder.Insert(Again);
  } else {
    Own = receive(Outer);
  }
  return Translated[Outer] = Own;
}

/// Ends the thread where it would start the next construct.
void ThreadBuilder::cutEdges() {
  for (BasicBlock *Block : Blocks)
    for (BasicBlock *Next : successors(Block))
      if (!Blocks.contains(Next) || Next == L.Init->getParent())
        cloneOf(Block)->getTerminator()->replaceSuccessorWith(cloneOf(Next),
                                                              Finish);
}

/// The end of a team is a barrier already.
void ThreadBuilder::dropLastBarriers() {
  auto Leads = [&](BasicBlock *Next) {
    return Blocks.contains(Next) && Next != L.Init->getParent();
  };
  for (CallInst *Barrier : callsTo(*R.F, Entry::Barrier)) {
    BasicBlock *Block = Barrier->getParent();
    if (!Blocks.contains(Block))
      continue;
    // Only guarded code has effects, and the sequential code repeats the rest.
    auto HasEffects = [&](BasicBlock *Later) { return R.isGuarded(Later); };
    if (any_of(blocksFrom(*Block, Leads), HasEffects))
      continue;
    BasicBlock *Last = cloneOf(Barrier)->getParent();
    BasicBlock *Dead = Last->splitBasicBlock(cloneOf(Barrier));
    Last->getTerminator()->replaceSuccessorWith(Dead, Finish);
  }
}

void ThreadBuilder::connectInputs() {
  auto &Dominators = R.get<DominatorTreeAnalysis>();
  MapVector<Value *, SmallVector<Use *>> UsesOfInput;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      Instruction *Clone = cloneOf(&I);
      for (Use &Operand : I.operands()) {
        if (!isa<Instruction, Argument>(Operand) ||
            !Dominators.dominates(Operand, L.Init))
          continue;
        // Only the frame that saved the stack can restore it.
        if (isMarker(I) || match(&I, m_Intrinsic<Intrinsic::stackrestore>()))
          Unwanted.insert(Clone);
        else
          UsesOfInput[Operand].push_back(
              &Clone->getOperandUse(Operand.getOperandNo()));
      }
    }

  for (auto &[Input, Uses] : UsesOfInput) {
    SSAUpdater Updater;
    Updater.Initialize(Input->getType(), Input->getName());
    Updater.AddAvailableValue(Builder.GetInsertBlock(), translate(Input));
    // In a sequential loop, the way to the next construct may define it anew.
    auto *Defined = dyn_cast<Instruction>(Input);
    BasicBlock *Home = Defined && Blocks.contains(Defined->getParent())
                           ? cloneOf(Defined->getParent())
                           : nullptr;
    if (Home)
      Updater.AddAvailableValue(Home, cloneOf(Defined));
    for (Use *U : Uses) {
      auto *User = cast<Instruction>(U->getUser());
      if (!Home)
        U->set(translate(Input));
      else if (isa<PHINode>(User) || User->getParent() != Home)
        Updater.RewriteUse(*U);
    }
  }
}

ThreadBuilder::ThreadBuilder(Region &R, WorksharingLoop &L, Until End)
    : R(R), L(L),
      Blocks(End == Until::NextConstruct ? L.Reach
                                         : blocksFrom(*L.Init->getParent())),
      Builder(R.F->getContext()) {
  Type *Ptr = Builder.getPtrTy();
  Thread = Function::Create(
      FunctionType::get(Builder.getVoidTy(), {Ptr, Ptr, Ptr}, false),
      GlobalValue::InternalLinkage, outlinedBy(R.Fork)->getName() + ".thread",
      R.F->getParent());
  for (Argument &Parameter : R.F->args())
    Clones[&Parameter] = PoisonValue::get(Parameter.getType());
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Thread, R.F, Clones,
                    CloneFunctionChangeType::LocalChangesOnly, Returns);
  Thread->addFnAttr(FallbackAttribute);

  Builder.SetInsertPoint(
      BasicBlock::Create(Builder.getContext(), "", Thread, &Thread->front()));
  Builder.SetInsertPoint(Builder.CreateBr(cloneOf(L.Init->getParent())));
  Finish = BasicBlock::Create(Builder.getContext(), "", Thread);
  ReturnInst::Create(Builder.getContext(), Finish);
  if (End == Until::NextConstruct)
    cutEdges();
  connectInputs();
  if (End == Until::NextConstruct)
    dropLastBarriers();
  for (Instruction &I : make_early_inc_range(instructions(*Thread)))
    if (isMarker(I) || Unwanted.contains(&I))
      I.eraseFromParent();
  removeUnreachableBlocks(*Thread);
  DominatorTree Dominators(*Thread);
  LoopInfo Loops(Dominators);
  for (Loop *Outer : Loops)
    eraseNestedAnnotations(*Outer);
}

/// A function that forks \p Thread. It takes \p Arguments: the thread's inputs,
/// and then the values of the region's Push calls.
static Function *createForker(Region &R, Function &Thread,
                              ArrayRef<Value *> Arguments) {
  Module &M = *Thread.getParent();
  IRBuilder<> Builder(M.getContext());
  SmallVector<Type *> Types = typesOf(Arguments);
  Function *Forker =
      Function::Create(FunctionType::get(Builder.getVoidTy(), Types, false),
                       GlobalValue::InternalLinkage, Thread.getName() + "s", M);
  Forker->setDoesNotThrow();
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Forker));

  Type *Fields = StructType::get(M.getContext(), Types);
  Value *Frame = Builder.CreateAlloca(Fields);
  for (Argument &Input : Forker->args())
    Builder.CreateStore(
        &Input, Builder.CreateStructGEP(Fields, Frame, Input.getArgNo()));

  Value *Ident = R.Fork.getArgOperand(0);
  unsigned Next = Types.size() - R.Pushes.size();
  for (CallInst *Push : R.Pushes)
    Builder.CreateCall(
        Push->getFunctionType(), Push->getCalledOperand(),
        {Ident, askThreadID(Builder, Ident), Forker->getArg(Next++)});
  Builder.CreateCall(R.Fork.getFunctionType(), R.Fork.getCalledOperand(),
                     {Ident, Builder.getInt32(1), &Thread, Frame});
  Builder.CreateRetVoid();
  return Forker;
}

Team openmp::outlineTeam(Region &R, WorksharingLoop &L, Until End) {
  ThreadBuilder Threads(R, L, End);
  Team Result{nullptr, Threads.Inputs, {}};
  for (Argument &Pushed :
       drop_begin(R.F->args(), R.F->arg_size() - R.Pushes.size()))
    Result.Arguments.push_back(&Pushed);
  Result.Forker = createForker(R, *Threads.Thread, Result.Arguments);
  for (WorksharingLoop &Each : R.Loops)
    Result.Inits.push_back(Threads.cloneOf(Each.Init));
  return Result;
}
