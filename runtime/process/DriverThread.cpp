#include "runtime/process/DriverThread.h"
#include "runtime/process/Allocator.h"
#include "runtime/process/Threads.h"
#include "runtime/support/Errors.h"
#include <array>
#include <cfenv>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <future>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

using namespace kfe::runtime;

// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer's, if present.
extern "C" [[gnu::weak]] void __lsan_disable(), __lsan_enable();

/// As much as a driver's compiler would have on a main thread.
constexpr size_t StackBytes = 8 << 20;

namespace {

/// Puts back the signal handlers that a library replaces during its life.
class KeepHandlers {
public:
  KeepHandlers() {
    for (int Signal = 1; Signal < NSIG; ++Signal)
      sigaction(Signal, nullptr, &Saved[Signal]);
  }
  KeepHandlers(const KeepHandlers &) = delete;
  ~KeepHandlers() {
    // One handler takes many signals, and dladdr reads all of LLVM's symbols.
    sighandler_t Last = nullptr;
    for (int Signal = 1; Signal < NSIG; ++Signal) {
      struct sigaction Now;
      if (sigaction(Signal, nullptr, &Now) != 0 ||
          Now.sa_handler == Saved[Signal].sa_handler)
        continue;
      if ((Last && Now.sa_handler == Last) || isInLibrary(Now)) {
        Last = Now.sa_handler;
        sigaction(Signal, &Saved[Signal], nullptr);
      }
    }
  }

private:
  /// Any other change was made meanwhile by one of the program's threads.
  static bool isInLibrary(const struct sigaction &Action) {
    Dl_info Symbol;
    link_map *Object;
    return dladdr1(reinterpret_cast<void *>(Action.sa_handler), &Symbol,
                   reinterpret_cast<void **>(&Object), RTLD_DL_LINKMAP) &&
           Object->l_prev;
  }

  std::array<struct sigaction, NSIG> Saved = {};
};

} // namespace

/// Starts \p Main(Argument) on a thread such as onDriverThread() describes.
static pthread_t startThread(void *(*Main)(void *), void *Argument) {
  // A fault must still reach the program's handler, or its sanitizer's.
  sigset_t Blocked, Own;
  sigfillset(&Blocked);
  for (int Fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP})
    sigdelset(&Blocked, Fault);
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackBytes);
  // The mask is inherited, as sanitizers ignore one in the attributes.
  pthread_sigmask(SIG_SETMASK, &Blocked, &Own);
  pthread_t Thread;
  int Error = pthread_create(&Thread, &Attributes, Main, Argument);
  pthread_sigmask(SIG_SETMASK, &Own, nullptr);
  pthread_attr_destroy(&Attributes);
  if (Error)
    throw DeviceError(std::string("cannot start a thread: ") +
                      std::strerror(Error));
  return Thread;
}

static void *runTask(void *Task) {
  RuntimeAllocations Own;
  pthread_setname_np(pthread_self(), DriverThreadName);
  std::fesetenv(FE_DFL_ENV);
  // What a driver leaks is not the program's to fix.
  if (__lsan_disable)
    __lsan_disable();
  // A sanitizer frees whichever signal stack the thread ends with.
  stack_t SignalStack;
  sigaltstack(nullptr, &SignalStack);
  (*static_cast<std::packaged_task<void()> *>(Task))();
  sigaltstack(&SignalStack, nullptr);
  if (__lsan_enable)
    __lsan_enable();
  return nullptr;
}

void kfe::runtime::onDriverThread(const std::function<void()> &Work) {
  KeepHandlers Keep;
  NewThreadsAreDrivers Watch;
  std::packaged_task<void()> Task(Work);
  pthread_join(startThread(runTask, &Task), nullptr);
  Task.get_future().get();
}

void kfe::runtime::startDriverThread(std::function<void()> Work) {
  using Task = std::packaged_task<void()>;
  auto Main = [](void *Argument) -> void * {
    RuntimeAllocations Own;
    return runTask(std::unique_ptr<Task>(static_cast<Task *>(Argument)).get());
  };
  pthread_detach(startThread(Main, new Task(std::move(Work))));
}

static void *awaitProgramThreads(void *) {
  pthread_setname_np(pthread_self(), DriverThreadName);
  // Linux has no event for the end of a thread that cannot be joined.
  constexpr useconds_t Period = 10000;
  for (RuntimeAllocations Own; !onlyDriverThreadsAreLeft();)
    usleep(Period);
  std::exit(EXIT_SUCCESS);
}

void kfe::runtime::exitWithProgramThreads() {
  // A key's destructor runs at pthread_exit, but not at exit.
  static pthread_key_t Key;
  pthread_key_create(&Key, [](void *) {
    RuntimeAllocations Own;
    pthread_detach(startThread(awaitProgramThreads, nullptr));
  });
  pthread_setspecific(Key, &Key);
}
