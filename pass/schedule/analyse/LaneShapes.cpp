// Values start as uniform and only move towards varying, so repeated passes in
// block order reach a fixed point.
//
// Control flow is described by mask owners. A branch on a uniform condition
// hands its lanes on together, so its successors share its owner. Any other
// branch splits them, and its successors own their masks. The lanes are whole
// again at a block that is control-equivalent to its dominator: every path
// from the dominator passes it within the same loop iteration.
//
// A stride is modular, so it survives an extension only if the narrow lanes do
// not wrap. No-wrap flags show that for the lanes that really run. Hence an
// affine address may be trusted only when all lanes make the access.

#include "pass/schedule/analyse/LaneShapes.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

static Shape join(Shape A, Shape B) {
  return {std::max(A.Kind, B.Kind),
          A.Stride == B.Stride ? A.Stride : std::nullopt,
          A.SignedExact && B.SignedExact, A.UnsignedExact && B.UnsignedExact};
}

LaneShapes::LaneShapes(Function &F, unsigned Level)
    : F(F), Level(Level), Dominators(F), Loops(Dominators) {
  append_range(Order, ReversePostOrderTraversal<Function *>(&F));
  for (BasicBlock *Block : drop_begin(Order))
    Equivalents[Block] = findControlEquivalent(*Block);
  Shapes[indexOf(F, Level)] = {Shape::Affine, 1};
  for (Argument *Field : parametersIn(Role::State, F))
    Shapes[Field] = Shape::varying();

  for (bool Changed = true; Changed;) {
    Changed = false;
    for (BasicBlock *Block : Order) {
      Changed |= updateMask(*Block);
      for (Instruction &I : *Block) {
        Shape Found = infer(I);
        auto [Known, IsNew] = Shapes.try_emplace(&I, Found);
        Found = join(Found, Known->second);
        Changed |= IsNew || Found != Known->second;
        Known->second = Found;
      }
    }
  }
}

BasicBlock *LaneShapes::findControlEquivalent(BasicBlock &Block) const {
  BasicBlock *Dominator = Dominators[&Block]->getIDom()->getBlock();
  Loop *Around = Loops.getLoopFor(&Block);
  if (Loops.isLoopHeader(&Block))
    return nullptr;
  if (Loop *Left = Loops.getLoopFor(Dominator); Left != Around)
    return Left->getLoopPreheader();

  SmallPtrSet<BasicBlock *, 16> Seen{&Block};
  SmallVector<BasicBlock *> Pending{Dominator};
  while (!Pending.empty()) {
    BasicBlock *From = Pending.pop_back_val();
    if (succ_empty(From))
      return nullptr;
    for (BasicBlock *To : successors(From)) {
      if (Around && (To == Around->getHeader() || !Around->contains(To)))
        return nullptr;
      if (Seen.insert(To).second)
        Pending.push_back(To);
    }
  }
  return Dominator;
}

bool LaneShapes::diverges(const BasicBlock &Branching) const {
  const auto *Branch = dyn_cast<BranchInst>(Branching.getTerminator());
  return Branch && Branch->isConditional() &&
         !isUniform(Branch->getCondition());
}

bool LaneShapes::diverges() const {
  return any_of(Order, [&](BasicBlock *Block) { return diverges(*Block); });
}

/// The owner of the lanes that leave \p From, or null if it splits them.
BasicBlock *LaneShapes::edgeOwner(BasicBlock *From) const {
  return diverges(*From) ? nullptr : maskOwner(From);
}

bool LaneShapes::updateMask(BasicBlock &Block) {
  bool Changed = false;
  BasicBlock *Owner = &Block;
  if (Loops.isLoopHeader(&Block)) {
    Loop *L = Loops.getLoopFor(&Block);
    if (!diverges(*L))
      Owner = maskOwner(L->getLoopPreheader());
  } else if (!Block.isEntryBlock()) {
    BasicBlock *First = *pred_begin(&Block);
    Loop *Left = Loops.getLoopFor(First);
    bool IsExit = Left && !Left->contains(&Block);
    BasicBlock *Common =
        IsExit ? maskOwner(Left->getHeader()) : edgeOwner(First);
    bool Together = Common && all_of(predecessors(&Block), [&](auto *From) {
                      return edgeOwner(From) == Common;
                    });
    if (!Together) {
      Changed = Mixing.insert(&Block).second;
      if (IsExit)
        DivergentLoops.insert(Left);
    }
    if (BasicBlock *Equivalent = controlEquivalent(&Block))
      Owner = maskOwner(Equivalent);
    else if (!mixesLanes(&Block))
      Owner = Common;
  }
  return std::exchange(Owners[&Block], Owner) != Owner || Changed;
}

Shape LaneShapes::inferPhi(const PHINode &Phi) const {
  if (mixesLanes(Phi.getParent()))
    return Shape::varying();
  std::optional<Shape> Joined;
  for (Value *Incoming : Phi.incoming_values())
    if (!isa<Instruction>(Incoming) || Shapes.contains(Incoming))
      Joined = join(Joined.value_or(of(Incoming)), of(Incoming));
  return *Joined;
}

static std::optional<int64_t> scaled(std::optional<int64_t> Stride,
                                     std::optional<int64_t> Factor) {
  return Stride && Factor ? checkedMul(*Stride, *Factor) : std::nullopt;
}

static std::optional<int64_t> sum(std::optional<int64_t> A,
                                  std::optional<int64_t> B) {
  return A && B ? checkedAdd(*A, *B) : std::nullopt;
}

static std::optional<int64_t> constantIn(const Value *V) {
  const auto *Number = dyn_cast<ConstantInt>(V);
  return Number ? Number->getValue().trySExtValue() : std::nullopt;
}

