// The iterations of a parallel level are independent, so the whole body can run
// in lockstep, one iteration to a lane, with each lane's arithmetic in its
// original order.
//
// If no branch diverges, the blocks are copied as they are. Otherwise the body
// of each loop, and of the function, becomes a straight sequence of its blocks
// and inner loops, each behind a test of whether any lane reaches it. An edge
// adds its lanes to its target's mask and blends their values into the target's
// phis. A loop that the lanes leave at different times runs until its mask is
// empty; any other loop keeps its exits.

#include "pass/ir/Cloning.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/analyse/Accumulations.h"
#include "pass/schedule/vectorise/LaneEmitter.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

/// A block this short is cheaper to run than to test for.
constexpr unsigned MaxUnguardedSize = 12;

static bool fitsLane(const Type *T) {
  return T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() &&
          is_contained({1U, 8U, 16U, 32U, 64U}, T->getIntegerBitWidth()));
}

static bool canWidenCall(const CallInst &Call, const LaneShapes &Shapes) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  if (!ID)
    return mathBuiltinOf(Call).has_value();
  return isTriviallyVectorizable(ID) && all_of(Call.args(), [&](const Use &U) {
           return Shapes.isUniform(U) || !isVectorIntrinsicWithScalarOpAtArg(
                                             ID, U.getOperandNo(), nullptr);
         });
}

static bool canWiden(Instruction &I, const LaneShapes &Shapes) {
  if (Use *Address = addressUse(I)) {
    if (Shapes.isUniform(&I))
      return true;
    bool IsPrivate = isa<AllocaInst>(getUnderlyingObject(*Address));
    Type *Element = I.getAccessType();
    return (!I.isAtomic() || (isa<AtomicRMWInst>(I) && !IsPrivate)) &&
           fitsLane(Element) && !Element->isIntegerTy(1);
  }
  if (isa<InsertValueInst>(I))
    return all_of(I.users(), IsaPred<InsertValueInst, ReturnInst>);
  if (isHint(I) || I.isTerminator() || isa<GetElementPtrInst>(I))
    return true;
  if (Shapes.isUniform(&I))
    return !I.mayHaveSideEffects();
  auto *Call = dyn_cast<CallInst>(&I);
  return fitsLane(I.getType()) && (!Call || canWidenCall(*Call, Shapes)) &&
         all_of(Call ? Call->args() : I.operands(),
                [](Value *V) { return fitsLane(V->getType()); });
}

bool kfe::schedule::canVectorise(const LaneShapes &Shapes,
                                 const Target &Device) {
  Function &F = Shapes.function();
  // Arrays that are not interleaved take a gather for each access.
  uint64_t PrivateBytes = 0;
  for (Instruction &I : instructions(F)) {
    if (!canWiden(I, Shapes))
      return false;
    auto *Private = dyn_cast<AllocaInst>(&I);
    if (!Private)
      continue;
    const bool Interleaves = commonAccessBytes(*Private) != 0;
    if (sizeSlotOf(*Private) && Interleaves)
      continue;
    const bool IsDense =
        Interleaves && all_of(accessesOf(*Private), [&](Instruction *Access) {
          return Shapes.isUniform(addressOf(*Access));
        });
    PrivateBytes += *Private->getAllocationSize(F.getDataLayout()) *
                    (IsDense ? 1 : MaxLanes);
  }
  return PrivateBytes <= Device.PrivateBytes && !updatesCopiesInSteps(F) &&
         all_of(parametersIn(Role::State, F),
                [](Argument *Field) { return fitsLane(Field->getType()); });
}

namespace {

class Widener {
public:
  Widener(const LaneShapes &Shapes, unsigned Lanes, Function &Wide)
      : Shapes(Shapes), B(Shapes, Lanes, Wide),
        MaskType(FixedVectorType::get(B.getInt1Ty(), Lanes)) {}

  void run();

private:
  void copyBlocks();
  void emitSequence(const Loop *Around);
  void emitLoop(const Loop &L);
  void emitGuarded(BasicBlock &Block);
  void emitContents(BasicBlock &Block, Value *Mask);
  void emitEdge(BasicBlock &From, BasicBlock &To, Value *Taken, Value *Mask);
  void emitSplit(BranchInst &Branch, unsigned Side, Value *Mask);
  void passValues(BasicBlock &From, BasicBlock &To, Value *Mask);
  void forgetValues(BasicBlock &Block);

