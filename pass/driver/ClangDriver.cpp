// kfe-cc and kfe-c++: Clang with the plugin and libkfe added. They run once per
// source file, so they do without LLVM and the time it takes to load.

#include "pass/driver/Command.h"
#include "pass/driver/Toolchain.h"
#include <algorithm>
#include <string_view>

using namespace kfe;

static constexpr const char *Name = KFE_IS_CXX ? "kfe-c++" : "kfe-cc";

static constexpr const char *Summary =
    R"(Compiles and links like Clang, and runs the loops that are marked
`#pragma kfe parallel` on an OpenCL device.

Options:
  --offload-openmp            Also offload OpenMP's worksharing loops
                              (implies -fopenmp)
  --offload-openacc           Also offload OpenACC (so does -fopenacc)
  --offload-stdpar            Also offload C++'s parallel algorithms
  --offload-auto              Also offload loops that have no directive, where
                              KFE proves them parallel)";

/// Whether the command precompiles a header, which takes no -c.
static bool precompiles(const Arguments &All) {
  std::string_view Previous;
  for (const std::string &Argument : All) {
    std::filesystem::path Suffix = std::filesystem::path(Argument).extension();
    bool IsHeader = has({".h", ".hh", ".hpp", ".hxx", ".H"}, Suffix.native());
    bool IsValue = Argument.starts_with('-') || Previous.starts_with("-i") ||
                   Previous.starts_with("--i") || Previous == "-Xclang" ||
                   Previous == "-D" || Previous == "-o";
    if ((IsHeader && !IsValue) ||
        ((Previous == "-x" || Argument.starts_with("-x")) &&
         Argument.ends_with("-header")))
      return true;
    Previous = Argument;
  }
  return false;
}

static void insertQuietly(Arguments &Into, Arguments::iterator At,
                          Arguments Added) {
  Added.insert(Added.begin(), "--start-no-unused-arguments");
  Added.emplace_back("--end-no-unused-arguments");
  Into.insert(At, Added.begin(), Added.end());
}

int main(int Count, char **Values) {
  Arguments Command(Values + 1, Values + Count);
  const std::string Clang = std::string(clangPath()) + (KFE_IS_CXX ? "++" : "");
  if (describeDriver(Command, Name, Summary, Clang))
    return 0;

  Arguments Plugin = pluginArguments(
      {.OffloadOpenMP = std::erase(Command, "--offload-openmp") > 0,
       .OffloadOpenACC = std::erase(Command, "--offload-openacc") +
                             std::erase(Command, "-fopenacc") >
                         0,
       .OffloadStdpar = std::erase(Command, "--offload-stdpar") > 0,
       .OffloadAuto = std::erase(Command, "--offload-auto") > 0,
       .Defer = canDefer(Command)});
  if (!precompiles(Command))
    insertQuietly(Command, std::ranges::find(Command, "--"),
                  linkerArguments(Command));
  insertQuietly(Command, Command.begin(), Plugin);
  Command.insert(Command.begin(), Clang);
  return execute(Name, Command, "Clang 22");
}
