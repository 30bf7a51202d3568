#include "benchmarks/runner/System.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <stdexcept>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kfe::bench {

static std::runtime_error systemError(const std::string &What, int Code) {
  return std::runtime_error(What + ": " + std::strerror(Code));
}

std::string readFile(const Path &File) {
  std::ifstream In(File, std::ios::binary);
  if (!In)
    throw systemError("cannot read " + File.string(), errno);
  std::ostringstream Text;
  Text << In.rdbuf();
  return Text.str();
}

void writeFile(const Path &File, const std::string &Text) {
  std::ofstream Out(File, std::ios::binary);
  if (!(Out << Text << std::flush))
    throw systemError("cannot write " + File.string(), errno);
}

void checkWritable(const Path &File) {
  if (!std::ofstream(File, std::ios::app))
    throw systemError("cannot write " + File.string(), errno);
}

Path installPrefix() {
  return std::filesystem::canonical("/proc/self/exe")
      .parent_path()
      .parent_path();
}

Path bundled(const Path &Name) {
  return installPrefix() / "share/kfe/benchmarks" / Name;
}

static uint64_t waitFor(pid_t Child, const std::string &Name) {
  int Status = 0;
  rusage Usage{};
  if (wait4(Child, &Status, 0, &Usage) < 0)
    throw systemError("cannot wait for " + Name, errno);
  if (WIFSIGNALED(Status))
    throw std::runtime_error(Name + " died: " + strsignal(WTERMSIG(Status)));
  if (WEXITSTATUS(Status) != 0)
    throw std::runtime_error(Name + " failed; its message is above");
  return static_cast<uint64_t>(Usage.ru_maxrss) * 1024;
}

uint64_t isolate(const std::function<void()> &Body) {
  std::fflush(nullptr);
  pid_t Child = fork();
  if (Child < 0)
    throw systemError("cannot fork", errno);
  if (Child > 0)
    return waitFor(Child, "the run");
  try {
    Body();
  } catch (const std::exception &Error) {
    std::fprintf(stderr, "\nkfe-bench: error: %s\n", Error.what());
    std::exit(EXIT_FAILURE);
  }
  std::exit(EXIT_SUCCESS); // Not _exit: libkfe writes its profile at exit.
}

void runCommand(const std::vector<std::string> &Command) {
  std::vector<char *> Words(Command.size() + 1);
  for (size_t I = 0; I < Command.size(); ++I)
    Words[I] = const_cast<char *>(Command[I].c_str());
  pid_t Child = 0;
  if (int Code = posix_spawn(&Child, Words[0], nullptr, nullptr, Words.data(),
                             environ))
    throw systemError("cannot run " + Command[0], Code);
  waitFor(Child, Path(Command[0]).filename());
}

void *loadSymbol(const Path &Library, const std::string &Name) {
  void *Handle = dlopen(Library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!Handle)
    throw std::runtime_error(dlerror());
  if (void *Symbol = dlsym(Handle, Name.c_str()))
    return Symbol;
  throw std::runtime_error("there is no function '" + Name +
                           "'; in C++, declare it extern \"C\"");
}

double secondsFor(const std::function<void()> &Body) {
  auto Start = std::chrono::steady_clock::now();
  Body();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

TemporaryFolder::TemporaryFolder() {
  std::string Name = std::filesystem::temp_directory_path() / "kfe-XXXXXX";
  if (!mkdtemp(Name.data()))
    throw systemError("cannot create " + Name, errno);
  Location = Name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code Ignored;
  std::filesystem::remove_all(Location, Ignored);
}

} // namespace kfe::bench