  AllocaInst *incoming(PHINode &Phi, Facet Form);
  AllocaInst *variableFor(DenseMap<const BasicBlock *, AllocaInst *> &Variables,
                          const BasicBlock *Block, Type *Contents);
  AllocaInst *maskVariable(const BasicBlock *Owner) {
    return variableFor(Masks, Owner, MaskType);
  }
  AllocaInst *reachedVariable(const BasicBlock *Block) {
    return variableFor(ReachedFlags, Block, B.getInt1Ty());
  }
  Value *maskOf(const BasicBlock *Block);
  Value *isReached(const BasicBlock *Block);
  Value *orAllLanes(Value *Mask) {
    return Mask ? Mask : Constant::getAllOnesValue(MaskType);
  }

  const LaneShapes &Shapes;
  LaneEmitter B;
  Type *MaskType;
  DenseMap<std::pair<PHINode *, Facet>, AllocaInst *> Incoming;
  DenseMap<const BasicBlock *, AllocaInst *> Masks, NextMasks, ReachedFlags;
  DenseMap<const Loop *, BasicBlock *> Exits;
};

} // namespace

AllocaInst *Widener::incoming(PHINode &Phi, Facet Form) {
  AllocaInst *&Variable = Incoming[{&Phi, Form}];
  if (!Variable)
    Variable = B.variable(B.typeOf(&Phi, Form), Phi.getName());
  return Variable;
}

AllocaInst *
Widener::variableFor(DenseMap<const BasicBlock *, AllocaInst *> &Variables,
                     const BasicBlock *Block, Type *Contents) {
  AllocaInst *&Variable = Variables[Block];
  if (!Variable)
    Variable = B.variable(Contents, Contents == MaskType ? "mask" : "reached");
  return Variable;
}

Value *Widener::maskOf(const BasicBlock *Block) {
  return Shapes.isMasked(Block) ? B.read(maskVariable(Shapes.maskOwner(Block)))
                                : nullptr;
}

Value *Widener::isReached(const BasicBlock *Block) {
  if (Block->isEntryBlock() || Shapes.loops().isLoopHeader(Block))
    return B.getTrue();
  if (BasicBlock *Equivalent = Shapes.controlEquivalent(Block))
    return isReached(Equivalent);
  if (Shapes.maskOwner(Block) == Block)
    return B.CreateOrReduce(maskOf(Block));
  return B.read(reachedVariable(Block));
}

void Widener::passValues(BasicBlock &From, BasicBlock &To, Value *Mask) {
  for (PHINode &Phi : To.phis())
    for (Facet Form : B.facetsOf(&Phi)) {
      AllocaInst *Variable = incoming(Phi, Form);
      Value *New = B.get(Phi.getIncomingValueForBlock(&From), Form);
      if (Mask && Shapes.mixesLanes(&To))
        New = B.CreateSelect(Mask, New, B.read(Variable));
      B.CreateStore(New, Variable);
    }
}

void Widener::emitContents(BasicBlock &Block, Value *Mask) {
  for (Instruction &I : drop_end(Block)) {
    auto *Phi = dyn_cast<PHINode>(&I);
    if (!Phi) {
      B.emit(I, Mask);
      continue;
    }
    for (Facet Form : B.facetsOf(Phi))
      B.set(Phi, Form, B.read(incoming(*Phi, Form)));
  }
}

void Widener::copyBlocks() {
  DenseMap<BasicBlock *, BasicBlock *> Copies;
  for (BasicBlock *Block : Shapes.blocks())
    Copies[Block] = B.newBlock(Block->getName());
  BasicBlock *End = B.newBlock("end");
  B.CreateBr(Copies[Shapes.blocks().front()]);
  for (BasicBlock *Block : Shapes.blocks()) {
    B.SetInsertPoint(Copies[Block]);
    emitContents(*Block, nullptr);
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch) {
      B.CreateBr(End);
      continue;
    }
    // A phi reads what the last edge to its block passed, so passing values
    // along an edge that is not taken does no harm.
    for (BasicBlock *To : Branch->successors())
      passValues(*Block, *To, nullptr);
    if (Branch->isConditional())
      B.CreateCondBr(B.first(Branch->getCondition()),
                     Copies[Branch->getSuccessor(0)],
                     Copies[Branch->getSuccessor(1)]);
    else
      B.CreateBr(Copies[Branch->getSuccessor(0)]);
  }
  B.SetInsertPoint(End);
}

