#include "pass/embed/Shorthand.h"
#include "kfe/packing.h"
#include "runtime/support/Shorthand.h"
#include <gtest/gtest.h>
#include <random>

using namespace kfe;
using runtime::fromShorthand;

namespace {

TEST(Shorthand, LosesOnlyIndentation) {
  EXPECT_EQ(fromShorthand(toShorthand("{\n  int t = 1;\n    f(t,  t);\n}")),
            "{\nint t = 1;\nf(t,  t);\n}");
}

TEST(Shorthand, MakesRenamedCopiesAlike) {
  const std::string Text = toShorthand("int t2 = 1; int t3 = t2 + t2;\n"
                                       "int t4 = 1; int t5 = t4 + t4;\n");
  EXPECT_EQ(Text.substr(0, Text.size() / 2), Text.substr(Text.size() / 2));
}

TEST(Shorthand, RestoresAnyNames) {
  for (unsigned Seed = 0; Seed < 20; ++Seed) {
    std::mt19937 Random(Seed);
    auto OneOf = [&](std::initializer_list<const char *> Choices) {
      return std::string(Choices.begin()[Random() % Choices.size()]);
    };
    auto Name = [&] {
      return OneOf({"t", "t", "a_", "x1y", "_", "0x"}) +
             OneOf({"", "", "", "0", "18446744073709551"}) +
             (Random() % 8 ? std::to_string(Random() % (Seed * 40 + 4)) : "");
    };
    std::string Source;
    for (int Line = 0; Line < 1000; ++Line)
      Source += OneOf({"int ", "char *", ""}) + Name() +
                OneOf({" = ", ", ", "[", "."}) + Name() + ";\n";
    ASSERT_EQ(fromShorthand(toShorthand(Source)), Source) << "seed " << Seed;
  }
}

TEST(Shorthand, NoticesAnUnknownName) {
  EXPECT_FALSE(fromShorthand(toShorthand("int a;") + char(KFE_KNOWN_NAME + 1)));
}

} // namespace
