#include "pass/analyse/reductions/Chain.h"
#include "pass/support/Conditions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

Chain::Chain(Instruction &Start, Instruction &End, const Loop &L) {
  Members.insert(&Start);
  for (unsigned Next = 0; Next < Members.size(); ++Next)
    for (Use &U : Members[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (I == &End || !L.contains(I))
        continue;
      bool Chooses = (isa<PHINode>(I) && I->getParent() != L.getHeader()) ||
                     (isa<SelectInst>(I) && U.getOperandNo() > 0);
      if (auto *Test = dyn_cast<CmpInst>(I))
        Tests.insert(Test);
      else if (!Chooses &&
               !isa<UnaryOperator, BinaryOperator, CastInst, IntrinsicInst>(I))
        Escapes = true;
      else if (Members.insert(I) && !Chooses)
        Operations.push_back(I);
    }

  for (Value *Member : drop_begin(Members))
    if (isa<PHINode, SelectInst>(Member))
      for (Use &Input : inputsOf(*Member))
        if (!Members.contains(Input))
          Assignments.push_back(&Input);
  auto *Header = dyn_cast<PHINode>(&End);
  Use &Last = End.getOperandUse(
      Header ? Header->getBasicBlockIndex(L.getLoopLatch()) : 0);
  if (!Members.contains(Last))
    Assignments.push_back(&Last);
}

static RecurKind intrinsicKind(const IntrinsicInst &Call, unsigned Position) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::fmuladd:
  case Intrinsic::fma:
    return Position == 2 ? RecurKind::FAdd : RecurKind::None;
  case Intrinsic::smin:
    return RecurKind::SMin;
  case Intrinsic::smax:
    return RecurKind::SMax;
  case Intrinsic::umin:
    return RecurKind::UMin;
  case Intrinsic::umax:
    return RecurKind::UMax;
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return RecurKind::FMin;
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return RecurKind::FMax;
  default:
    return RecurKind::None;
  }
}

/// The reduction that \p I does on its operand at \p Position.
static RecurKind operationKind(const Instruction &I, unsigned Position) {
  auto IfFirst = [&](RecurKind Kind) {
    return Position ? RecurKind::None : Kind;
  };
  switch (I.getOpcode()) {
  case Instruction::Add:
    return RecurKind::Add;
  case Instruction::Sub:
    // LLVM turns a product with -1 into a negation.
    return match(&I, m_Neg(m_Value())) ? RecurKind::Mul
                                       : IfFirst(RecurKind::Add);
  case Instruction::FNeg:
    return RecurKind::FMul;
  case Instruction::Mul:
    return RecurKind::Mul;
  case Instruction::Shl:
    return IfFirst(RecurKind::Mul);
  case Instruction::And:
    return RecurKind::And;
  case Instruction::Or:
    return RecurKind::Or;
  case Instruction::Xor:
    return RecurKind::Xor;
  case Instruction::FAdd:
    return RecurKind::FAdd;
  case Instruction::FSub:
    return IfFirst(RecurKind::FAdd);
  case Instruction::FMul:
    return RecurKind::FMul;
  case Instruction::FDiv:
    return IfFirst(RecurKind::FMul);
  case Instruction::Call:
    return intrinsicKind(cast<IntrinsicInst>(I), Position);
  default:
    return RecurKind::None;
  }
}

RecurKind Chain::commonOperation() const {
  unsigned Bits = Members[0]->getType()->getScalarSizeInBits();
  auto IsMember = [&](Value *V) { return Members.contains(V); };
  RecurKind Common = RecurKind::None;
  bool ChangesWidth = false;
  for (Instruction *I : Operations) {
    // C computes in a wider type and converts back.
    if (isa<FPExtInst, FPTruncInst, SExtInst, ZExtInst, TruncInst>(I) &&
        I->getType()->getScalarSizeInBits() >= Bits) {
      ChangesWidth = true;
      continue;
    }
    RecurKind Kind =
        operationKind(*I, find_if(I->operands(), IsMember)->getOperandNo());
    if (Kind == RecurKind::None || count_if(I->operands(), IsMember) != 1 ||
        (Common != RecurKind::None && Common != Kind))
      return RecurKind::None;
    Common = Kind;
  }
  return ChangesWidth && RecurrenceDescriptor::isIntMinMaxRecurrenceKind(Common)
             ? RecurKind::None
             : Common;
}

bool Chain::mustKeepOrder() const {
  return is_contained({RecurKind::FAdd, RecurKind::FMul}, commonOperation()) &&
         any_of(Operations, [](Instruction *I) {
           return !isa<CastInst>(I) && !I->hasAllowReassoc();
         });
}

void Chain::allowReordering() const {
  for (Instruction *I : Operations)
    I->dropPoisonGeneratingAnnotations();
}

Value *kfe::foldReduction(IRBuilderBase &B, RecurKind Kind, Value *Left,
                          Value *Right) {
  if (RecurrenceDescriptor::isMinMaxRecurrenceKind(Kind))
    return B.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(Kind), Left,
                                   Right);
  return B.CreateBinOp(
      Instruction::BinaryOps(RecurrenceDescriptor::getOpcode(Kind)), Left,
      Right);
}

Constant *kfe::identityOf(RecurKind Kind, Type *T) {
  if (RecurrenceDescriptor::isMinMaxRecurrenceKind(Kind))
    return nullptr;
  return ConstantExpr::getBinOpIdentity(RecurrenceDescriptor::getOpcode(Kind),
                                        T);
}

PHINode *kfe::followAssignments(PHINode &Phi, const Loop &L, Value &Start,
                                Value &Assigned, const Twine &Name) {
  SmallMapVector<Value *, Instruction *, 8> Clones;
  SmallVector<Value *> Pending = {&Phi};
  Chain Passed(Phi, Phi, L);
  while (!Pending.empty()) {
    auto *Choice = dyn_cast<Instruction>(Pending.pop_back_val());
    if (!Passed.Members.contains(Choice) || !isa<PHINode, SelectInst>(Choice) ||
        Clones.contains(Choice))
      continue;
    Clones[Choice] = cloneChoice(*Choice, Start.getType(), Name);
    append_range(Pending, inputsOf(*Choice));
  }
  for (auto [Choice, Clone] : Clones)
    for (Use &Input : inputsOf(*Choice))
      setChoiceInput(*Clone, Input,
                     Clones.contains(Input) ? Clones.lookup(Input) : &Assigned);
  auto *Follower = cast<PHINode>(Clones[&Phi]);
  Follower->setIncomingValueForBlock(L.getLoopPreheader(), &Start);
  return Follower;
}
