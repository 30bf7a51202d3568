// An imported loop that runs on the host still runs on libomp's threads.
//
// Before the region is made sequential, each loop gets a small parallel region
// of its own: the original code from the loop's start to the next construct,
// with its combining of reductions and its copying of `lastprivate`. A marker
// keeps that region's inputs alive through extraction. Afterwards the marker
// becomes a call, in the place of the sequential loop that extraction has left
// for host runs. The code after that loop then finds that it had no iterations,
// so it combines identities and copies nothing.

#include "pass/extract/Descriptor.h"
#include "pass/openmp/OpenMP.h"
#include "pass/openmp/Region.h"
#include "llvm/ADT/MapVector.h"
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

/// (function, arguments...)
static constexpr char MarkerName[] = "kfe.openmp.threads";

namespace {

/// Builds the function that each thread runs. It is a copy of the region, with
/// a new entry that unpacks the inputs and jumps to the loop.
class ThreadBuilder {
public:
  ThreadBuilder(Region &R, WorksharingLoop &L);

  Function *Thread;
  /// Values of the region. The frame has the address of each.
  SmallVector<Value *> Inputs;

private:
  void cutEdges();
  void connectInputs();
  Value *receive(Value *Input);
  Value *copyOf(AllocaInst &Variable);
  Value *translate(Value *Outer);
  template <typename T> T *cloneOf(T *Original) {
    return cast_or_null<T>(Clones.lookup(Original));
  }

  Region &R;
  WorksharingLoop &L;
  IRBuilder<> Builder;
  ValueToValueMapTy Clones;
  SmallPtrSet<Instruction *, 4> Unwanted;
  DenseMap<Value *, Value *> Translated;
};

} // namespace

static Instruction *endOfPrologue(const WorksharingLoop &L) {
  return L.Init->getParent()->getSinglePredecessor()->getTerminator();
}

static bool isMarker(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == MarkerName;
}

Value *ThreadBuilder::receive(Value *Input) {
  Value *Slot = Builder.CreateConstGEP1_64(Builder.getPtrTy(),
                                           Thread->getArg(2), Inputs.size());
  Inputs.push_back(Input);
  return Builder.CreateLoad(Input->getType(),
                            Builder.CreateLoad(Builder.getPtrTy(), Slot));
}

Value *ThreadBuilder::copyOf(AllocaInst &Variable) {
  auto Names = [&](const Section &Memory) { return Memory.Base == &Variable; };
  Type *Content = Variable.getAllocatedType();
  AllocaInst *Copy =
      Builder.CreateAlloca(Content, translate(Variable.getArraySize()));
  Copy->setAlignment(Variable.getAlign());
  if (any_of(L.Annotation.Privates, Names) ||
      all_of(Variable.users(), [&](User *U) {
        return R.get<DominatorTreeAnalysis>().dominates(L.Init,
                                                        cast<Instruction>(U));
      }))
    return Copy;

  // Passing a scalar by value lets the sequential code keep it in a register.
  IRBuilder<> Sender(endOfPrologue(L));
  if (!Variable.isArrayAllocation() && !containsArray(Content)) {
    Builder.CreateStore(receive(Sender.CreateLoad(Content, &Variable)), Copy);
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
  BasicBlock *Finish = BasicBlock::Create(Thread->getContext(), "", Thread);
  ReturnInst::Create(Thread->getContext(), Finish);
  for (BasicBlock *Block : L.Reach)
    for (BasicBlock *Next : successors(Block))
      if (!L.Reach.contains(Next) || Next == L.Init->getParent())
        cloneOf(Block)->getTerminator()->replaceSuccessorWith(cloneOf(Next),
                                                              Finish);
}

void ThreadBuilder::connectInputs() {
  auto &Dominators = R.get<DominatorTreeAnalysis>();
  MapVector<Value *, SmallVector<Use *>> UsesOfInput;
  for (BasicBlock *Block : L.Reach)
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
    BasicBlock *Home = Defined && L.Reach.contains(Defined->getParent())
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

ThreadBuilder::ThreadBuilder(Region &R, WorksharingLoop &L)
    : R(R), L(L), Builder(R.F->getContext()) {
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
  cutEdges();
  connectInputs();
  for (Instruction &I : make_early_inc_range(instructions(*Thread)))
    if (isMarker(I) || Unwanted.contains(&I))
      I.eraseFromParent();
  removeUnreachableBlocks(*Thread);
}

/// A function that forks \p Thread. It takes \p Arguments: the thread's inputs,
/// and then the values of the region's Push calls.
static Function *createForker(Region &R, Function &Thread,
                              ArrayRef<Value *> Arguments) {
  Module &M = *Thread.getParent();
  IRBuilder<> Builder(M.getContext());
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  Function *Forker =
      Function::Create(FunctionType::get(Builder.getVoidTy(), Types, false),
                       GlobalValue::InternalLinkage, Thread.getName() + "s", M);
  Forker->setDoesNotThrow();
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Forker));

  Type *Ptr = Builder.getPtrTy();
  Value *Frame = Builder.CreateAlloca(ArrayType::get(Ptr, Types.size()));
  for (Argument &Input : Forker->args()) {
    Value *Slot = Builder.CreateAlloca(Input.getType());
    Builder.CreateStore(&Input, Slot);
    Builder.CreateStore(
        Slot, Builder.CreateConstGEP1_64(Ptr, Frame, Input.getArgNo()));
  }

  Value *Ident = R.Fork.getArgOperand(0);
  unsigned Next = Types.size() - R.Pushes.size();
  for (CallInst *Push : R.Pushes) {
    Value *Self =
        Builder.CreateCall(M.getOrInsertFunction("__kmpc_global_thread_num",
                                                 Builder.getInt32Ty(), Ptr),
                           Ident);
    Builder.CreateCall(Push->getFunctionType(), Push->getCalledOperand(),
                       {Ident, Self, Forker->getArg(Next++)});
  }
  Builder.CreateCall(R.Fork.getFunctionType(), R.Fork.getCalledOperand(),
                     {Ident, Builder.getInt32(1), &Thread, Frame});
  Builder.CreateRetVoid();
  return Forker;
}

