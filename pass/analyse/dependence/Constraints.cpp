// The distance between two addresses is a polynomial, since a row's length may
// be a variable. So it is split into one linear part for each dimension, which
// its strides reveal. The split is right if no part can reach into the next
// row, which the launch checks. Fourier-Motzkin elimination does the rest.

#include "pass/analyse/dependence/Constraints.h"
#include "pass/analyse/dependence/Polynomial.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ConstraintSystem.h"
#include "llvm/IR/PatternMatch.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

/// Arithmetic on integers of this size does not wrap.
constexpr unsigned SafeBits = 48;
/// A stride that is this many times another starts a new dimension.
constexpr int64_t MinRowLength = 16;

namespace {

/// One of the two accesses, and with it one of the two iterations.
struct Side {
  Instruction &Access;
  IndexRanges &View;
  unsigned Number;
  AffineForm Index = {};
};

struct Symbol {
  enum { Parameter, Iteration, Opaque } Kind;
  PointerUnion<Loop *, Value *> Of;
  /// The side's number, or 0 if the two agree on it.
  unsigned Owner = 0;
  bool operator==(const Symbol &) const = default;
};

/// All strides that are small multiples of `Unit * Symbols`.
struct Dimension {
  Monomial Symbols;
  int64_t Unit, Smallest;
  /// In units: how far the second access is from the first.
  Polynomial Distance = {};
  /// The same in bytes, at the launch.
  Interval Bytes = {};
};

class Problem {
public:
  Problem(const CountedNest &Loops, IntervalBuilder &Math, Loop &L,
          const DominatorTree &Dominators)
      : Loops(Loops), Math(Math), L(L), Dominators(Dominators),
        Holds(Math.IR.getTrue()) {}

  Meeting solve(MutableArrayRef<Side> Sides);

private:
  void require(Value *Test) { Holds = Math.IR.CreateAnd(Holds, Test); }
  Polynomial symbol(Symbol Wanted);
  Polynomial iterationOf(Loop &Around, const Side &S);
  Polynomial ofInvariant(Value *V, bool IsStride = false, unsigned Depth = 0);
  Polynomial ofUnknown(Unknown Which, Side &S);
  Polynomial ofValue(Value *V, Side &S);
  Interval valueOf(const Monomial &Parameters, int64_t Factor);

  bool findDimensions(MutableArrayRef<Side> Sides);
  Dimension &dimensionOf(const Monomial &Product, int64_t Factor);
  void addConstant(const Polynomial &Bytes);
  void addBounds(Side &S);
  bool isSolvable(const Polynomial &Order) const;
  bool mentions(decltype(Symbol::Kind) Kind) const;

  const CountedNest &Loops;
  IntervalBuilder &Math;
  Loop &L;
  const DominatorTree &Dominators;
  Value *Holds;
  SmallVector<Symbol> Symbols;
  /// The factors of strides, which are not taken apart.
  SmallPtrSet<Value *, 4> Lengths;
  /// By rising stride. The first counts bytes.
  SmallVector<Dimension, 0> Dimensions;
  /// None of these is negative.
  SmallVector<Polynomial, 0> Facts;
};

} // namespace

Polynomial Problem::symbol(Symbol Wanted) {
  const unsigned Number = find(Symbols, Wanted) - Symbols.begin();
  if (Number == Symbols.size()) {
    Symbols.push_back(Wanted);
    if (Wanted.Kind == Symbol::Iteration)
      Facts.emplace_back(1, Monomial{Number});
    else if (Wanted.Kind == Symbol::Parameter)
      require(Math.contains(Math.ofType(SafeBits),
                            Math.exactly(cast<Value *>(Wanted.Of))));
  }
  return {1, {Number}};
}

Polynomial Problem::iterationOf(Loop &Around, const Side &S) {
  return symbol(
      {Symbol::Iteration, &Around, L.contains(&Around) ? S.Number : 0});
}

