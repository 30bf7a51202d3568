#include "pass/driver/Command.h"
#include "pass/driver/Toolchain.h"
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <unistd.h>

bool kfe::has(const Arguments &All, std::string_view Wanted) {
  return std::ranges::find(All, Wanted) != All.end();
}

static bool hasInput(const kfe::Arguments &All) {
  return std::ranges::any_of(All, [](const std::string &Argument) {
    return Argument == "-" || !Argument.starts_with('-') ||
           Argument.starts_with("-l") || Argument.starts_with("-Wl,");
  });
}

static bool usesLTO(const kfe::Arguments &All) {
  bool IsOn = false;
  for (const std::string &Argument : All)
    IsOn = Argument == "-flto" || Argument.starts_with("-flto=") ||
           (IsOn && Argument != "-fno-lto");
  return IsOn;
}

bool kfe::canDefer(const Arguments &All) {
  static constexpr std::string_view PerFile[] = {
      "--coverage",    "-coverage",         "-fauto-profile",
      "-fcs-profile",  "-ffat-lto-objects", "-fmemory-profile",
      "-fpass-plugin", "-fprofile-",        "-fsanitize",
      "-mllvm"};
  return usesLTO(All) && std::ranges::none_of(PerFile, [&](auto Prefix) {
           return std::ranges::any_of(All, [&](const std::string &Argument) {
             return Argument.starts_with(Prefix);
           });
         });
}

kfe::Arguments kfe::linkerArguments(const Arguments &All) {
  Arguments Added;
  if (!hasInput(All))
    return Added;
  std::string Directory = libraryDirectory();
  // lld takes bitcode even without -flto. No other linker loads a pass plugin.
  if (usesLTO(All) || has(All, "-fuse-ld=lld"))
    Added = {"-fuse-ld=lld", "-Xlinker",
             "--load-pass-plugin=" + Directory + "/KFE.so"};
  // A program with no annotations should not need libkfe to start.
  if (!has(All, "-r") && !has(All, "-static") && !has(All, "-static-pie"))
    Added.insert(Added.end(), {"-Wl,--push-state,--as-needed", "-Xlinker",
                               Directory + "/libkfe.so", "-Wl,--pop-state",
                               "-Xlinker", "-rpath=" + Directory});
  return Added;
}

static constexpr const char *Help = R"(Usage: %s [options] FILE...

%s
  -flto                       Let loops call functions of other files
  -Rpass=kfe                  Tell what was extracted and inferred for each loop
  -Rpass-missed=kfe           Tell why a loop with no directive was left
  -mllvm -kfe-save-temps=DIR  Write each stage's IR and the OpenCL C to DIR
  --help, --version

For every other option, see `%s --help`.

The program that comes out reads KFE_DEVICE, KFE_OFFLOAD, KFE_MEMORY,
KFE_SCHEDULE, KFE_CHECK, KFE_CACHE_DIR, KFE_PROFILE and KFE_TRACE.
)";

bool kfe::describeDriver(const Arguments &All, const char *Name,
                         const char *Summary, const std::string &Compiler) {
  if (has(All, "--help") || has(All, "-help")) {
    std::printf(Help, Name, Summary, Compiler.c_str());
    return true;
  }
  // The compiler's own version follows, for the build systems that look for it.
  if (has(All, "--version")) {
    std::printf("%s (KFE) %s\n", Name, version());
    std::fflush(stdout);
  }
  return false;
}

int kfe::execute(const char *Name, Arguments &Command, const char *Package) {
  std::vector<char *> Pointers(Command.size() + 1);
  std::ranges::transform(Command, Pointers.begin(),
                         [](std::string &Argument) { return Argument.data(); });
  execv(Pointers[0], Pointers.data());
  std::fprintf(stderr, "%s: error: cannot run %s: %s; install %s\n", Name,
               Pointers[0], std::strerror(errno), Package);
  return 127;
}
