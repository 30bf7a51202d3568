#include "pass/analyse/dependence/Dependence.h"
#include "ParsedFunction.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace kfe;
using namespace kfe::test;

namespace {

/// A loop that writes `a` at the byte `%x`, and reads it at the byte `%y`.
/// \p Offsets defines those two.
class Accesses : public ParsedFunction {
public:
  explicit Accesses(const std::string &Offsets, unsigned WrittenBytes = 4,
                    unsigned ReadBytes = 4)
      : ParsedFunction(formatv(R"(
          define void @f(ptr %a, ptr %table, i64 %n, i64 %p) {{
          entry:
            br label %loop
          loop:
            %i = phi i64 [ 0, %entry ], [ %next, %loop ]
            {0}
            %to = getelementptr i8, ptr %a, i64 %x
            %from = getelementptr i8, ptr %a, i64 %y
            store i{1} 0, ptr %to
            %read = load i{2}, ptr %from
            %next = add nsw i64 %i, 1
            %more = icmp slt i64 %next, %n
            br i1 %more, label %loop, label %exit
          exit:
            ret void
          })",
                               Offsets, 8 * WrittenBytes, 8 * ReadBytes)) {}

  Instruction &read() { return instruction("read"); }
  Instruction &write() { return *read().getPrevNode(); }
  Dependence test() {
    return testDependence({write(), loop(), evolution()},
                          {read(), loop(), evolution()}, evolution());
  }
};

template <typename Factor, typename Term>
std::string inStep(Factor Stride, Term Shift) {
  return formatv("%x = mul nsw i64 %i, {0}\n%y = add nsw i64 %x, {1}", Stride,
                 Shift);
}

/// Whether the read, \p Distance iterations after the write, touches its bytes.
bool meet(int64_t Stride, int64_t Shift, int64_t Distance, int64_t WrittenBytes,
          int64_t ReadBytes) {
  int64_t Begin = Shift + (Stride * Distance);
  return Distance != 0 && Begin < WrittenBytes && Begin + ReadBytes > 0;
}

void checkConstants(int64_t Stride, int64_t Shift, unsigned Written,
                    unsigned Read) {
  SCOPED_TRACE(
      formatv("{0}, {1} and {2} bytes", inStep(Stride, Shift), Written, Read)
          .str());
  auto Meet = [&](int64_t Distance) {
    return meet(Stride, Shift, Distance, Written, Read);
  };
  Dependence Found = Accesses(inStep(Stride, Shift), Written, Read).test();
  if (none_of(seq_inclusive(-40, 40), Meet)) {
    EXPECT_EQ(Found.Kind, Dependence::Independent);
    return;
  }
  ASSERT_EQ(Found.Kind, Dependence::Carried);
  EXPECT_TRUE(Meet(Found.Distance));
  int64_t Nearer = std::abs(Found.Distance) - 1;
  EXPECT_TRUE(none_of(seq_inclusive(-Nearer, Nearer), Meet));
}

TEST(Dependence, IsExactForConstants) {
  for (int64_t Stride : {-12, -4, -1, 0, 1, 3, 4, 8, 12})
    for (int64_t Shift : seq_inclusive(-17, 17))
      for (auto [Written, Read] : {std::pair(4, 4), {1, 8}, {8, 2}})
        checkConstants(Stride, Shift, Written, Read);
}

TEST(Dependence, FindsTheDistanceBetweenRowsOfUnknownLength) {
  Dependence Found =
      Accesses("%x = mul nsw i64 %i, %p\n%y = sub nsw i64 %x, %p").test();
  EXPECT_EQ(Found.Kind, Dependence::Carried);
  EXPECT_EQ(Found.Distance, 1);
}

TEST(Dependence, IsUnknownForAStrideThatMayBeZero) {
  EXPECT_EQ(Accesses(inStep("%p", 0)).test().Kind, Dependence::Unknown);
}

TEST(Dependence, IsUnknownForDifferentStrides) {
  EXPECT_EQ(
      Accesses("%x = mul nsw i64 %i, 4\n%y = mul nsw i64 %i, 8").test().Kind,
      Dependence::Unknown);
}

TEST(Dependence, IsUnknownForALoadedIndex) {
  Accesses F("%entry.at = getelementptr i64, ptr %table, i64 %i\n"
             "%x = load i64, ptr %entry.at\n%y = add i64 %x, 0");
  EXPECT_EQ(F.test().Kind, Dependence::Unknown);
}

TEST(Dependence, AProofAlsoTestsAWriteAgainstItself) {
  auto IsProved = [](int64_t Stride) {
    Accesses F(inStep(Stride, 0));
    return proveIndependence({&F.write()}, F.loop(), F.evolution());
  };
  EXPECT_TRUE(IsProved(4));
  EXPECT_FALSE(IsProved(2));
}

} // namespace