Polynomial Problem::ofInvariant(Value *V, bool IsStride, unsigned Depth) {
  constexpr unsigned MaxDepth = 10;
  auto Of = [&](Value *Part) { return ofInvariant(Part, IsStride, Depth + 1); };
  Value *A = nullptr, *B = nullptr;
  const APInt *Number = nullptr;
  if (match(V, m_APInt(Number)))
    return Number->getSExtValue();
  if (match(V, m_SExtLike(m_Value(A))))
    return Of(A);
  // This is how a form corrects for a narrow integer that has wrapped.
  if (match(V, m_Trunc(m_Value(A))) &&
      A->getType()->isIntegerTy(Math.boundBits())) {
    require(Math.IR.CreateIsNull(V));
    return 0;
  }
  auto *I = dyn_cast<OverflowingBinaryOperator>(V);
  if (I && Depth < MaxDepth && !Lengths.contains(V) &&
      (I->hasNoSignedWrap() || V->getType()->isIntegerTy(64))) {
    if (match(V, m_Mul(m_Value(A), m_Value(B))))
      return Of(A) * Of(B);
    if (match(V, m_Shl(m_Value(A), m_APInt(Number))) && Number->ult(32))
      return Of(A) * (int64_t(1) << Number->getZExtValue());
    if (!IsStride && match(V, m_Add(m_Value(A), m_Value(B))))
      return Of(A) + Of(B);
    if (!IsStride && match(V, m_Sub(m_Value(A), m_Value(B))))
      return Of(A) - Of(B);
  }
  if (IsStride)
    Lengths.insert(V);
  return symbol({Symbol::Parameter, V});
}

Polynomial Problem::ofUnknown(Unknown Which, Side &S) {
  if (auto *Counted = dyn_cast<Loop *>(Which))
    return iterationOf(*Counted, S);
  auto *I = cast<Instruction *>(Which);
  auto *Phi = dyn_cast<PHINode>(I);
  const Induction *Counter = Phi ? Loops.inductionOf(*Phi) : nullptr;
  if (Counter && isa<ConstantInt>(Counter->Step) &&
      (Counter->StaysIn == Induction::Signed ||
       Phi->getType()->isIntegerTy(64)))
    for (Loop *Around : Loops.outermost().getLoopsInPreorder())
      if (Around->getHeader() == Phi->getParent())
        return ofValue(Counter->Start, S) +
               iterationOf(*Around, S) * ofInvariant(Counter->Step);
  return symbol({Symbol::Opaque, I, L.contains(I) ? S.Number : 0});
}

Polynomial Problem::ofValue(Value *V, Side &S) {
  const AffineForm Form = S.View.extended(V, /*IsSigned=*/true);
  require(Form.Holds);
  Polynomial Sum = ofInvariant(Form.Constant);
  for (auto [Which, Coefficient] : Form.Scaled)
    Sum = Sum + ofUnknown(Which, S) * ofInvariant(Coefficient);
  return Sum;
}

Interval Problem::valueOf(const Monomial &Parameters, int64_t Factor) {
  Value *Product = Math.IR.getInt64(Factor);
  for (unsigned Number : Parameters)
    Product = Math.multiply(Product,
                            Math.extend(cast<Value *>(Symbols[Number].Of), 64));
  return Math.exactly(Product);
}

bool Problem::findDimensions(MutableArrayRef<Side> Sides) {
  SmallVector<std::tuple<size_t, Monomial, int64_t>> Strides;
  for (Side &S : Sides)
    for (Value *Coefficient : make_second_range(S.Index.Scaled)) {
      const Polynomial Stride = ofInvariant(Coefficient, /*IsStride=*/true);
      if (!Stride.IsValid || Stride.Terms.size() != 1)
        return false;
      const auto &[Product, Factor] = *Stride.Terms.begin();
      Strides.emplace_back(Product.size(), Product, std::abs(Factor));
    }
  sort(Strides);
  Dimensions.push_back({{}, 1, MinRowLength});
  for (const auto &[Degree, Product, Factor] : Strides)
    if (Dimension &Last = Dimensions.back();
        Last.Symbols == Product && Factor < MinRowLength * Last.Smallest)
      Last.Unit = std::gcd(Last.Unit, Factor);
    else
      Dimensions.push_back({Product, Factor, Factor});
  for (Dimension &Each : Dimensions)
    Each.Bytes = Math.exactly(Math.wide(0));
  return true;
}

