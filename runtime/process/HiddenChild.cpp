// A child that is cloned without an exit signal is hidden from wait() and from
// SIGCHLD, but only until it calls exec. So such a child stands in between: it
// shares the program's memory, starts the command, and waits for it.

#include "runtime/process/HiddenChild.h"
#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

using namespace kfe::runtime;

// NOLINTNEXTLINE(bugprone-reserved-identifier): sanitizers take clone for fork.
extern "C" int __clone(int (*Main)(void *), void *Stack, int Flags,
                       void *Argument);

constexpr uint64_t ChildStackBytes = 256 << 10;

/// The child in between. Its signals and descriptors are its own, but its
/// thread-local variables are the calling thread's.
int HiddenChild::runCommand(void *Self) {
  HiddenChild &Job = *static_cast<HiddenChild *>(Self);
  // It must not keep the memory of a program that has ended.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGCHLD, SIG_DFL);
  dup2(fcntl(Job.Socket, F_DUPFD, 3), STDIN_FILENO);
  const int Nothing = open("/dev/null", O_WRONLY);
  dup2(Nothing, STDOUT_FILENO);
  dup2(Nothing, STDERR_FILENO);
  closefrom(3);
  pid_t Child;
  const bool Runs = posix_spawn(&Child, Job.Arguments[0], nullptr, nullptr,
                                Job.Arguments.data(), environ) == 0;
  close(STDIN_FILENO);
  Job.HasTried = 1;
  Job.HasTried.notify_one();
  // The calling thread runs again, so libc's wrapper is out of bounds.
  if (int Status; Runs && syscall(SYS_wait4, Child, &Status, 0, 0) == Child)
    Job.WaitStatus = Status;
  return 0;
}

HiddenChild::HiddenChild(std::vector<std::string> Command, int Socket)
    : Socket(Socket), Stack(ChildStackBytes) {
  for (std::string &Argument : Command)
    Arguments.push_back(Argument.data());
  Arguments.push_back(nullptr);
  Between = __clone(runCommand, Stack.data() + ChildStackBytes, CLONE_VM, this);
  if (Between > 0)
    HasTried.wait(0);
}

std::optional<int> HiddenChild::wait() {
  if (Between > 0)
    waitpid(std::exchange(Between, 0), nullptr, __WCLONE);
  return WaitStatus;
}