/// The lanes in \p Mask go from \p From to \p To if \p Taken.
void Widener::emitEdge(BasicBlock &From, BasicBlock &To, Value *Taken,
                       Value *Mask) {
  const Loop *Around = Shapes.loops().getLoopFor(&From);
  if (Around && !Around->contains(&To) && !Shapes.diverges(*Around)) {
    passValues(From, To, nullptr);
    BasicBlock *Stay = B.newBlock("stay");
    B.CreateCondBr(Taken, Exits[Around], Stay);
    return B.SetInsertPoint(Stay);
  }
  if (Shapes.loops().isLoopHeader(&To)) {
    passValues(From, To, nullptr);
    B.CreateStore(orAllLanes(Mask), variableFor(NextMasks, &To, MaskType));
    B.CreateStore(Taken, reachedVariable(&To));
    return;
  }
  B.ifThen(Taken, [&] {
    // Lanes that go another way pass their values again if they ever arrive.
    // So the blend need not wait for the branch's condition.
    passValues(From, To, maskOf(&From));
    if (Shapes.maskOwner(&To) == &To) {
      AllocaInst *All = maskVariable(&To);
      B.CreateStore(B.CreateOr(B.read(All), orAllLanes(Mask)), All);
    } else {
      B.CreateStore(B.getTrue(), reachedVariable(&To));
    }
  });
}

