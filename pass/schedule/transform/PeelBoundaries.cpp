// A boundary condition is an operation on the indices that nearly always comes
// out one way: a bounds check, a clamp, a wrap-around, an extension that might
// overflow. Each is guessed from how it is used, and the guesses are built into
// a copy of the body. A second function checks them all for a box of
// iterations, by interval arithmetic. A wrong guess only costs speed, since
// boxes that fail the test run the general body.
//
// Clamps go first, so that the other conditions are judged without them. An
// extension of a choice can be bounded only once the choice is gone.

#include "pass/ir/Cloning.h"
#include "pass/schedule/analyse/Boxes.h"
#include "pass/schedule/analyse/LaneShapes.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

/// Boxes between the multiples of a smaller divisor hold too few whole tiles.
constexpr uint64_t MinDivisor = 64;
constexpr int64_t MaxLowLimit = 32;
constexpr unsigned MaxGuesses = 48;

namespace {

/// `Left Predicate Right` holds, and so \p Folded equals \p Result.
struct Comparison {
  Instruction *Folded;
  Value *Result;
  CmpInst::Predicate Predicate;
  Value *Left, *Right;
};

class Peeler {
public:
  Peeler(Function &Interior, unsigned Level, Optimiser &Passes)
      : Interior(Interior), Shapes(Interior, Level),
        SE(Passes.get<ScalarEvolutionAnalysis>(Interior)),
        Dominators(Passes.get<DominatorTreeAnalysis>(Interior)) {}

  /// These return whether there is anything worth peeling.
  bool guessClamps();
  bool guessConditions();
  bool guessExtensions();
  void extendTest(Function &Test);
  void applyGuesses();

private:
  bool moves(Value *V) const;
  bool canBound(Value *V) const {
    return SE.isSCEVable(V->getType()) && isBoundable(SE.getSCEV(V), SE);
  }
  void expect(Value *Condition, bool Outcome);
  void guessByLimit(Value *Condition);
  void guessBranch(BranchInst &Branch);
  void guessSelect(SelectInst &Select);
  void guessClamp(MinMaxIntrinsic &Clamp);
  void expectNonNegative(Value *Bits, Instruction &Folded, Value *Result);
  bool isWrapAround(Instruction &I);
  bool mayOverflow(Instruction &I) const;
  unsigned workUnder(BasicBlock *Block) const;

  Function &Interior;
  LaneShapes Shapes;
  ScalarEvolution &SE;
  DominatorTree &Dominators;
  SmallPtrSet<Value *, 8> Guessed;
  SmallVector<Comparison> Comparisons;
  SmallVector<Instruction *> Divisions, Extensions;
};

} // namespace

/// Whether \p V, which can be bounded, depends on an index.
bool Peeler::moves(Value *V) const {
  return SCEVExprContains(SE.getSCEV(V), [&](const SCEV *S) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(S);
    if (!Leaf)
      return false;
    if (auto *Parameter = dyn_cast<Argument>(Leaf->getValue()))
      return numberIn(Role::Index, *Parameter).has_value();
    return moves(cast<Instruction>(Leaf->getValue())->getOperand(0));
  });
}

/// \p Bits may be several numbers, which LLVM ORs to test all signs at once.
void Peeler::expectNonNegative(Value *Bits, Instruction &Folded,
                               Value *Result) {
  SmallSetVector<Value *, 4> Parts;
  SmallVector<Value *> Numbers;
  Parts.insert(Bits);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    if (canBound(Parts[Next]))
      Numbers.push_back(Parts[Next]);
    else if (match(Parts[Next], m_Or(m_Value(), m_Value())))
      Parts.insert_range(cast<User>(Parts[Next])->operand_values());
    else
      return;
  }
  if (any_of(Numbers, [&](Value *Number) { return moves(Number); }))
    for (Value *Number : Numbers)
      Comparisons.push_back({&Folded, Result, CmpInst::ICMP_SGE, Number,
                             Constant::getNullValue(Number->getType())});
}

