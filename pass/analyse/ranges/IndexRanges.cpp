// The half of IndexRanges that bounds what is not affine.

#include "pass/analyse/ranges/IndexRanges.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

static constexpr unsigned MaxChoices = 3, MaxInputs = 4;

static ConstantRange staticRange(Value *V, const DataLayout &Layout) {
  return computeConstantRange(V, /*ForSigned=*/true)
      .intersectWith(
          ConstantRange::fromKnownBits(computeKnownBits(V, Layout), true),
          ConstantRange::Signed);
}

Interval IndexRanges::rangeOf(Value *V) {
  AffineForm Form = extended(V, /*IsSigned=*/true);
  if (Loops.outermost().isLoopInvariant(V))
    return Math.exactly(Form.Constant);
  Interval Sum = Math.add(rangeOf(Form.Scaled), Math.exactly(Form.Constant));
  Interval Static = Math.of(staticRange(V, Block.getDataLayout()));
  return Math.choose(
      Math.IR.CreateAnd(Form.Holds, Math.contains(Math.ofType(64), Sum)),
      Math.intersect(Sum, Static), Static);
}

Interval IndexRanges::unsignedRangeOf(Value *V) {
  Interval Signed = rangeOf(V);
  Interval All = Math.ofType(V->getType()->getIntegerBitWidth(), false);
  return Math.choose(Math.isAtMost(All.Low, Signed.Low), Signed, All);
}

Interval IndexRanges::rangeOf(Unknown Which) {
  if (auto *L = dyn_cast<Loop *>(Which)) {
    const CountedLoop &Counted = Loops.Counted.find(L)->second;
    bool InBody = Counted.isInBody(Block, get<DominatorTreeAnalysis>());
    return {Math.wide(0), Math.subtract(Math.extend(Counted.Count, 128, false),
                                        Math.wide(InBody))};
  }
  auto *I = cast<Instruction *>(Which);
  if (auto Found = Ranges.find(I); Found != Ranges.end())
    return Found->second;
  Interval Range = Math.of(staticRange(I, Block.getDataLayout()));
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth <= MaxDepth) {
    Interval All = Math.ofType(I->getType()->getIntegerBitWidth());
    Interval Exact = rangeOfOperation(*I);
    Range = Math.intersect(Range,
                           Math.choose(Math.contains(All, Exact), Exact, All));
  }
  return Ranges[I] = Range;
}

Interval IndexRanges::rangeOfChoice(Instruction &Choice) {
  if (Choices >= MaxChoices || Choice.getNumOperands() > MaxInputs)
    return Math.ofType(64);
  std::optional<Interval> Union;
  for (Use &Input : inputsOf(Choice)) {
    IndexRanges Branch = *this;
    ++Branch.Choices;
    if (auto *Phi = dyn_cast<PHINode>(&Choice))
      if (BasicBlock *From = Phi->getIncomingBlock(Input);
          From->getSinglePredecessor())
        Branch.assume(conditionsOfEdge(*From->getSinglePredecessor(), *From));
    Branch.assume(conditionsOfChoice(Input));
    Interval Range = Branch.rangeOf(Input.get());
    Union = Union ? Math.unite(*Union, Range) : Range;
  }
  return *Union;
}

/// A counter moves away from its start.
Interval IndexRanges::rangeOfCounter(PHINode &Phi) {
  Interval All = Math.ofType(Phi.getType()->getIntegerBitWidth());
  const Induction *Counter = Loops.inductionOf(Phi);
  if (!Counter || Counter->StaysIn != Induction::Signed ||
      !Loops.outermost().isLoopInvariant(Counter->Step))
    return All;
  Interval Start = rangeOf(Counter->Start), Step = rangeOf(Counter->Step);
  Interval Rising = {Start.Low, All.High}, Falling = {All.Low, Start.High};
  return Math.choose(
      Math.isAtMost(Math.wide(0), Step.Low), Rising,
      Math.choose(Math.isAtMost(Step.High, Math.wide(0)), Falling, All));
}

