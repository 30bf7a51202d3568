#include "pass/driver/Toolchain.h"

std::filesystem::path kfe::libraryDirectory() {
  return std::filesystem::read_symlink("/proc/self/exe")
             .parent_path()
             .parent_path() /
         "lib";
}

const char *kfe::clangPath() { return KFE_CLANG; }

std::vector<std::string> kfe::pluginArguments(bool OffloadOpenMP) {
  // The plugin defines __KFE__ too, but under -E Clang gives it no chance.
  std::vector<std::string> Arguments = {
      "-fpass-plugin=" + (libraryDirectory() / "KFE.so").string(), "-D__KFE__"};
  // A bare -mllvm would also reach the assembler, which loads no plugin.
  if (OffloadOpenMP)
    Arguments.insert(Arguments.end(), {"-fopenmp", "-Xclang", "-mllvm",
                                       "-Xclang", "-kfe-openmp"});
  return Arguments;
}

const char *kfe::version() { return KFE_VERSION; }