MDNode *openmp::addFallback(Region &R, WorksharingLoop &L) {
  ThreadBuilder Threads(R, L);
  SmallVector<Value *> Arguments = Threads.Inputs;
  for (Argument &Pushed :
       drop_begin(R.F->args(), R.F->arg_size() - R.Pushes.size()))
    Arguments.push_back(&Pushed);
  Function *Forker = createForker(R, *Threads.Thread, Arguments);

  IRBuilder<> Builder(endOfPrologue(L));
  FunctionCallee Marker = R.F->getParent()->getOrInsertFunction(
      MarkerName,
      FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), true));
  // It stands in no optimisation's way, but as it may not return, it stays.
  auto *Declaration = cast<Function>(Marker.getCallee());
  Declaration->setDoesNotAccessMemory();
  Declaration->setDoesNotThrow();
  Declaration->setSpeculatable();
  Arguments.insert(Arguments.begin(), Forker);
  Builder.CreateCall(Marker, Arguments)->setDebugLoc(L.Init->getDebugLoc());

  LLVMContext &Context = Builder.getContext();
  return MDNode::get(Context, {MDString::get(Context, ThreadsProperty),
                               MDString::get(Context, Forker->getName())});
}

/// Makes \p L call \p Marker's function and then end at once.
static void replaceLoop(Loop &L, BranchInst &Test, CallInst &Marker) {
  IRBuilder<> Builder(L.getHeader(), L.getHeader()->getFirstInsertionPt());
  Builder.SetCurrentDebugLocation(Marker.getDebugLoc());
  Builder.CreateCall(cast<Function>(Marker.getArgOperand(0)),
                     SmallVector<Value *>(drop_begin(Marker.args())));
  Test.setCondition(Builder.getFalse());
}

static void useThreads(Function &F, ArrayRef<CallInst *> Markers) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    MDNode *Property = findOptionMDForLoop(L, ThreadsProperty);
    BranchInst *Test = Property ? exitTest(*L) : nullptr;
    if (!Test || Property->getNumOperands() != 2)
      continue;
    for (CallInst *Marker : Markers)
      if (Property->getOperand(1).equalsStr(
              Marker->getArgOperand(0)->getName()) &&
          Dominators.dominates(Marker, Test)) {
        replaceLoop(*L, *Test, *Marker);
        break;
      }
  }
  for (CallInst *Marker : Markers)
    Marker->eraseFromParent();
  removeUnreachableBlocks(F);
}

PreservedAnalyses OpenMPFallbackPass::run(Module &M, ModuleAnalysisManager &) {
  Function *Marker = M.getFunction(MarkerName);
  if (!Marker)
    return PreservedAnalyses::all();
  MapVector<Function *, SmallVector<CallInst *>> Markers;
  for (User *U : Marker->users())
    Markers[cast<CallInst>(U)->getFunction()].push_back(cast<CallInst>(U));
  for (auto &[F, Calls] : Markers)
    useThreads(*F, Calls);
  Marker->eraseFromParent();
  return PreservedAnalyses::none();
}
