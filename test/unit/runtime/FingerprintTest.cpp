#include "runtime/plan/Fingerprint.h"
#include <gtest/gtest.h>
#include <random>
#include <sys/mman.h>
#include <utility>

using namespace kfe::runtime;

TEST(Fingerprint, SeesAnyByteChange) {
  std::mt19937_64 Random(1);
  for (uint64_t Size : {1, 511, 1 << 17, (1 << 17) + 1, (5 << 20) + 777}) {
    std::vector<char> Bytes(Size);
    const RangeSet All = Range::at(Bytes.data(), Size);
    for (const RangeSet &Mapped : {All, RangeSet()}) {
      const Fingerprint Before = fingerprint(All, Mapped);
      for (uint64_t Try = 0; Try < 24; ++Try) {
        uint64_t Place = Try < 2 ? Try * (Size - 1) : Random() % Size;
        Bytes[Place] = 1;
        EXPECT_NE(fingerprint(All, Mapped), Before) << Place << " of " << Size;
        Bytes[Place] = 0;
      }
      EXPECT_EQ(fingerprint(All, Mapped), Before);
    }
  }
}

TEST(Fingerprint, SeesBlocksChangePlaces) {
  std::vector<char> Bytes(1 << 20);
  const RangeSet All = Range::at(Bytes.data(), Bytes.size());
  Bytes[0] = 1;
  const Fingerprint Before = fingerprint(All, All);
  std::swap(Bytes[0], Bytes[Bytes.size() / 4]);
  EXPECT_NE(fingerprint(All, All), Before);
}

TEST(Fingerprint, SurvivesUnreadableMemory) {
  constexpr uint64_t Size = 1 << 16;
  void *Memory = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(Memory, MAP_FAILED);
  *static_cast<char *>(Memory) = 1;
  const RangeSet All = Range::at(Memory, Size);
  const Fingerprint Before = fingerprint(All, {});
  mprotect(Memory, Size, PROT_NONE);
  EXPECT_NE(fingerprint(All, {}), Before);
  munmap(Memory, Size);
}