/// The largest whose stride divides the term.
Dimension &Problem::dimensionOf(const Monomial &Product, int64_t Factor) {
  return *find_if(reverse(Dimensions), [&](const Dimension &Each) {
    return Factor % Each.Unit == 0 &&
           std::ranges::includes(Product, Each.Symbols);
  });
}

static Polynomial inUnitsOf(const Dimension &Row, const Monomial &Product,
                            int64_t Factor) {
  Monomial Rest;
  std::ranges::set_difference(Product, Row.Symbols, std::back_inserter(Rest));
  return {Factor / Row.Unit, Rest};
}

void Problem::addConstant(const Polynomial &Bytes) {
  auto Add = [&](Dimension &To, const Monomial &Product, int64_t Factor) {
    To.Distance = To.Distance + inUnitsOf(To, Product, Factor);
    To.Bytes = Math.add(To.Bytes, valueOf(Product, Factor));
  };
  for (auto [Product, Factor] : Bytes.Terms) {
    // A neighbour may be a row up and an element back.
    for (Dimension &Each : reverse(Dimensions))
      if (Each.Symbols == Product) {
        const int64_t Whole =
            divideFloorSigned(Factor + Each.Unit / 2, Each.Unit) * Each.Unit;
        Add(Each, Product, Whole);
        Factor -= Whole;
      }
    if (Factor != 0)
      Add(dimensionOf(Product, Factor), Product, Factor);
  }
}

/// Adds the tests of the loops around the access, and the signed ones of `if`s.
void Problem::addBounds(Side &S) {
  for (auto [Known, IsTrue] : conditionsAt(*S.Access.getParent(), Dominators)) {
    auto *Test = dyn_cast<ICmpInst>(Known);
    if (!Test || !Test->isRelational() ||
        !Test->getOperand(0)->getType()->isIntegerTy() ||
        Test->getOperand(0)->getType()->getIntegerBitWidth() > 64)
      continue;
    // Any other unsigned test may be one of a range, and count on wrapping.
    const bool IsUnsigned = Test->isUnsigned() && !Test->hasSameSign();
    if (IsUnsigned &&
        none_of(Loops.outermost().getLoopsInPreorder(), [&](Loop *Around) {
          return Around->getHeader() == Test->getParent();
        }))
      continue;
    const CmpInst::Predicate Order =
        IsTrue ? Test->getPredicate() : Test->getInversePredicate();
    Value *Low = Test->getOperand(0), *High = Test->getOperand(1);
    if (ICmpInst::isGT(Order) || ICmpInst::isGE(Order))
      std::swap(Low, High);
    if (IsUnsigned)
      require(Math.isAtMost(Math.wide(0), S.View.rangeOf(High).Low));
    Facts.push_back(ofValue(High, S) - ofValue(Low, S) -
                    CmpInst::isStrictPredicate(Order));
  }
}

bool Problem::isSolvable(const Polynomial &Order) const {
  SmallVector<Polynomial, 0> All(Facts);
  All.push_back(Order);
  // Each product is an integer of its own.
  std::map<Monomial, unsigned> Columns{{{}, 0}};
  for (const Polynomial &Fact : All)
    for (const Monomial &Product : make_first_range(Fact.Terms))
      Columns.try_emplace(Product, Columns.size());
  ConstraintSystem System;
  for (const Polynomial &Fact : All) {
    if (!Fact.IsValid)
      continue;
    int64_t Divisor = 0;
    for (const auto &[Product, Factor] : Fact.Terms)
      Divisor = Product.empty() ? Divisor : std::gcd(Divisor, Factor);
    if (Divisor == 0 && Fact.constant() < 0)
      return false;
    if (Divisor == 0)
      continue;
    // Rounding the bound tells the rational solver of integers.
    SmallVector<int64_t> Row(Columns.size());
    for (const auto &[Product, Factor] : Fact.Terms)
      Row[Columns.at(Product)] = Product.empty()
                                     ? divideFloorSigned(Factor, Divisor)
                                     : -Factor / Divisor;
    System.addVariableRow(Row);
  }
  return System.mayHaveSolution();
}

