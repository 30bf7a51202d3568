// A child that is cloned without an exit signal is hidden from wait() and from
// SIGCHLD, but only until it calls exec. So such a child stands in between: it
// shares the program's memory, starts the command, and waits for it.

#include "runtime/process/HiddenChild.h"
#include "runtime/support/HostMemory.h"
#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace kfe::runtime;

// NOLINTNEXTLINE(bugprone-reserved-identifier): sanitizers take clone for fork.
extern "C" int __clone(int (*Main)(void *), void *Stack, int Flags,
                       void *Argument);

namespace {

struct MemoryFile {
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile() { close(Descriptor); }

  int Descriptor = memfd_create("kfe", MFD_CLOEXEC);
};

struct ChildCommand {
  std::vector<char *> Arguments;
  MemoryFile Input, Output;
  std::optional<int> WaitStatus;
};

} // namespace

/// The child in between. Its signals and descriptors are its own.
static int runCommand(void *Argument) {
  ChildCommand &Job = *static_cast<ChildCommand *>(Argument);
  std::signal(SIGCHLD, SIG_DFL);
  // The files may have any numbers, if the program has closed its own.
  int Input = fcntl(Job.Input.Descriptor, F_DUPFD, 3);
  int Output = fcntl(Job.Output.Descriptor, F_DUPFD, 3);
  dup2(Input, STDIN_FILENO);
  dup2(Output, STDOUT_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  closefrom(3);
  pid_t Child;
  if (int Status; posix_spawn(&Child, Job.Arguments[0], nullptr, nullptr,
                              Job.Arguments.data(), environ) == 0 &&
                  waitpid(Child, &Status, 0) == Child)
    Job.WaitStatus = Status;
  return 0;
}

std::optional<ChildResult>
kfe::runtime::runHidden(std::vector<std::string> Command,
                        std::string_view Input) {
  ChildCommand Job;
  for (std::string &Argument : Command)
    Job.Arguments.push_back(Argument.data());
  Job.Arguments.push_back(nullptr);
  if (pwrite(Job.Input.Descriptor, Input.data(), Input.size(), 0) !=
      std::ssize(Input))
    return std::nullopt;

  constexpr uint64_t StackBytes = 256 << 10;
  Pages Stack(StackBytes);
  pid_t Between = __clone(runCommand, Stack.data() + StackBytes,
                          CLONE_VM | CLONE_VFORK, &Job);
  if (Between < 0 || waitpid(Between, nullptr, __WCLONE) < 0 || !Job.WaitStatus)
    return std::nullopt;

  std::string Output(lseek(Job.Output.Descriptor, 0, SEEK_END), '\0');
  if (pread(Job.Output.Descriptor, Output.data(), Output.size(), 0) !=
      std::ssize(Output))
    return std::nullopt;
  return ChildResult{*Job.WaitStatus, std::move(Output)};
}
