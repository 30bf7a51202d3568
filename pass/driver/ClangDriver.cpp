// kfe-cc and kfe-c++: Clang with the plugin and libkfe added. They run once per
// source file, so they do without LLVM and the time it takes to load.

#include "pass/driver/Command.h"
#include "pass/driver/Toolchain.h"
#include <algorithm>
#include <cstdio>
#include <string_view>

using namespace kfe;

static constexpr const char *Name = KFE_IS_CXX ? "kfe-c++" : "kfe-cc";

static constexpr const char *Help = R"(Usage: %s [options] FILE...

Compiles and links like %s, and runs the loops that are marked
`#pragma kfe parallel` on an OpenCL device.

Options:
  --offload-openmp            Also offload OpenMP's worksharing loops
                              (implies -fopenmp)
  -Rpass=kfe                  Tell what was extracted and inferred for each loop
  -mllvm -kfe-save-temps=DIR  Write each stage's IR and the OpenCL C to DIR
  --help, --version

Every other option is Clang's; see `%s --help`.

The program that comes out reads KFE_DEVICE, KFE_OFFLOAD, KFE_MEMORY,
KFE_SCHEDULE, KFE_CHECK, KFE_CACHE_DIR, KFE_PROFILE and KFE_TRACE.
)";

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
  if (has(Command, "--help") || has(Command, "-help")) {
    std::printf(Help, Name, KFE_IS_CXX ? "clang++" : "clang", clangPath());
    return 0;
  }
  // Clang's own version follows, for the build systems that look for it.
  if (has(Command, "--version")) {
    std::printf("%s (KFE) %s\n", Name, version());
    std::fflush(stdout);
  }

  bool OffloadOpenMP = std::erase(Command, "--offload-openmp") > 0;
  if (takesRuntime(Command) && !precompiles(Command))
    insertQuietly(Command, std::ranges::find(Command, "--"),
                  runtimeArguments());
  insertQuietly(Command, Command.begin(), pluginArguments(OffloadOpenMP));
  Command.insert(Command.begin(),
                 std::string(clangPath()) + (KFE_IS_CXX ? "++" : ""));
  return execute(Name, Command, "Clang 22");
}