void Peeler::expect(Value *Condition, bool Outcome) {
  Value *A = nullptr, *B = nullptr;
  if (match(Condition, m_Not(m_Value(A))))
    return expect(A, !Outcome);
  if (Outcome ? match(Condition, m_LogicalAnd(m_Value(A), m_Value(B)))
              : match(Condition, m_LogicalOr(m_Value(A), m_Value(B)))) {
    expect(A, Outcome);
    return expect(B, Outcome);
  }
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare || !Guessed.insert(Compare).second)
    return;
  A = Compare->getOperand(0);
  B = Compare->getOperand(1);
  Value *Result = ConstantInt::getBool(Interior.getContext(), Outcome);
  if (Outcome ? match(Compare,
                      m_SpecificICmp(CmpInst::ICMP_SGT, m_Value(), m_AllOnes()))
              : match(Compare,
                      m_SpecificICmp(CmpInst::ICMP_SLT, m_Value(), m_Zero())))
    return expectNonNegative(A, *Compare, Result);
  if (!canBound(A) || !canBound(B) || (!moves(A) && !moves(B)))
    return;
  // An inner counter that sweeps a level, as in `j != i`, meets every index.
  bool Sweeps = SE.containsAddRecurrence(SE.getSCEV(moves(A) ? B : A));
  CmpInst::Predicate Predicate =
      Outcome ? Compare->getPredicate() : Compare->getInversePredicate();
  if (!Sweeps && Predicate != CmpInst::ICMP_EQ)
    Comparisons.push_back({Compare, Result, Predicate, A, B});
}

unsigned Peeler::workUnder(BasicBlock *Block) const {
  if (!Block->getSinglePredecessor())
    return 0;
  SmallVector<BasicBlock *> Under;
  Dominators.getDescendants(Block, Under);
  unsigned Work = 0;
  for (BasicBlock *Part : Under)
    Work += Part->size();
  return Work;
}

/// The interior lies above a small constant and below anything else.
void Peeler::guessByLimit(Value *Condition) {
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare)
    return;
  if (Compare->isSigned() && !canBound(Compare->getOperand(0)))
    return expect(Compare, Compare->getPredicate() == CmpInst::ICMP_SGT);
  if (!canBound(Compare->getOperand(0)))
    return;
  if (Compare->isEquality())
    return expect(Compare, Compare->getPredicate() == CmpInst::ICMP_NE);
  bool LimitIsRight = moves(Compare->getOperand(0));
  auto *Limit = dyn_cast<ConstantInt>(Compare->getOperand(LimitIsRight));
  bool IsLowLimit = Limit && Limit->getValue().slt(MaxLowLimit);
  CmpInst::Predicate Predicate =
      LimitIsRight ? Compare->getPredicate() : Compare->getSwappedPredicate();
  expect(Compare, IsLowLimit ==
                      (ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate)));
}

/// The interior is the side that has more to do.
void Peeler::guessBranch(BranchInst &Branch) {
  const Loop *Around = Shapes.loops().getLoopFor(Branch.getParent());
  if (Branch.isUnconditional() ||
      (Around && Around->isLoopExiting(Branch.getParent())))
    return;
  unsigned IfTrue = workUnder(Branch.getSuccessor(0));
  unsigned IfFalse = workUnder(Branch.getSuccessor(1));
  if (IfTrue == IfFalse)
    guessByLimit(Branch.getCondition());
  else
    expect(Branch.getCondition(), IfTrue > IfFalse);
}

/// The interior keeps the value that differs between iterations.
void Peeler::guessSelect(SelectInst &Select) {
  auto Differs = [&](Value *Arm) {
    return canBound(Arm) ? moves(Arm) : isa<Instruction>(Arm);
  };
  if (Select.getType()->isIntegerTy(1))
    return;
  if (Differs(Select.getTrueValue()) == Differs(Select.getFalseValue()))
    guessByLimit(Select.getCondition());
  else
    expect(Select.getCondition(), Differs(Select.getTrueValue()));
}

