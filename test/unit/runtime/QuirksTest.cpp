#include "runtime/device/Quirks.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

constexpr const char *Source = R"(#pragma OPENCL FP_CONTRACT OFF

// kernel void k(int  a;  for (b; c; d)
kernel void k(global int *restrict out,
    long n) {
  for (int i = 0; i != min(n, 9L); i++) {
    for (;;) {
      break;
    }
  }
}
)";
const kfe_kernel Kernel = {"k", nullptr, 2, {}, {}, 0, {}};
const kfe_variant Variant = {Source, &Kernel, 1, 0, 0};

bool has(const std::string &Text, const char *Part) {
  return Text.find(Part) != std::string::npos;
}

TEST(Quirks, SoundDriversGetTheProgramUnchanged) {
  Quirks None = Quirks::of("Portable Computing Language", "cpu", "PoCL 3.1");
  EXPECT_EQ(None.source(Variant), Source);
  EXPECT_EQ(None.entryPoint(Kernel), "k");
  EXPECT_FALSE(None.IsRemote);
}

TEST(Quirks, OnlyRusticlsSoftwareDeviceIsWatched) {
  EXPECT_EQ(Quirks::of("rusticl", "AMD Radeon", "").entryPoint(Kernel), "k");

  Quirks Software = Quirks::of("rusticl", "llvmpipe (LLVM 15)", "");
  std::string Text = Software.source(Variant);
  EXPECT_TRUE(
      has(Text, ("kernel void " + Software.entryPoint(Kernel)).c_str()));
  EXPECT_TRUE(has(Text, "KFE_WATCH(k(out, n))"));
  EXPECT_TRUE(has(Text, "KFE_FOR(int i = 0, i != min(n, 9L), i++) {"));
  EXPECT_TRUE(has(Text, "KFE_FOR(, 1, 0) {"));
  EXPECT_TRUE(has(Text, "// kernel void k(int  a;  for (b; c; d)\n"));
}

} // namespace
