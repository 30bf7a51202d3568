#include "pass/driver/Toolchain.h"

std::filesystem::path kfe::libraryDirectory() {
  return std::filesystem::read_symlink("/proc/self/exe")
             .parent_path()
             .parent_path() /
         "lib";
}

const char *kfe::clangPath() { return KFE_CLANG; }

std::vector<std::string> kfe::pluginArguments(PluginOptions Options) {
  // The plugin defines __KFE__ too, but under -E Clang gives it no chance.
  std::vector<std::string> Arguments = {
      "-fpass-plugin=" + (libraryDirectory() / "KFE.so").string(), "-D__KFE__"};
  // A bare -mllvm would also reach the assembler, which loads no plugin.
  auto Add = [&](const char *Option) {
    Arguments.insert(Arguments.end(), {"-Xclang", "-mllvm", "-Xclang", Option});
  };
  if (Options.OffloadOpenMP) {
    Arguments.emplace_back("-fopenmp");
    Add("-kfe-openmp");
  }
  const std::filesystem::path Headers =
      libraryDirectory().parent_path() / "include/kfe";
  if (Options.OffloadOpenACC) {
    Arguments.insert(Arguments.end(),
                     {"-D_OPENACC=201811", "-isystem", Headers / "openacc"});
    Add("-kfe-openacc");
  }
  if (Options.OffloadStdpar)
    Arguments.insert(Arguments.end(), {"-isystem", Headers / "stdpar"});
  if (Options.OffloadAuto)
    Add("-kfe-auto");
  if (Options.Defer)
    Add("-kfe-defer");
  return Arguments;
}

const char *kfe::version() { return KFE_VERSION; }