void Peeler::guessClamp(MinMaxIntrinsic &Clamp) {
  Value *Kept = Clamp.getLHS(), *Limit = Clamp.getRHS();
  if (!canBound(Kept) || !canBound(Limit) || moves(Kept) == moves(Limit))
    return;
  if (moves(Limit))
    std::swap(Kept, Limit);
  Comparisons.push_back({&Clamp, Kept,
                         CmpInst::getNonStrictPredicate(Clamp.getPredicate()),
                         Kept, Limit});
}

bool Peeler::isWrapAround(Instruction &I) {
  std::optional<Division> D = asDivision(&I, SE);
  if (!D || !isBoundable(D->Dividend, SE) || !isBoundable(D->Divisor, SE) ||
      !moves(I.getOperand(0)) || moves(I.getOperand(1)) ||
      SE.containsAddRecurrence(D->Divisor))
    return false;
  const auto *Fixed = dyn_cast<SCEVConstant>(D->Divisor);
  std::optional<int64_t> Stride = Shapes.of(I.getOperand(0)).Stride;
  return (!Fixed || Fixed->getAPInt().uge(MinDivisor)) &&
         (Stride == 1 || Stride == -1);
}

bool Peeler::mayOverflow(Instruction &I) const {
  bool Extends = isa<SExtInst, ZExtInst>(I) ||
                 match(&I, m_And(m_Value(), m_SpecificInt(UINT32_MAX))) ||
                 match(&I, m_Exact(m_AShr(m_Value(), m_SpecificInt(32))));
  return Extends && I.getType()->isIntegerTy(64) &&
         Shapes.of(&I).Kind == Shape::Varying && canBound(&I) &&
         I.getOperand(0)->getType()->getIntegerBitWidth() >= 32;
}

bool Peeler::guessClamps() {
  for (Instruction &I : instructions(Interior)) {
    Value *Mirrored = nullptr;
    if (auto *Clamp = dyn_cast<MinMaxIntrinsic>(&I))
      guessClamp(*Clamp);
    else if (match(&I, m_Intrinsic<Intrinsic::abs>(m_Value(Mirrored))) &&
             kfe::entersAddress(I))
      expectNonNegative(Mirrored, I, Mirrored);
  }
  return !Comparisons.empty() && Comparisons.size() <= MaxGuesses;
}

bool Peeler::guessConditions() {
  for (Instruction &I : instructions(Interior)) {
    if (auto *Branch = dyn_cast<BranchInst>(&I))
      guessBranch(*Branch);
    else if (auto *Select = dyn_cast<SelectInst>(&I))
      guessSelect(*Select);
    else if (isa<ZExtInst, SExtInst>(I) && isa<ICmpInst>(I.getOperand(0)))
      guessByLimit(I.getOperand(0));
    else if (isWrapAround(I))
      Divisions.push_back(&I);
    else if (mayOverflow(I))
      Extensions.push_back(&I);
  }
  size_t Folds = Comparisons.size() + Divisions.size();
  return Folds != 0 && Folds + Extensions.size() <= MaxGuesses;
}

bool Peeler::guessExtensions() {
  for (Instruction &I : instructions(Interior))
    if (mayOverflow(I))
      Extensions.push_back(&I);
  return Extensions.size() <= MaxGuesses &&
         any_of(Extensions, [&](Instruction *I) {
           return Shapes.of(I->getOperand(0)).isAffine();
         });
}

/// An i1: whether every value of \p Left stands so to every value of \p Right.
static Value *holdsThroughout(IRBuilderBase &B, CmpInst::Predicate Predicate,
                              Interval Left, Interval Right) {
  if (Predicate == CmpInst::ICMP_NE) {
    Value *Below = B.CreateICmpSLT(Left.High, Right.Low);
    return B.CreateOr(Below, B.CreateICmpSGT(Left.Low, Right.High));
  }
  if (ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate))
    return holdsThroughout(B, CmpInst::getSwappedPredicate(Predicate), Right,
                           Left);
  Value *Holds = B.CreateICmp(ICmpInst::getSignedPredicate(Predicate),
                              Left.High, Right.Low);
  return CmpInst::isUnsigned(Predicate)
             ? B.CreateAnd(Holds, B.CreateIsNotNeg(Left.Low))
             : Holds;
}

