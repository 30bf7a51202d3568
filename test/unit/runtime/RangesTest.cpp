#include "runtime/support/HostMemory.h"
#include <bitset>
#include <cstring>
#include <gtest/gtest.h>
#include <random>
#include <sys/mman.h>
#include <unistd.h>

using namespace kfe::runtime;
using Bits = std::bitset<80>;

static RangeSet setOf(Bits Members) {
  std::vector<Range> Bytes;
  for (uint64_t I = Members.size(); I-- > 0;)
    if (Members[I])
      Bytes.push_back({I, I + 1});
  return RangeSet(Bytes);
}

TEST(RangeSet, AgreesWithBitSets) {
  std::mt19937 Random(1);
  auto Draw = [&] {
    Bits Members;
    for (unsigned Runs = Random() % 6; Runs > 0; --Runs)
      Members |= Bits((1U << Random() % 20) - 1) << Random() % 70;
    return Members;
  };
  for (int Round = 0; Round < 3000; ++Round) {
    Bits A = Draw(), B = Draw();
    ASSERT_EQ(setOf(A) |= setOf(B), setOf(A | B));
    ASSERT_EQ(setOf(A) & setOf(B), setOf(A & B));
    ASSERT_EQ(setOf(A) -= setOf(B), setOf(A & ~B));
    ASSERT_EQ(setOf(A).meets(setOf(B)), (A & B).any());
    ASSERT_EQ(setOf(A).contains(setOf(B)), (B & ~A).none());
    ASSERT_EQ(setOf(A).bytes(), A.count());
  }
}

TEST(HostMemory, UnreadablePagesGiveZeros) {
  const size_t Page = getpagesize();
  Pages Memory(4 * Page);
  std::memset(Memory.data(), 'x', 4 * Page);
  ASSERT_EQ(mprotect(Memory.data() + Page, 2 * Page, PROT_NONE), 0);
  std::string Copy(2 * Page + 9, '?');
  const HostRead Reads[] = {
      {&Copy[0], Range::at(Memory.data() + Page - 3, 2 * Page + 5)},
      {&Copy[2 * Page + 5], Range::at(nullptr, 2)},
      {&Copy[2 * Page + 7], Range::at(Memory.data(), 2)}};
  readTolerantly(Reads);
  EXPECT_EQ(Copy, "xxx" + std::string(2 * Page, 0) + "xx" + '\0' + '\0' + "xx");
}

TEST(HostMemory, StoresOnlyChangedBytes) {
  std::string Host(70, 'h'), Before(70, 'b'), After = Before, Expected = Host;
  for (size_t I : {0, 31, 69})
    After[I] = Expected[I] = 'a';
  storeChanges(Range::at(Host.data(), 70), Before.data(), After.data());
  EXPECT_EQ(Host, Expected);
}
