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

bool kfe::takesRuntime(const Arguments &All) {
  bool HasInput = std::ranges::any_of(All, [](const std::string &Argument) {
    return Argument == "-" || !Argument.starts_with('-') ||
           Argument.starts_with("-l") || Argument.starts_with("-Wl,");
  });
  return HasInput && !has(All, "-r") && !has(All, "-static") &&
         !has(All, "-static-pie");
}

kfe::Arguments kfe::runtimeArguments() {
  std::string Directory = libraryDirectory();
  // A program with no annotations should not need libkfe to start.
  return {"-Wl,--push-state,--as-needed",
          "-Xlinker",
          Directory + "/libkfe.so",
          "-Wl,--pop-state",
          "-Xlinker",
          "-rpath=" + Directory};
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