/// If a loop either keeps \p Phi or replaces it, as in `if (closer) best = k`,
/// the values that may replace it.
static std::optional<SmallVector<Value *>>
replacementsOf(PHINode &Phi, const Loop &L, const LoopInfo &All) {
  SmallSetVector<Value *, 8> Reached;
  Reached.insert(Phi.getIncomingValueForBlock(L.getLoopLatch()));
  SmallVector<Value *> Leaves;
  for (unsigned Index = 0; Index < Reached.size(); ++Index) {
    auto *I = dyn_cast<Instruction>(Reached[Index]);
    if (I == &Phi)
      continue;
    if (isa_and_present<PHINode, SelectInst>(I) &&
        All.getLoopFor(I->getParent()) == &L &&
        !(isa<PHINode>(I) && I->getParent() == L.getHeader()))
      Reached.insert_range(inputsOf(*I));
    else
      Leaves.push_back(Reached[Index]);
  }
  if (!Reached.contains(&Phi) || Leaves.size() > MaxInputs)
    return std::nullopt;
  return Leaves;
}

/// A header phi is its start, or a value with which its loop went round again.
/// The tests on the way bound that, given a first guess at the phi itself.
Interval IndexRanges::rangeOfCarried(PHINode &Phi) {
  if (auto Found = Math.Carried.find(&Phi); Found != Math.Carried.end())
    return Found->second;
  Loop &L = *get<LoopAnalysis>().getLoopFor(Phi.getParent());
  Math.Carried[&Phi] = Math.ofType(Phi.getType()->getIntegerBitWidth());
  if (!L.isLoopSimplifyForm() || Depth > MaxDepth / 2)
    return Math.Carried[&Phi];
  // The answer serves every block, so it must not rest on this one's guards.
  IndexRanges Before(FAM, Loops, Math, *L.getLoopPreheader(), Depth);
  Interval Guess = Before.rangeOfCounter(Phi);
  Math.Carried[&Phi] = Guess;
  IndexRanges Again(FAM, Loops, Math, *L.getLoopLatch(), Depth);
  Again.assume(conditionsOfEdge(*L.getLoopLatch(), *L.getHeader()));
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  Interval Start =
      Before.rangeOf(Phi.getIncomingValueForBlock(L.getLoopPreheader()));
  Interval Inputs = Math.unite(Start, Again.rangeOf(Next));
  if (auto Others = replacementsOf(Phi, L, get<LoopAnalysis>())) {
    Interval Any = Start;
    for (Value *Other : *Others)
      Any = Math.unite(Any, Again.rangeOf(Other));
    Inputs = Math.intersect(Inputs, Any);
  }
  return Math.Carried[&Phi] = Math.intersect(Guess, Inputs);
}

/// The old value of an atomic counter, as in `slot = used++`, moves by at most
/// the sum of all its updates.
Interval IndexRanges::rangeOfAtomicCounter(AtomicRMWInst &Update) {
  Value *Address = Update.getPointerOperand();
  bool Subtracts = Update.getOperation() == AtomicRMWInst::Sub;
  bool IsAlone =
      none_of(instructions(*Block.getParent()), [&](const Instruction &Other) {
        return &Other != &Update && writesMemory(Other) &&
               rootOf(addressOf(Other)) == rootOf(Address);
      });
  if (!IsAlone || !Loops.outermost().isLoopInvariant(Address) ||
      (!Subtracts && Update.getOperation() != AtomicRMWInst::Add))
    return Math.ofType(64);

  Interval Total = rangeOf(Update.getValOperand());
  for (Loop *L = get<LoopAnalysis>().getLoopFor(Update.getParent()); L;
       L = L->getParentLoop()) {
    if (!Loops.Counted.contains(L))
      return Math.ofType(64);
    Total =
        Math.multiply(Total, Math.exactly(Loops.Counted.find(L)->second.Count));
  }
  Total = Math.multiply(Math.unite(Total, Math.exactly(Math.wide(0))),
                        Math.exactly(Math.wide(Subtracts ? -1 : 1)));
  Value *First =
      createMarker(Math.IR, Marker::Read, Update.getType(),
                   {Address, Math.IR.getInt32(ReadIsGuarded | ReadOnlyBounds)});
  return Math.add(Math.exactly(First), Total);
}

Interval IndexRanges::rangeOfMinMax(MinMaxIntrinsic &Call) {
  auto Read = [&](Value *V) {
    return Call.isSigned() ? rangeOf(V) : unsignedRangeOf(V);
  };
  Interval Left = Read(Call.getLHS()), Right = Read(Call.getRHS());
  return Call.isMin() ? Math.min(Left, Right) : Math.max(Left, Right);
}

