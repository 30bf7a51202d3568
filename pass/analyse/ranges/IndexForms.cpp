// The affine half of IndexRanges.
//
// ScalarEvolution has to prove at compile time that `i * n + j` does not wrap,
// which it cannot for unsigned counters, and it flattens `x + k` out of sight
// of the guard on it. Here a form may instead hold on a condition that the
// launch tests, and a guard bounds any sum that is a multiple of its own.

#include "pass/analyse/ranges/IndexRanges.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

static constexpr unsigned MaxGuards = 16;

static unsigned widthOf(const Value *V) {
  return V->getType()->getIntegerBitWidth();
}

static bool isIndex(const Value *V) {
  return V->getType()->isIntegerTy() && widthOf(V) <= 64;
}

IndexRanges::IndexRanges(FunctionAnalysisManager &FAM, const CountedNest &Loops,
                         IntervalBuilder &Math, const BasicBlock &Block,
                         unsigned Depth)
    : FAM(FAM), Loops(Loops), Math(Math), Block(Block), Depth(Depth) {
  Conditions Known = conditionsAt(Block, get<DominatorTreeAnalysis>());
  // A counted loop's own test adds nothing to its count.
  erase_if(Known, [&](Condition C) {
    return any_of(make_second_range(Loops.Counted), [&](const CountedLoop &L) {
      return L.Test->getCondition() == C.Test;
    });
  });
  if (Known.size() > MaxGuards)
    Known.erase(Known.begin() + MaxGuards / 2, Known.end() - MaxGuards / 2);
  assume(Known);
}

void IndexRanges::assume(const Conditions &Known) {
  for (auto [Test, Holds] : Known) {
    auto *Compare = dyn_cast<ICmpInst>(Test);
    if (!Compare || !isIndex(Compare->getOperand(0)))
      continue;
    CmpInst::Predicate Predicate =
        Holds ? Compare->getPredicate() : Compare->getInversePredicate();
    assume(Predicate, Compare->getOperand(0), Compare->getOperand(1));
    assume(CmpInst::getSwappedPredicate(Predicate), Compare->getOperand(1),
           Compare->getOperand(0));
    if (Predicate == CmpInst::ICMP_SGT &&
        match(Compare->getOperand(1), m_Zero()))
      assumeTripsLeft(*Compare->getOperand(0));
  }
}

/// Fortran's loops count their trips down, and never test the user's counter.
void IndexRanges::assumeTripsLeft(Value &Trips) {
  auto *Left = dyn_cast<PHINode>(&Trips);
  const Induction *Down = Left ? Loops.inductionOf(*Left) : nullptr;
  if (!Down || !match(Down->Step, m_AllOnes()) ||
      Loops.Counted.contains(get<LoopAnalysis>().getLoopFor(Left->getParent())))
    return;
  for (PHINode &Phi : Left->getParent()->phis()) {
    const Induction *Counter = Loops.inductionOf(Phi);
    if (!Counter || Counter == Down || !isIndex(&Phi) ||
        Counter->StaysIn != Induction::Signed ||
        !isa<ConstantInt>(Counter->Step))
      continue;
    Value *Step = Math.extend(Counter->Step, 64);
    const AffineForm End = add(extended(Counter->Start, true),
                               scale(extended(Down->Start, true), Step));
    const Interval Last = Math.add(
        rangeOf(End.Scaled), Math.exactly(Math.subtract(End.Constant, Step)));
    const Interval Known = rangeOf(Unknown(&Phi));
    Facts.push_back(
        {unknown(Phi).Scaled,
         Math.choose(
             End.Holds,
             Math.intersect(Known, Math.unite(rangeOf(Counter->Start), Last)),
             Known)});
    Forms.clear();
    Ranges.clear();
  }
}

