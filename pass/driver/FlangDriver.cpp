// kfe-fortran: flang with the plugin and libkfe added.

#include "pass/driver/Command.h"
#include "pass/driver/Toolchain.h"
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <regex>

using namespace kfe;

static constexpr const char *Name = "kfe-fortran";

static constexpr const char *Help = R"(Usage: kfe-fortran [options] FILE...

Compiles and links like flang, and can run parallel loops on an OpenCL device.

Options:
  --offload-openmp            Offload `!$omp` loops and `do concurrent`
                              (implies -fopenmp)
  -Rpass=kfe                  Tell what was extracted and inferred for each loop
  -mllvm -kfe-save-temps=DIR  Write each stage's IR and the OpenCL C to DIR
  --help, --version

Every other option is flang's; see `%s --help`.

The program that comes out reads KFE_DEVICE, KFE_OFFLOAD, KFE_MEMORY,
KFE_SCHEDULE, KFE_CHECK, KFE_CACHE_DIR, KFE_PROFILE and KFE_TRACE.
)";

static bool isSourceWithDoConcurrent(const std::string &Path) {
  static const std::regex Suffix(R"(\.f(or|pp|\d\d)?)", std::regex::icase),
      Keyword("concurrent", std::regex::icase);
  if (!std::regex_match(std::filesystem::path(Path).extension().native(),
                        Suffix))
    return false;
  std::ifstream Source(Path);
  for (std::string Line; std::getline(Source, Line);)
    if (std::regex_search(Line, Keyword))
      return true;
  return false;
}

int main(int Count, char **Values) {
  Arguments Command(Values + 1, Values + Count);
  std::string Flang =
      std::filesystem::path(clangPath()).replace_filename("flang");
  if (has(Command, "--help") || has(Command, "-help")) {
    std::printf(Help, Flang.c_str());
    return 0;
  }
  // flang's own version follows, for the build systems that look for it.
  if (has(Command, "--version")) {
    std::printf("%s (KFE) %s\n", Name, version());
    std::fflush(stdout);
  }

  // flang keeps source places for messages only if some remark is asked for.
  Arguments Added = {Flang, "-Qunused-arguments", "-Rpass-missed=kfe-none"};
  for (std::string &Argument : pluginArguments(/*OffloadOpenMP=*/false))
    Added.push_back(std::move(Argument));
  if (std::erase(Command, "--offload-openmp") > 0) {
    Added.insert(Added.end(), {"-fopenmp", "-mllvm", "-kfe-openmp"});
    // This option always prints a warning, so other files are spared it.
    if (std::ranges::any_of(Command, isSourceWithDoConcurrent))
      Added.emplace_back("-fdo-concurrent-to-openmp=host");
  }
  if (takesRuntime(Command)) {
    Arguments Runtime = runtimeArguments();
    Command.insert(std::ranges::find(Command, "--"), Runtime.begin(),
                   Runtime.end());
  }
  Command.insert(Command.begin(), Added.begin(), Added.end());
  return execute(Name, Command, "flang 22");
}