/// The exact result's bounds, which may lie outside the instruction's type.
Interval IndexRanges::rangeOfOperation(Instruction &I) {
  Interval All = Math.ofType(64);
  if (isa<PHINode>(I) && get<LoopAnalysis>().isLoopHeader(I.getParent()))
    return rangeOfCarried(cast<PHINode>(I));
  if (isa<PHINode, SelectInst>(I))
    return rangeOfChoice(I);
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return rangeOfAtomicCounter(*Update);
  if (auto *Call = dyn_cast<MinMaxIntrinsic>(&I))
    return rangeOfMinMax(*Call);
  Value *Left = I.getNumOperands() ? I.getOperand(0) : nullptr;
  if (!Left || !Left->getType()->isIntegerTy() ||
      Left->getType()->getIntegerBitWidth() > 64)
    return All;

  Value *Zero = Math.wide(0), *One = Math.wide(1);
  auto Negated = [&](Interval A) {
    return Math.multiply(A, Math.exactly(Math.wide(-1)));
  };
  if (match(&I, m_Intrinsic<Intrinsic::abs>()))
    return {Zero, Math.unite(rangeOf(Left), Negated(rangeOf(Left))).High};
  // What instcombine makes of `i > 0 ? i - 1 : 0`.
  if (match(&I, m_Intrinsic<Intrinsic::usub_sat>())) {
    Interval Gap = Math.add(unsignedRangeOf(Left),
                            Negated(unsignedRangeOf(I.getOperand(1))));
    return {Math.max(Gap.Low, Zero), Math.max(Gap.High, Zero)};
  }
  Value *Right = I.getOperand(I.getNumOperands() - 1);
  uint64_t Bits;
  switch (I.getOpcode()) {
  case Instruction::SExt:
    return rangeOf(Left);
  case Instruction::ZExt:
    return unsignedRangeOf(Left);
  case Instruction::Mul:
    return Math.multiply(rangeOf(Left), rangeOf(Right));
  case Instruction::And:
  case Instruction::URem: {
    Interval Limit = unsignedRangeOf(Right);
    if (I.getOpcode() == Instruction::URem)
      Limit.High = Math.subtract(Limit.High, One);
    return {Zero, Math.intersect(unsignedRangeOf(Left), Limit).High};
  }
  case Instruction::Or:
  case Instruction::Xor:
    return {Zero, Math.add(unsignedRangeOf(Left), unsignedRangeOf(Right)).High};
  case Instruction::SRem: {
    Interval Divisor = rangeOf(Right);
    Value *Most =
        Math.subtract(Math.unite(Divisor, Negated(Divisor)).High, One);
    return Math.intersect(Math.unite(rangeOf(Left), {Zero, Zero}),
                          {Math.subtract(Zero, Most), Most});
  }
  case Instruction::SDiv:
  case Instruction::UDiv: {
    Interval Dividend = rangeOf(Left), Divisor = rangeOf(Right);
    auto By = [&](Value *D) {
      return Interval{Math.divide(Dividend.Low, D),
                      Math.divide(Dividend.High, D)};
    };
    Value *Least = I.getOpcode() == Instruction::UDiv
                       ? Math.min(Dividend.Low, Divisor.Low)
                       : Divisor.Low;
    return Math.choose(Math.isAtMost(Zero, Least),
                       Math.unite(By(Divisor.Low), By(Divisor.High)), All);
  }
  case Instruction::LShr:
  case Instruction::AShr: {
    Interval Whole = I.getOpcode() == Instruction::LShr ? unsignedRangeOf(Left)
                                                        : rangeOf(Left);
    if (!match(Right, m_ConstantInt(Bits)) || Bits >= 64) {
      Interval Shifted = Math.unite(Whole, {Zero, Zero});
      Value *Least =
          Math.min(Math.max(rangeOf(Right).Low, Zero), Math.wide(64));
      if (Loops.outermost().isLoopInvariant(Right) && !Math.isUnbounded(Whole))
        Shifted.High = Math.IR.CreateAShr(Shifted.High, Least);
      return Shifted;
    }
    return {Math.shiftRight(Whole.Low, Bits),
            Math.shiftRight(Whole.High, Bits)};
  }
  default:
    return All;
  }
}
