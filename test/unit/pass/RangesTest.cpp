// A range that misses one value corrupts data, so most of these tests compare
// the bounds with every value that a loop really has.

#include "ParsedFunction.h"
#include "pass/analyse/ranges/IndexRanges.h"
#include "pass/analyse/ranges/SCEVRanges.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace kfe;
using namespace kfe::test;

namespace {

using Bounds = std::pair<int64_t, int64_t>;

/// A loop in which `%i` runs from 0 to `%n`. Under \p Guard, which defines
/// `%taken`, it runs \p Body, which defines `%result`.
std::string loopAround(StringRef Body,
                       StringRef Guard = "%taken = icmp eq i32 0, 0") {
  return formatv(R"(
    define void @f(i32 %n, i32 %p) {{
    entry:
      br label %test
    test:
      %i = phi i32 [ 0, %entry ], [ %next, %latch ]
      %more = icmp slt i32 %i, %n
      br i1 %more, label %guard, label %exit
    guard:
      {0}
      br i1 %taken, label %body, label %latch
    body:
      {1}
      br label %latch
    latch:
      %next = add nsw i32 %i, 1
      br label %test
    exit:
      ret void
    })",
                 Guard, Body);
}

/// The range of `%result`, and an i1 that says whether it holds.
struct Claim {
  Interval Range;
  Value *Holds;
};

std::optional<Claim> claimOfIndexRanges(ParsedFunction &F) {
  auto &Dominators = F.get<DominatorTreeAnalysis>();
  auto *Counter = cast<PHINode>(F.value("i"));
  CountedNest Nest;
  Nest.Levels.push_back(*countLoop(F.loop(), F.evolution(), Dominators));
  Nest.Counted.insert({&F.loop(), Nest.Levels.front()});
  Nest.Inductions.insert(
      {Counter, *findInduction(*Counter, F.loop(), F.evolution())});
  IntervalBuilder Math(F.launch());
  IndexRanges View(F.passes().functionAnalyses(), Nest, Math,
                   *F.instruction("result").getParent());
  return Claim{View.rangeOf(F.value("result")), Math.IR.getTrue()};
}

template <unsigned BoundBits>
std::optional<Claim> claimOfSCEVRanges(ParsedFunction &F) {
  auto ParameterOf = [](const SCEV *S) -> Argument * {
    const auto *Opaque = dyn_cast<SCEVUnknown>(S);
    return Opaque ? dyn_cast<Argument>(Opaque->getValue()) : nullptr;
  };
  const SCEV *Result = F.evolution().getSCEV(F.value("result"));
  if (!SCEVRanges::canBound(Result, F.evolution(), BoundBits, ParameterOf))
    return std::nullopt;
  IntervalBuilder Math(F.launch(), BoundBits);
  SCEVRanges Ranges(Math, F.evolution(),
                    [&](const SCEV *S) -> std::optional<Interval> {
                      Argument *Parameter = ParameterOf(S);
                      return Parameter ? std::optional(Math.exactly(Parameter))
                                       : std::nullopt;
                    });
  Interval Range = Ranges.of(Result);
  return Claim{Range, Ranges.conditions()};
}

Evaluator launchWith(ParsedFunction &F, int64_t N, int64_t P) {
  return Evaluator().set(F.value("n"), N).set(F.value("p"), P);
}

std::optional<Bounds> boundsAt(Evaluator Launch, const Claim &Made) {
  if (Launch(Made.Holds)->isZero())
    return std::nullopt;
  return Bounds(Launch(Made.Range.Low)->truncSSat(64).getSExtValue(),
                Launch(Made.Range.High)->truncSSat(64).getSExtValue());
}

using Analysis = std::optional<Claim> (*)(ParsedFunction &);

std::optional<Bounds> boundsOf(Analysis Analyse, const std::string &Text,
                               int64_t N, int64_t P) {
  ParsedFunction F(Text);
  return boundsAt(launchWith(F, N, P), *Analyse(F));
}

/// Random arithmetic on `%i` and `%p`, with no flags, so that it may wrap.
class RandomArithmetic {
public:
  explicit RandomArithmetic(unsigned Seed) : Random(Seed) {}

  template <typename T> T pick(std::initializer_list<T> Choices) {
    return Choices.begin()[Random() % Choices.size()];
  }

  int64_t number() {
    return pick<int64_t>(
        {0, 1, 2, 3, 7, 8, -1, -5, 120, 255, 65536, INT32_MAX - 3, INT32_MIN});
  }

  std::string guard() {
    std::string Limit = std::to_string(number());
    return formatv("%sum = add i32 %i, {0}\n%taken = icmp {1} i32 %sum, {2}",
                   pick({"0", "-3", "%p"}),
                   pick({"slt", "sge", "ult", "ugt", "eq", "ne"}),
                   pick<std::string>({"%n", "%p", "5", Limit}));
  }

