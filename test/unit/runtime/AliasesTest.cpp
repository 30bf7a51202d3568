#include "runtime/memory/Aliases.h"
#include <gtest/gtest.h>
#include <sstream>

using namespace kfe::runtime;

static Aliases aliasesIn(const char *Map) {
  std::istringstream Lines(Map);
  Aliases Found;
  Found.read(Lines);
  return Found;
}

TEST(AliasesTest, MatchesTheCommonPartOfTwoMappings) {
  Aliases Found = aliasesIn("1000-4000 rw-s 00000000 08:01 7 /a file\n"
                            "9000-b000 r--p 00002000 08:01 7 /a file\n");
  EXPECT_EQ(Found.bytes(),
            RangeSet(Range{0x3000, 0x4000}) | Range({0x9000, 0xa000}));
  EXPECT_EQ(Found.of(Range{0x2ff0, 0x3010}), RangeSet(Range{0x9000, 0x9010}));
  EXPECT_EQ(Found.of(Range{0x9008, 0x9010}), RangeSet(Range{0x3008, 0x3010}));
}

TEST(AliasesTest, IgnoresPrivateMappingsAndOtherFiles) {
  EXPECT_TRUE(aliasesIn("1000-2000 r--p 00000000 08:01 7 /lib\n"
                        "2000-3000 rw-p 00000000 08:01 7 /lib\n"
                        "3000-4000 rw-s 00000000 08:01 8 /one\n"
                        "4000-5000 rw-s 00000000 08:02 8 /other\n"
                        "5000-6000 rw-p 00000000 00:00 0\n"
                        "6000-7000 rw-p 00000000 00:00 0 [heap]\n")
                  .bytes()
                  .empty());
}