void IndexRanges::assume(CmpInst::Predicate Predicate, Value *Subject,
                         Value *Other) {
  if (Loops.outermost().isLoopInvariant(Subject))
    return;
  AffineForm Form = extended(Subject, /*IsSigned=*/true);
  Interval Sum = rangeOf(Form.Scaled);
  Interval Own = Math.add(Sum, Math.exactly(Form.Constant));
  Interval Limit = rangeOf(Other);
  Value *Gap = Math.wide(CmpInst::isStrictPredicate(Predicate));
  Value *Zero = Math.wide(0);
  Value *Applies =
      Math.IR.CreateAnd(Form.Holds, Math.contains(Math.ofType(64), Own));

  Interval Bound = Own;
  if (Predicate == CmpInst::ICMP_EQ) {
    Bound = Limit;
  } else if (Predicate == CmpInst::ICMP_NE) {
    if (!Loops.outermost().isLoopInvariant(Other))
      return;
    auto Step = [&](Value *End) {
      return Math.extend(Math.IR.CreateICmpEQ(End, Limit.Low), 128, false);
    };
    Bound = {Math.add(Own.Low, Step(Own.Low)),
             Math.subtract(Own.High, Step(Own.High))};
  } else if (ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate)) {
    Bound.High = Math.subtract(Limit.High, Gap);
    if (CmpInst::isUnsigned(Predicate)) {
      Bound.Low = Zero;
      Applies = Math.IR.CreateAnd(Applies, Math.isAtMost(Zero, Limit.Low));
    }
  } else {
    Bound.Low = Math.add(Limit.Low, Gap);
    if (CmpInst::isUnsigned(Predicate))
      Applies = Math.IR.CreateAnd(Applies, Math.isAtMost(Zero, Own.Low));
  }
  Value *Shift = Math.subtract(Zero, Math.extend(Form.Constant, 128));
  Bound = Math.intersect(Sum, Math.add(Bound, {Shift, Shift}));
  if (!Form.Scaled.empty())
    Facts.push_back({Form.Scaled, Math.choose(Applies, Bound, Sum)});
  Forms.clear();
  Ranges.clear();
}

AffineForm IndexRanges::unknown(Instruction &I) {
  AffineForm Form{Math.IR.getInt64(0), {}, Math.IR.getTrue(), true};
  Form.Scaled[&I] = Math.IR.getInt64(1);
  return Form;
}

AffineForm IndexRanges::add(AffineForm A, const AffineForm &B) {
  A.Constant = Math.add(A.Constant, B.Constant);
  A.Holds = Math.IR.CreateAnd(A.Holds, B.Holds);
  for (auto [Which, Coefficient] : B.Scaled) {
    auto [Entry, IsNew] = A.Scaled.try_emplace(Which, Coefficient);
    if (!IsNew)
      Entry->second = Math.add(Entry->second, Coefficient);
  }
  A.Scaled.remove_if([](auto &Term) { return match(Term.second, m_Zero()); });
  return A;
}

AffineForm IndexRanges::scale(AffineForm A, Value *Factor) {
  A.Constant = Math.multiply(A.Constant, Factor);
  for (Value *&Coefficient : make_second_range(A.Scaled))
    Coefficient = Math.multiply(Coefficient, Factor);
  return A;
}

/// The result differs from \p V's own form by a multiple of 2^width, which is
/// the same throughout if \p V does not wrap.
AffineForm IndexRanges::extended(Value *V, bool IsSigned) {
  AffineForm Form = formOf(V);
  unsigned Bits = widthOf(V);
  if (Bits == 64 || (IsSigned && Form.IsSignExtended))
    return Form;
  Interval Range = Math.add(rangeOf(Form.Scaled), Math.exactly(Form.Constant));
  Interval Window = Math.ofType(Bits, IsSigned);
  Value *Turns =
      Math.multiply(Math.shiftRight(Math.subtract(Range.Low, Window.Low), Bits),
                    Math.IR.getInt(APInt::getOneBitSet(128, Bits)));
  Form.Holds = Math.IR.CreateAnd(
      Form.Holds, Math.isAtMost(Math.subtract(Range.High, Turns), Window.High));
  Form.Constant = Math.subtract(Form.Constant, Math.extend(Turns, 64));
  Form.IsSignExtended = true;
  return Form;
}