  std::string body() {
    std::string Text, Last = "%i";
    for (unsigned Left = 1 + (Random() % 4); Left != 0; --Left) {
      std::string Name = Left == 1 ? "%result" : "%v" + std::to_string(Left);
      Text += operation(Name, Last) + "\n";
      Last = Name;
    }
    return Text;
  }

private:
  std::string operation(StringRef Name, StringRef Operand) {
    std::string Constant = std::to_string(number());
    auto Other = pick<std::string>({"%i", "%p", Constant});
    switch (Random() % 7) {
    case 0:
      return formatv("{0} = call i32 @llvm.{1}.i32(i32 {2}, i32 {3})", Name,
                     pick({"smin", "smax", "umin", "umax"}), Operand, Other);
    case 1:
      return formatv(
          "{0} = {1} i32 {2}, {3}", Name,
          pick({"sdiv", "udiv", "srem", "urem", "shl", "lshr", "ashr"}),
          Operand, pick({1, 2, 3, 7, 30}));
    case 2:
      return formatv(
          "{0}.low = trunc i32 {1} to i8\n{0} = {2} i8 {0}.low to i32", Name,
          Operand, pick({"sext", "zext"}));
    case 3:
      return formatv("{0} = {1} i32 {2}, {3}", Name, pick({"and", "or", "xor"}),
                     Operand, Other);
    default:
      return formatv("{0} = {1} i32 {2}, {3}", Name,
                     pick({"add", "sub", "mul"}), Operand, Other);
    }
  }

  std::mt19937 Random;
};

class RandomLoops : public testing::TestWithParam<Analysis> {};

TEST_P(RandomLoops, StayWithinTheirBounds) {
  constexpr unsigned Loops = 3000;
  unsigned NarrowClaims = 0;
  for (unsigned Seed : seq(Loops)) {
    RandomArithmetic Random(Seed);
    std::string Body = Random.body();
    std::string Text = loopAround(Body, Random.guard());
    ParsedFunction F(Text);
    std::optional<Claim> Made = GetParam()(F);
    const int64_t N = Random.pick({1, 2, 9, 40}), P = Random.number();
    auto Range = Made ? boundsAt(launchWith(F, N, P), *Made) : std::nullopt;
    if (!Range)
      continue;
    NarrowClaims += double(Range->second) - double(Range->first) < 1000;
    for (int64_t I : seq(N)) {
      Evaluator Iteration = launchWith(F, N, P).set(F.value("i"), I);
      if (Iteration(F.value("taken"))->isZero())
        continue;
      int64_t Result = Iteration(F.value("result"))->getSExtValue();
      ASSERT_TRUE(Range->first <= Result && Result <= Range->second)
          << Result << " is outside " << testing::PrintToString(*Range)
          << " for i = " << I << ", n = " << N << ", p = " << P << Text;
    }
  }
  // The whole type is always a right answer.
  EXPECT_GT(NarrowClaims, Loops / 4);
}

INSTANTIATE_TEST_SUITE_P(Ranges, RandomLoops,
                         testing::Values(claimOfIndexRanges,
                                         claimOfSCEVRanges<64>,
                                         claimOfSCEVRanges<128>));

TEST(Intervals, AreExactForSmallNumbers) {
  ParsedFunction F("define void @f() { ret void }");
  IntervalBuilder Math(F.launch());
  SmallVector<Bounds> All;
  for (int64_t Low : seq_inclusive(-3, 3))
    for (int64_t High : seq_inclusive<int64_t>(Low, 3))
      All.emplace_back(Low, High);

  auto Check = [&](Interval (IntervalBuilder::*OnIntervals)(Interval, Interval),
                   auto OnNumbers, Bounds A, Bounds B) {
    Bounds Expected(INT64_MAX, INT64_MIN);
    for (int64_t X : seq_inclusive(A.first, A.second))
      for (int64_t Y : seq_inclusive(B.first, B.second))
        Expected = {std::min<int64_t>(Expected.first, OnNumbers(X, Y)),
                    std::max<int64_t>(Expected.second, OnNumbers(X, Y))};
    Interval Found =
        (Math.*OnIntervals)({Math.wide(A.first), Math.wide(A.second)},
                            {Math.wide(B.first), Math.wide(B.second)});
    EXPECT_EQ(boundsAt({}, {Found, Math.IR.getTrue()}), Expected);
  };
  for (Bounds A : All)
    for (Bounds B : All) {
      Check(&IntervalBuilder::add, std::plus(), A, B);
      Check(&IntervalBuilder::multiply, std::multiplies(), A, B);
      Check(&IntervalBuilder::min, std::ranges::min, A, B);
      Check(&IntervalBuilder::max, std::ranges::max, A, B);
      if (A.first >= 0 && B.first > 0)
        Check(&IntervalBuilder::divide, std::divides(), A, B);
    }
}

TEST(IndexRanges, FollowTheSignOfAFactorAtTheLaunch) {
  std::string Text = loopAround("%result = mul nsw i32 %i, %p");
  EXPECT_EQ(boundsOf(claimOfIndexRanges, Text, 10, 3), Bounds(0, 27));
  EXPECT_EQ(boundsOf(claimOfIndexRanges, Text, 10, -3), Bounds(-27, 0));
}

TEST(IndexRanges, UseTheGuardAroundAnAccess) {
  std::string Text =
      loopAround("%result = add nsw i32 %i, -1", "%taken = icmp sgt i32 %i, 0");
  EXPECT_EQ(boundsOf(claimOfIndexRanges, Text, 10, 0), Bounds(0, 8));
}

TEST(SCEVRanges, DoNotHoldWhereTheValueWraps) {
  std::string Text = loopAround("%result = add i32 %i, %p");
  EXPECT_EQ(boundsOf(claimOfSCEVRanges<128>, Text, 10, 5), Bounds(5, 15));
  EXPECT_EQ(boundsOf(claimOfSCEVRanges<128>, Text, 10, INT32_MAX - 3),
            std::nullopt);
}

} // namespace
