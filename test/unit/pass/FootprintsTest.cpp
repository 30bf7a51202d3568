#include "pass/analyse/dependence/Footprints.h"
#include "ParsedFunction.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace kfe;
using namespace kfe::test;

namespace {

constexpr int64_t Window = 4, Count = 9;

/// Iteration `i` writes `a[i*stride + j*step + k*leap]` for all `j` and `k`,
/// and reads the element `shift` further on.
struct Shape {
  int64_t Stride, Step, Steps, Leap, Leaps, Shift;
  bool ReadMoves = true;

  /// Compares every two accesses.
  bool isIndependent() const {
    for (int64_t I : seq(Count))
      for (int64_t Other : seq(Count)) {
        if (I == Other || std::abs(I - Other) >= Window)
          continue;
        for (int64_t J : seq(1 - Steps, Steps))
          for (int64_t K : seq(1 - Leaps, Leaps)) {
            const int64_t Written = (I * Stride) + (J * Step) + (K * Leap);
            if (Written == Other * Stride ||
                Written == (ReadMoves ? Other * Stride : 0) + Shift)
              return false;
          }
      }
    return true;
  }
};

class Nest : public ParsedFunction {
public:
  explicit Nest(StringRef Read = "add i32 %x, %shift")
      : ParsedFunction(formatv(R"(
          define void @f(ptr %a, i32 %n, i32 %stride, i32 %step, i32 %steps,
                         i32 %leap, i32 %leaps, i32 %shift) {{
          entry:
            br label %loop
          loop:
            %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
            %row = mul i32 %i, %stride
            br label %middle
          middle:
            %j = phi i32 [ 0, %loop ], [ %j.next, %middle.latch ]
            %stepped = mul i32 %j, %step
            br label %inner
          inner:
            %k = phi i32 [ 0, %middle ], [ %k.next, %inner ]
            %leapt = mul i32 %k, %leap
            %within = add i32 %stepped, %leapt
            %x = add i32 %row, %within
            %y = {0}
            %to = getelementptr float, ptr %a, i32 %x
            %from = getelementptr float, ptr %a, i32 %y
            store float 0.0, ptr %to
            %read = load float, ptr %from
            %k.next = add nsw i32 %k, 1
            %k.more = icmp slt i32 %k.next, %leaps
            br i1 %k.more, label %inner, label %middle.latch
          middle.latch:
            %j.next = add nsw i32 %j, 1
            %j.more = icmp slt i32 %j.next, %steps
            br i1 %j.more, label %middle, label %latch
          latch:
            %i.next = add nsw i32 %i, 1
            %more = icmp slt i32 %i.next, %n
            br i1 %more, label %loop, label %exit
          exit:
            ret void
          })",
                               Read)) {
    Instruction &Load = instruction("read");
    FootprintTest Test(loop(), evolution());
    if (Test.add({Load.getPrevNode(), &Load}))
      Result = Test.emit(evolution().getConstant(APInt(64, Window)));
  }

  bool isTestable() const { return Result; }
  bool passes(const Shape &S) {
    return Evaluator()
        .set(value("n"), Count)
        .set(value("stride"), S.Stride)
        .set(value("step"), S.Step)
        .set(value("steps"), S.Steps)
        .set(value("leap"), S.Leap)
        .set(value("leaps"), S.Leaps)
        .set(value("shift"), S.Shift)(Result)
        ->isOne();
  }

private:
  Value *Result = nullptr;
};

TEST(Footprints, NeverPassDependentIterations) {
  Nest Moving, Fixed("add i32 %within, %shift");
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): repeatable
  auto Pick = [&](std::initializer_list<int64_t> Choices) {
    return Choices.begin()[Random() % Choices.size()];
  };
  unsigned Passed = 0;
  for (unsigned Trial : seq(30000)) {
    const Shape S{Pick({-6, -1, 0, 1, 2, 3, 6, 24}),
                  Pick({-24, -1, 0, 1, 2, 4, 5, 24, 25}),
                  Pick({1, 2, 3, 6}),
                  Pick({-48, -2, 1, 8, 12, 36, 48, 96}),
                  Pick({1, 2, 3}),
                  int64_t(Random() % 241) - 120,
                  Trial % 4 != 0};
    const bool Passes = (S.ReadMoves ? Moving : Fixed).passes(S);
    ASSERT_TRUE(!Passes || S.isIndependent()) << "trial " << Trial;
    Passed += Passes;
  }
  EXPECT_GT(Passed, 3000U);
}

TEST(Footprints, PassEachAxisOfAGrid) {
  Nest Grid;
  EXPECT_TRUE(Grid.passes({1, 10, 10, 100, 10, -10}));
  EXPECT_TRUE(Grid.passes({10, 1, 10, 100, 10, 100}));
  EXPECT_TRUE(Grid.passes({100, 1, 9, 10, 10, 1}));
  EXPECT_FALSE(Grid.passes({10, 1, 11, 100, 10, 0}));
}

TEST(Footprints, FailWhereOffsetsCouldWrapAround) {
  EXPECT_FALSE(Nest().passes({1, 3 << 27, 4, 0, 1, 0}));
}

TEST(Footprints, RefuseARecurrence) {
  EXPECT_FALSE(Nest("sub i32 %x, %stride").isTestable());
}

} // namespace