AffineForm IndexRanges::formOfArithmetic(Instruction &I) {
  bool NoWrap = isa<PossiblyDisjointInst>(I) ||
                I.getOpcode() == Instruction::Xor || I.hasNoSignedWrap();
  AffineForm Left = formOf(I.getOperand(0)), Right = formOf(I.getOperand(1));
  bool IsSignExtended = NoWrap && Left.IsSignExtended && Right.IsSignExtended;
  Value *MinusOne = Math.IR.getInt64(-1);
  AffineForm Result;
  switch (I.getOpcode()) {
  case Instruction::Sub:
    Result = add(Left, scale(Right, MinusOne));
    break;
  case Instruction::Xor:
    Result = add(Right, scale(Left, MinusOne));
    break;
  case Instruction::Shl:
    Result = scale(
        Left, Math.IR.CreateShl(
                  Math.IR.getInt64(1),
                  Math.IR.CreateAnd(Math.extend(I.getOperand(1), 64), 63)));
    break;
  case Instruction::Mul:
    if (!Right.Scaled.empty())
      std::swap(Left, Right);
    if (!Right.Scaled.empty())
      return unknown(I);
    Result = scale(Left, Right.Constant);
    Result.Holds = Math.IR.CreateAnd(Left.Holds, Right.Holds);
    break;
  default:
    Result = add(Left, Right);
  }
  Result.IsSignExtended = IsSignExtended;
  return Result;
}

AffineForm IndexRanges::formOfCounter(PHINode &Phi) {
  Loop *L = get<LoopAnalysis>().getLoopFor(Phi.getParent());
  const Induction *Counter = Loops.inductionOf(Phi);
  if (!Counter || !Loops.Counted.contains(L) ||
      !Loops.outermost().isLoopInvariant(Counter->Step))
    return unknown(Phi);
  AffineForm Steps{
      Math.IR.getInt64(0), {}, Loops.Counted.find(L)->second.IsFinite, true};
  Steps.Scaled[L] = Math.extend(Counter->Step, 64);
  AffineForm Form = add(formOf(Counter->Start), Steps);
  Form.IsSignExtended &= Counter->StaysIn == Induction::Signed;
  return Form;
}

AffineForm IndexRanges::formOfInstruction(Instruction &I) {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return formOfCounter(*Phi);
  if (!I.getNumOperands() || !isIndex(I.getOperand(0)))
    return unknown(I);
  Value *Operand = I.getOperand(0);
  const APInt *Number;
  if (match(&I,
            m_CombineOr(m_AddLike(m_Value(), m_Value()), m_Not(m_Value()))) ||
      is_contained({Instruction::Sub, Instruction::Mul}, I.getOpcode()) ||
      (I.getOpcode() == Instruction::Shl &&
       Loops.outermost().isLoopInvariant(I.getOperand(1))))
    return formOfArithmetic(I);
  if (isa<FreezeInst, TruncInst>(I)) {
    AffineForm Form = formOf(Operand);
    Form.IsSignExtended &=
        isa<FreezeInst>(I) || cast<TruncInst>(I).hasNoSignedWrap();
    return Form;
  }
  // A narrower integer is better bounded by its type when it does wrap.
  if (isa<SExtInst, ZExtInst>(I) &&
      (widthOf(Operand) > 16 ||
       (isa<PHINode>(Operand) && Loops.inductionOf(*cast<PHINode>(Operand)))))
    return extended(Operand, isa<SExtInst>(I) || I.hasNonNeg());
  // What instcombine makes of an exact division by a power of two.
  if (match(&I, m_Exact(m_AShr(m_Value(), m_APInt(Number)))) &&
      widthOf(&I) == 64 &&
      match(Operand, m_Shl(m_Value(Operand), m_SpecificInt(*Number)))) {
    AffineForm Form = formOf(Operand);
    Form.Holds = Math.IR.CreateAnd(
        Form.Holds, Math.contains(Math.ofType(64 - Number->getZExtValue()),
                                  rangeOf(Operand)));
    return Form;
  }
  return unknown(I);
}

AffineForm IndexRanges::formOf(Value *V) {
  if (isa<UndefValue>(V))
    V = Constant::getNullValue(V->getType());
  if (Loops.outermost().isLoopInvariant(V))
    return {Math.extend(V, 64), {}, Math.IR.getTrue(), true};
  if (auto Found = Forms.find(V); Found != Forms.end())
    return Found->second;
  auto &I = *cast<Instruction>(V);
  SaveAndRestore Deeper(Depth, Depth + 1);
  AffineForm Form = Depth > MaxDepth ? unknown(I) : formOfInstruction(I);
  return Forms[V] = Form;
}