void Peeler::extendTest(Function &Test) {
  Instruction *Return = Test.getEntryBlock().getTerminator();
  auto [Math, Ranges] = BoxRanges(*Return, SE);
  Ranges.require(Return->getOperand(0));
  for (Instruction *I : Divisions)
    Ranges.onlyQuotient(*asDivision(I, SE));
  for (const Comparison &C : Comparisons) {
    const SCEV *Left = SE.getSCEV(C.Left), *Right = SE.getSCEV(C.Right);
    CmpInst::Predicate Predicate = C.Predicate;
    // Sides that move together, as `x - r` and `x + r` do, overlap in a box.
    if (const SCEV *Gap = SE.getMinusSCEV(Left, Right);
        moves(C.Left) && moves(C.Right) && isBoundable(Gap, SE)) {
      Ranges.ofNonNegative(Left);
      Ranges.ofNonNegative(Right);
      Left = Gap;
      Right = SE.getZero(Gap->getType());
      Predicate = ICmpInst::getSignedPredicate(Predicate);
    }
    Interval First = Ranges.of(Left);
    Ranges.require(
        holdsThroughout(Math.IR, Predicate, First, Ranges.of(Right)));
  }
  for (Instruction *I : Extensions)
    Ranges.of(SE.getSCEV(I));
  Return->setOperand(0, Ranges.conditions());
}

void Peeler::applyGuesses() {
  SmallVector<std::pair<Instruction *, WeakTrackingVH>> Replacements;
  auto [Math, Ranges] =
      BoxRanges(*Interior.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), SE);
  for (Instruction *I : Divisions) {
    Division D = *asDivision(I, SE);
    Value *Result = Ranges.onlyQuotient(D);
    if (D.IsRemainder)
      Result = Math.multiply(Result, Ranges.of(D.Divisor).Low);
    Result = Math.IR.CreateTrunc(Result, I->getType());
    if (D.IsRemainder)
      Result = IRBuilder<>(I).CreateSub(I->getOperand(0), Result, I->getName(),
                                        true, true);
    Replacements.emplace_back(I, Result);
  }
  for (const Comparison &C : Comparisons)
    Replacements.emplace_back(C.Folded, C.Result);
  for (Instruction *I : Extensions)
    I->setMetadata(ExactMetadata, MDNode::get(Interior.getContext(), {}));
  for (auto &[I, Result] : Replacements)
    I->replaceAllUsesWith(Result);
}

static bool peelBoundaries(Body &Subject, const Step &Given,
                           const Environment &Env) {
  Function &F = *Subject.F;
  unsigned Levels = levelCount(F);
  ValueToValueMapTy Map;
  SmallVector<Type *> Box(2 * Levels, Type::getInt64Ty(F.getContext()));
  Function *Interior = cloneWithExtras(F, Box, 0, Map);
  Function *Test = declareLike(*Interior, Type::getInt1Ty(F.getContext()),
                               Interior->getFunctionType()->params());
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "entry", Test));
  B.CreateRet(B.getTrue());
  bool Peeled = false;
  for (auto Guess : {&Peeler::guessClamps, &Peeler::guessConditions,
                     &Peeler::guessExtensions}) {
    Peeler Peel(*Interior, Given.get("level"), Env.Passes);
    if (!(Peel.*Guess)())
      continue;
    Peel.extendTest(*Test);
    Peel.applyGuesses();
    if (!normalise(*Interior, Env.Passes))
      return false;
    Peeled = true;
  }
  Subject.F = Interior;
  Subject.InteriorTest = Test;
  return Peeled;
}

static constexpr Parameter Parameters[] = {Parameter::level("level")};
const Transformation kfe::schedule::PeelBoundaries{
    "peel-boundaries", peelBoundaries, Form::Normal, Parameters};