bool Problem::mentions(decltype(Symbol::Kind) Kind) const {
  return any_of(Dimensions, [&](const Dimension &Each) {
    return any_of(make_first_range(Each.Distance.Terms),
                  [&](const Monomial &Product) {
                    return any_of(Product, [&](unsigned Number) {
                      return Symbols[Number].Kind == Kind;
                    });
                  });
  });
}

Meeting Problem::solve(MutableArrayRef<Side> Sides) {
  for (Side &S : Sides) {
    const FlatAddress Address(S.Access);
    S.Index = S.View.scale(S.View.formOf(Address.Index),
                           Math.IR.getInt64(Address.Unit));
    require(S.Index.Holds);
  }
  if (!findDimensions(Sides))
    return {Meeting::Irregular};
  const Polynomial Shift = ofInvariant(Sides[1].Index.Constant) -
                           ofInvariant(Sides[0].Index.Constant);
  if (!Shift.IsValid)
    return {Meeting::Open};
  addConstant(Shift);
  for (Side &S : Sides) {
    for (auto [Which, Coefficient] : S.Index.Scaled) {
      const auto [Product, Magnitude] = *ofInvariant(Coefficient).Terms.begin();
      const int64_t Factor = S.Number == 1 ? -Magnitude : Magnitude;
      Dimension &Row = dimensionOf(Product, Factor);
      Row.Distance =
          Row.Distance + ofUnknown(Which, S) * inUnitsOf(Row, Product, Factor);
      Row.Bytes =
          Math.add(Row.Bytes, Math.multiply(S.View.guardedRangeOf(Which),
                                            valueOf(Product, Factor)));
    }
    addBounds(S);
  }

  const int64_t Ahead = accessedBytes(Sides[0].Access) - 1,
                Behind = accessedBytes(Sides[1].Access) - 1;
  Facts.push_back(Polynomial(Ahead) - Dimensions[0].Distance);
  Facts.push_back(Dimensions[0].Distance + Behind);
  Interval Below =
      Math.add(Dimensions[0].Bytes, {Math.wide(-Ahead), Math.wide(Behind)});
  for (const Dimension &Row : drop_begin(Dimensions)) {
    Facts.append({Row.Distance, Row.Distance * -1});
    Value *Stride = valueOf(Row.Symbols, Row.Unit).Low;
    Value *Room = Math.subtract(
        Math.max(Stride, Math.subtract(Math.wide(0), Stride)), Math.wide(1));
    require(Math.contains({Math.subtract(Math.wide(0), Room), Room}, Below));
    Below = Math.add(Below, Row.Bytes);
  }

  const Polynomial Gap = iterationOf(L, Sides[1]) - iterationOf(L, Sides[0]);
  Value *First = Sides[0].Index.Scaled.lookup(&L),
        *Second = Sides[1].Index.Scaled.lookup(&L);
  const bool StridesDiffer = First && Second && First != Second;
  if (!isSolvable(Gap - 1) && !isSolvable(Gap * -1 - 1))
    return {Meeting::Never, Holds, StridesDiffer};
  return {mentions(Symbol::Opaque)      ? Meeting::Irregular
          : mentions(Symbol::Parameter) ? Meeting::Open
                                        : Meeting::Likely};
}

Meeting ConstraintTest::test(Instruction &A, Instruction &B, Loop &L) {
  auto ViewAt = [&](Instruction &I) -> IndexRanges & {
    return Views.try_emplace(I.getParent(), FAM, Loops, Math, *I.getParent())
        .first->second;
  };
  Side Both[] = {{A, ViewAt(A), 1}, {B, ViewAt(B), 2}};
  return Problem(Loops, Math, L,
                 FAM.getResult<DominatorTreeAnalysis>(*A.getFunction()))
      .solve(Both);
}