Shape LaneShapes::inferArithmetic(const Instruction &I) const {
  Shape Left = of(I.getOperand(0)), Right = of(I.getOperand(1));
  Shape Result = join(Left, Right);
  std::optional<int64_t> Constant = constantIn(I.getOperand(1));
  if (isa<OverflowingBinaryOperator>(I)) {
    Result.SignedExact &= I.hasNoSignedWrap();
    Result.UnsignedExact &= I.hasNoUnsignedWrap();
  }
  if (match(&I, m_AddLike(m_Value(), m_Value()))) {
    Result.Stride = sum(Left.Stride, Right.Stride);
  } else if (I.getOpcode() == Instruction::Sub) {
    Result.Stride = sum(Left.Stride, scaled(Right.Stride, -1));
  } else if (match(&I, m_Not(m_Value()))) {
    Result.Stride = scaled(Left.Stride, -1);
  } else if (I.getOpcode() == Instruction::Mul &&
             (Left.isUniform() || Right.isUniform())) {
    Result.Stride = scaled(Left.Stride, Constant);
  } else if (I.getOpcode() == Instruction::Shl && Constant && *Constant >= 0 &&
             *Constant < 63) {
    Result.Stride = scaled(Left.Stride, int64_t(1) << *Constant);
  } else if (I.getMetadata(ExactMetadata) && Left.Stride) {
    // An `and` or `ashr` that extends the low half of its operand.
    Result = {Result.Kind,
              SignExtend64<32>(*Left.Stride >> (I.isShift() ? 32 : 0)), true,
              !I.isShift()};
  } else {
    return Shape::varying();
  }
  return Result;
}

Shape LaneShapes::inferCast(const Instruction &I) const {
  Shape From = of(I.getOperand(0));
  if (const auto *Narrowing = dyn_cast<TruncInst>(&I)) {
    bool Signed = From.SignedExact && Narrowing->hasNoSignedWrap();
    bool Unsigned = From.UnsignedExact && Narrowing->hasNoUnsignedWrap();
    return {From.Kind, From.Stride, Signed, Unsigned};
  }
  bool Marked = I.getMetadata(ExactMetadata);
  if (isa<SExtInst>(I) && (From.SignedExact || Marked))
    return {From.Kind, From.Stride, true, false};
  if (isa<ZExtInst>(I) &&
      (From.UnsignedExact || Marked || (I.hasNonNeg() && From.SignedExact)))
    return {From.Kind, From.Stride, true, true};
  return Shape::varying();
}

Shape LaneShapes::inferAddress(const Instruction &I) const {
  const auto &Address = cast<GetElementPtrInst>(I);
  Value *Index = I.getOperand(1);
  if (Address.getNumIndices() != 1 || !Index->getType()->isIntegerTy(64))
    return Shape::varying();
  Shape Base = of(Address.getPointerOperand());
  Shape Result = join(Base, of(Index));
  int64_t Size =
      F.getDataLayout().getTypeAllocSize(Address.getSourceElementType());
  Result.Stride = sum(Base.Stride, scaled(of(Index).Stride, Size));
  return Result;
}

/// Whether \p A and \p B compare the same way in every lane.
static bool moveTogether(const ICmpInst &Compare, Shape A, Shape B) {
  Shape Both = join(A, B);
  return Both.isAffine() && Both.Stride &&
         (Compare.isEquality() ||
          (Compare.isSigned() ? Both.SignedExact : Both.UnsignedExact));
}

Shape LaneShapes::infer(const Instruction &I) const {
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    return inferPhi(*Phi);
  if (isLeastOfLanes(I))
    return {};
  // Each lane has its own private arrays, and makes its own atomic updates.
  const Value *Address = getLoadStorePointerOperand(&I);
  if (I.isAtomic() ||
      (Address && isa<AllocaInst>(getUnderlyingObject(Address))))
    return Shape::varying();
  Shape Operands;
  for (const Value *Operand : I.operands())
    Operands = join(Operands, of(Operand));
  if (!Operands.isAffine())
    return Operands;

  // The first lane stands for all only if it runs, and uses the result.
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    if (!isMasked(I.getParent()) && I.hasOneUser() &&
        I.user_back() == I.getParent()->getTerminator() &&
        moveTogether(*Compare, of(I.getOperand(0)), of(I.getOperand(1))))
      return {};

  if (isa<GetElementPtrInst>(I))
    return inferAddress(I);
  unsigned Bits =
      I.getType()->isIntegerTy() ? I.getType()->getIntegerBitWidth() : 0;
  Shape Result = Shape::varying();
  if (Bits != 32 && Bits != 64)
    return Result;
  if (isa<BinaryOperator>(I))
    Result = inferArithmetic(I);
  else if (isa<CastInst>(I))
    Result = inferCast(I);
  else if (isa<SelectInst>(I) && isUniform(I.getOperand(0)))
    Result = join(of(I.getOperand(1)), of(I.getOperand(2)));
  if (Result.Stride)
    Result.Stride = SignExtend64(*Result.Stride, Bits);
  return Result;
}

static raw_ostream &operator<<(raw_ostream &OS, Shape Lanes) {
  if (!Lanes.isAffine())
    return OS << (Lanes.isUniform() ? "uniform" : "varying");
  return Lanes.Stride ? OS << "stride " << *Lanes.Stride : OS << "affine";
}

void LaneShapes::print(raw_ostream &OS) const {
  for (BasicBlock *Block : Order) {
    Block->printAsOperand(OS, /*PrintType=*/false);
    OS << (isMasked(Block) ? ": masked\n" : ": all lanes\n");
    for (Instruction &I : *Block)
      OS << I << " ; " << of(&I) << '\n';
  }
}
