// kfe-fortran: flang with the plugin and libkfe added.

#include "pass/driver/Command.h"
#include "pass/driver/Toolchain.h"
#include <algorithm>
#include <fstream>
#include <regex>

using namespace kfe;

static constexpr const char *Name = "kfe-fortran";

static constexpr const char *Summary =
    R"(Compiles and links like flang, and can run parallel loops on an OpenCL device.

Options:
  --offload-openmp            Offload `!$omp` loops and `do concurrent`
                              (implies -fopenmp)
  --offload-auto              Offload loops and array expressions that KFE
                              proves parallel)";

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
  if (describeDriver(Command, Name, Summary, Flang))
    return 0;

  // flang keeps source places for messages only if some remark is asked for.
  Arguments Added = {Flang, "-Qunused-arguments", "-Rpass-missed=kfe-none"};
  for (std::string &Argument : pluginArguments({}))
    Added.push_back(std::move(Argument));
  if (canDefer(Command))
    Added.insert(Added.end(), {"-Xflang", "-mllvm", "-Xflang", "-kfe-defer"});
  if (std::erase(Command, "--offload-openmp") > 0) {
    Added.insert(Added.end(),
                 {"-fopenmp", "-Xflang", "-mllvm", "-Xflang", "-kfe-openmp"});
    // This option always prints a warning, so other files are spared it.
    if (std::ranges::any_of(Command, isSourceWithDoConcurrent))
      Added.emplace_back("-fdo-concurrent-to-openmp=host");
  }
  if (std::erase(Command, "--offload-auto") > 0)
    Added.insert(Added.end(), {"-Xflang", "-mllvm", "-Xflang", "-kfe-auto"});
  Arguments Linking = linkerArguments(Command);
  Command.insert(std::ranges::find(Command, "--"), Linking.begin(),
                 Linking.end());
  Command.insert(Command.begin(), Added.begin(), Added.end());
  return execute(Name, Command, "flang 22");
}
