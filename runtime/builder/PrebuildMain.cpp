// The command kfe-prebuild.

#include "kfe/kfe.h"
#include <cstdio>
#include <string_view>

constexpr const char *Help = R"(usage: kfe-prebuild FILE...

Builds all the kernels of these executables and libraries, so that no run has to.
It does not run them. KFE_DEVICE, KFE_SCHEDULE and KFE_CACHE_DIR apply.
)";

int main(int Count, char **Arguments) {
  const std::string_view First = Count > 1 ? Arguments[1] : "";
  if (First == "--help" || First == "--version") {
    std::fputs(First == "--help" ? Help
                                 : "kfe-prebuild (KFE) " KFE_VERSION "\n",
               stdout);
    return 0;
  }
  if (Count > 1)
    return kfe_prebuild(Arguments + 1, Count - 1);
  std::fputs(Help, stderr);
  return 2;
}