std::optional<IndexRanges::Unclamped> IndexRanges::unclamp(Value *V) {
  auto *Call = dyn_cast<IntrinsicInst>(V);
  bool Subtracts = match(V, m_Intrinsic<Intrinsic::usub_sat>());
  if (!Subtracts && !isa<MinMaxIntrinsic>(V))
    return std::nullopt;
  Value *Subject = Call->getArgOperand(0), *Limit = Call->getArgOperand(1);
  if (!Subtracts && Loops.outermost().isLoopInvariant(Subject))
    std::swap(Subject, Limit);
  if (!Loops.outermost().isLoopInvariant(Limit) || Depth > MaxDepth)
    return std::nullopt;

  SaveAndRestore Deeper(Depth, Depth + 1);
  Value *Zero = Math.wide(0), *Edge = Math.extend(Limit, 128);
  Unclamped Result = unclamp(Subject).value_or(
      Unclamped{extended(Subject, /*IsSigned=*/true), {Zero, Zero}});
  Interval Own = rangeOf(Subject);
  if (Subtracts || !cast<MinMaxIntrinsic>(Call)->isSigned())
    Result.Form.Holds = Math.IR.CreateAnd(
        Result.Form.Holds, Math.isAtMost(Zero, Math.min(Own.Low, Edge)));
  bool Raises = Subtracts || cast<MinMaxIntrinsic>(Call)->isMax();
  Value *Gap = Math.subtract(Edge, Raises ? Own.Low : Own.High);
  Result.Shift =
      Math.add(Result.Shift, Raises ? Interval{Zero, Math.max(Gap, Zero)}
                                    : Interval{Math.min(Gap, Zero), Zero});
  if (Subtracts)
    Result.Form.Constant =
        Math.subtract(Result.Form.Constant, Math.extend(Limit, 64));
  return Result;
}

/// The k for which k * Part is among the terms of Whole, if there is one.
Value *IndexRanges::factorOf(const Terms &Part, const Terms &Whole) {
  for (auto [Which, Coefficient] : Part) {
    Value *Target = Whole.lookup(Which), *Factor = nullptr;
    const APInt *Divisor, *Dividend;
    if (!Target)
      return nullptr;
    if (Target == Coefficient)
      Factor = Math.IR.getInt64(1);
    else if (match(Coefficient, m_CombineOr(m_One(), m_AllOnes())))
      Factor = Math.multiply(Target, Coefficient);
    else if (match(Coefficient, m_APInt(Divisor)) && !Divisor->isZero() &&
             match(Target, m_APInt(Dividend)))
      Factor = Math.IR.getInt(Dividend->sdiv(*Divisor));
    if (Factor && all_of(Part, [&](const auto &Term) {
          return Math.multiply(Term.second, Factor) == Whole.lookup(Term.first);
        }))
      return Factor;
  }
  return nullptr;
}

Interval IndexRanges::rangeOf(Terms Sum, bool UseJointFacts) {
  Interval Total = Math.exactly(Math.wide(0));
  for (bool Joint : {true, false})
    for (const Fact &Known : reverse(Facts)) {
      if ((Known.Sum.size() > 1) != Joint || (Joint && !UseJointFacts))
        continue;
      if (Value *Factor = factorOf(Known.Sum, Sum)) {
        Total =
            Math.add(Total, Math.multiply(Known.Range, Math.exactly(Factor)));
        Sum.remove_if(
            [&](auto &Term) { return Known.Sum.contains(Term.first); });
      }
    }
  for (auto [Which, Coefficient] : Sum)
    Total = Math.add(Total,
                     Math.multiply(rangeOf(Which), Math.exactly(Coefficient)));
  return Total;
}

Interval IndexRanges::rangeOf(const Terms &Sum) {
  return Math.intersect(rangeOf(Sum, true), rangeOf(Sum, false));
}

Interval IndexRanges::guardedRangeOf(Unknown Which) {
  Terms Alone;
  Alone[Which] = Math.IR.getInt64(1);
  return rangeOf(Alone, /*UseJointFacts=*/false);
}