/// A choice between masks is slow on a CPU. So where a uniform term, such as a
/// limit on a loop's steps, can rule out a side, it decides apart from them.
void Widener::emitSplit(BranchInst &Branch, unsigned Side, Value *Mask) {
  auto OnSide = [&](Value *Condition, Facet Form) {
    Value *Holds = B.get(Condition, Form);
    return Side == 0 ? Holds : B.CreateNot(Holds);
  };
  Value *Varying = Branch.getCondition(), *Taken = B.getTrue();
  Value *Left = nullptr, *Right = nullptr;
  if (Side == 0 ? match(Varying, m_LogicalAnd(m_Value(Left), m_Value(Right)))
                : match(Varying, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    if (Shapes.isUniform(Right))
      std::swap(Left, Right);
    if (Shapes.isUniform(Left)) {
      Taken = B.CreateFreeze(OnSide(Left, Facet::First));
      Varying = Right;
    }
  }
  // A condition may be poison where it is not reached, so `and` won't do.
  Value *Lanes = OnSide(Varying, Facet::Lanes);
  emitEdge(*Branch.getParent(), *Branch.getSuccessor(Side), Taken,
           Mask ? B.CreateLogicalAnd(Mask, Lanes) : Lanes);
}

/// Keeps a skipped block from carrying its old values around a loop.
void Widener::forgetValues(BasicBlock &Block) {
  for (Instruction &I : Block)
    if (I.isUsedOutsideOfBlock(&Block) && !isa<InsertValueInst>(I))
      for (Facet Form : B.facetsOf(&I))
        B.set(&I, Form, PoisonValue::get(B.typeOf(&I, Form)));
}

static bool isCheapToSpeculate(const BasicBlock &Block) {
  return Block.size() <= MaxUnguardedSize &&
         all_of(drop_end(Block), [](const Instruction &I) {
           return isa<PHINode>(I) ||
                  (!I.mayReadOrWriteMemory() && !isTranscendental(I) &&
                   isSafeToSpeculativelyExecute(&I));
         });
}

void Widener::emitGuarded(BasicBlock &Block) {
  bool Guards = !Shapes.isMasked(&Block) || !isCheapToSpeculate(Block) ||
                Shapes.maskOwner(&Block) != &Block;
  Value *Reached = isReached(&Block);
  forgetValues(Block);
  B.ifThen(Guards ? Reached : B.getTrue(), [&] {
    Value *Mask = maskOf(&Block);
    emitContents(Block, Mask);
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    for (unsigned Side : seq(Branch ? Branch->getNumSuccessors() : 0)) {
      BasicBlock &To = *Branch->getSuccessor(Side);
      if (Shapes.diverges(Block)) {
        emitSplit(*Branch, Side, Mask);
        continue;
      }
      Value *Taken = Branch->isConditional() ? B.first(Branch->getCondition())
                                             : B.getTrue();
      if (Side != 0)
        Taken = B.CreateNot(Taken);
      bool MaskSuffices = Branch->isUnconditional() && Shapes.mixesLanes(&To);
      if (!Guards && !MaskSuffices)
        Taken = B.CreateLogicalAnd(Reached, Taken);
      emitEdge(Block, To, Taken, Mask);
    }
  });
}

void Widener::emitLoop(const Loop &L) {
  BasicBlock *Header = L.getHeader();
  B.ifThen(isReached(L.getLoopPreheader()), [&] {
    BasicBlock *Top = B.newBlock(Header->getName());
    BasicBlock *Exit = Exits[&L] = B.newBlock("exit");
    AllocaInst *Next = variableFor(NextMasks, Header, MaskType);
    B.CreateBr(Top);
    B.SetInsertPoint(Top);
    B.CreateStore(B.read(Next), maskVariable(Header));
    B.CreateStore(Constant::getNullValue(MaskType), Next);
    emitSequence(&L);
    if (Shapes.diverges(L))
      B.CreateCondBr(B.CreateLogicalAnd(B.read(reachedVariable(Header)),
                                        B.CreateOrReduce(B.read(Next))),
                     Top, Exit);
    else
      B.CreateBr(Top);
    B.SetInsertPoint(Exit);
  });
}

void Widener::emitSequence(const Loop *Around) {
  const LoopInfo &Loops = Shapes.loops();
  for (BasicBlock *Block : Shapes.blocks()) {
    if (Loops.getLoopFor(Block) != Around || Loops.isLoopHeader(Block))
      continue;
    B.CreateStore(Constant::getNullValue(MaskType), maskVariable(Block));
    B.CreateStore(B.getFalse(), reachedVariable(Block));
    for (PHINode &Phi : Block->phis())
      for (Facet Form : B.facetsOf(&Phi))
        B.CreateStore(PoisonValue::get(B.typeOf(&Phi, Form)),
                      incoming(Phi, Form));
  }
  for (BasicBlock *Block : Shapes.blocks()) {
    const Loop *Own = Loops.getLoopFor(Block);
    if (Own == Around)
      emitGuarded(*Block);
    else if (Loops.isLoopHeader(Block) && Own->getParentLoop() == Around)
      emitLoop(*Own);
  }
}

void Widener::run() {
  if (Shapes.diverges())
    emitSequence(nullptr);
  else
    copyBlocks();
  SmallVector<Value *> State;
  for (Value *Field : returnedState(Shapes.function()))
    State.push_back(B.lanes(Field));
  returnState(B, State);
}

static bool vectorise(Body &Subject, const Step &Given,
                      const Environment &Env) {
  Function &F = *Subject.F;
  LaneShapes Shapes(F, Given.get("level"));
  const unsigned Lanes = Given.get("lanes");
  if (!isPowerOf2_32(Lanes) || !canVectorise(Shapes, Env.Device))
    return false;
  SmallVector<Type *> Parameters, Fields;
  for (Argument &A : F.args()) {
    Parameters.push_back(A.getType());
    if (numberIn(Role::State, A))
      Fields.push_back(Parameters.back() =
                           FixedVectorType::get(A.getType(), Lanes));
  }
  Function *Wide =
      declareLike(F, stateType(F.getContext(), Fields), Parameters);
  Widener(Shapes, Lanes, *Wide).run();
  Env.Passes.run(*Wide, "sroa,early-cse,adce,simplifycfg,loop-simplify,lcssa");
  Subject.F = Wide;
  return true;
}

static constexpr Parameter Parameters[] = {Parameter::level("level"),
                                           {"lanes", 8, 2, 2 * MaxLanes}};
const Transformation kfe::schedule::Vectorise{"vectorise", vectorise,
                                              Form::Normal, Parameters};
