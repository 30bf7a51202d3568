#include "runtime/process/Threads.h"
#include "runtime/process/DriverThread.h"
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sched.h>
#include <unistd.h>
#include <vector>

using namespace kfe::runtime;
namespace fs = std::filesystem;

namespace {

/// What /proc says of a thread. It is empty once the thread has gone.
struct ThreadStatus {
  explicit ThreadStatus(const fs::path &Directory) : Directory(Directory) {
    std::ifstream File(Directory / "status");
    for (std::string Key, Value;
         File >> Key >> std::ws && std::getline(File, Value);)
      if (Key == "Name:")
        Name = Value;
      else if (Key == "State:")
        HasEnded = Value.starts_with('Z');
      else if (Key == "Threads:")
        ProcessThreads = std::stoul(Value);
      else if (Key == "SigBlk:")
        BlocksSignals = std::stoull(Value, nullptr, 16) >> (SIGRTMAX - 1) & 1;
  }

  fs::path Directory;
  std::string Name;
  size_t ProcessThreads = 0;
  bool HasEnded = false, BlocksSignals = false;
};

struct DriverNames {
  std::mutex Lock;
  std::set<std::string> All = {DriverThreadName};
};

} // namespace

static DriverNames &driverNames() {
  static auto *NeverDestroyed = new DriverNames;
  return *NeverDestroyed;
}

static std::vector<ThreadStatus> listThreads() {
  std::vector<ThreadStatus> Threads;
  std::error_code Error;
  for (fs::directory_iterator Task("/proc/self/task", Error), End;
       !Error && Task != End; Task.increment(Error))
    Threads.emplace_back(Task->path());
  return Threads;
}

NewThreadsAreDrivers::NewThreadsAreDrivers() {
  for (const ThreadStatus &Thread : listThreads())
    OldNames.insert(Thread.Name);
}

NewThreadsAreDrivers::~NewThreadsAreDrivers() {
  std::lock_guard Guard(driverNames().Lock);
  for (const ThreadStatus &Thread : listThreads())
    if (Thread.BlocksSignals && !OldNames.contains(Thread.Name))
      driverNames().All.insert(Thread.Name);
}

static std::set<fs::path> listDriverThreads() {
  std::lock_guard Guard(driverNames().Lock);
  std::set<fs::path> Threads;
  for (const ThreadStatus &Thread : listThreads())
    if (Thread.BlocksSignals && driverNames().All.contains(Thread.Name))
      Threads.insert(Thread.Directory);
  return Threads;
}

/// A listing can miss a thread that starts meanwhile, but the count cannot.
bool kfe::runtime::onlyDriverThreadsAreLeft() {
  std::set<fs::path> Drivers = listDriverThreads();
  ThreadStatus Main("/proc/self");
  return Main.HasEnded && Main.ProcessThreads == Drivers.size() + 1 &&
         Drivers == listDriverThreads();
}

/// libomp may bind the main thread to one core later on.
static const cpu_set_t CoresAtStart = []() noexcept {
  cpu_set_t Allowed;
  if (sched_getaffinity(0, sizeof Allowed, &Allowed) != 0)
    std::memset(&Allowed, ~0, sizeof Allowed);
  return Allowed;
}();

uint64_t kfe::runtime::usableCores() {
  static const uint64_t Count = CPU_COUNT(&CoresAtStart);
  return Count;
}

bool kfe::runtime::bindDriverThreads() {
  std::vector<ThreadStatus> Workers = listThreads();
  std::erase_if(Workers, [](const ThreadStatus &Thread) {
    return Thread.Name != DriverThreadName ||
           std::stoi(Thread.Directory.filename()) == gettid();
  });
  if (Workers.size() < usableCores())
    return false;
  int Core = -1;
  for (const ThreadStatus &Worker : Workers) {
    do
      Core = (Core + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(Core, &CoresAtStart));
    cpu_set_t Own;
    CPU_ZERO(&Own);
    CPU_SET(Core, &Own);
    sched_setaffinity(std::stoi(Worker.Directory.filename()), sizeof Own, &Own);
  }
  return true;
}
