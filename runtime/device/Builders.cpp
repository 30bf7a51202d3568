#include "runtime/device/Builders.h"
#include "kfe/abi.h"
#include "runtime/device/BinaryCache.h"
#include "runtime/process/DriverThread.h"
#include "runtime/process/HiddenChild.h"
#include "runtime/process/Threads.h"
#include <climits>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <link.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace kfe::runtime;
namespace fs = std::filesystem;

/// Each process takes a few hundred megabytes.
constexpr uint64_t MaxProcesses = 8;
constexpr std::chrono::seconds MaxIdleTime(3);

struct Builders::Queue {
  struct Job {
    BuildRequest Request;
    std::promise<BuildReply> Reply;
  };

  /// Returns nothing if none comes, and the calling thread must then end.
  std::optional<Job> take();
  void work();

  std::vector<std::string> Command;
  std::string CacheDirectory;
  std::mutex Lock;
  std::condition_variable HasJobs;
  std::deque<Job> Jobs;
  uint64_t Threads = 0, BusyThreads = 0;
};

namespace {

/// One kfe-build, and the folder that its driver works in.
class Builder {
public:
  Builder(std::vector<std::string> Command, const std::string &CacheDirectory) {
    // A driver loads code from there, which a temporary folder may not allow.
    std::error_code Ignored;
    Folder = (BinaryCache(CacheDirectory).prepare()
                  ? fs::path(CacheDirectory)
                  : fs::temp_directory_path(Ignored)) /
             "kfe-build-XXXXXX";
    int Ends[2];
    if (!mkdtemp(Folder.data()) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
      return;
    Command.insert(Command.end(), {CacheDirectory, Folder});
    Process.emplace(std::move(Command), Ends[1]);
    close(Ends[1]);
    Socket = Ends[0];
  }
  Builder(const Builder &) = delete;
  ~Builder() {
    close(Socket);
    Process.reset();
    std::error_code Ignored;
    fs::remove_all(Folder, Ignored);
  }

  BuildReply build(const BuildRequest &Request) {
    sendRequest(Socket, Request);
    if (std::optional<BuildReply> Reply = receiveReply(Socket))
      return *Reply;
    HasEnded = true;
    const int Status = Process ? Process->wait().value_or(0) : 0;
    if (!WIFSIGNALED(Status))
      return {};
    return {BuildReply::Rejected, std::string("its compiler ended with SIG") +
                                      sigabbrev_np(WTERMSIG(Status))};
  }

  bool HasEnded = false;

private:
  std::string Folder;
  int Socket = -1;
  std::optional<HiddenChild> Process;
};

} // namespace

std::optional<Builders::Queue::Job> Builders::Queue::take() {
  std::unique_lock Guard(Lock);
  if (!HasJobs.wait_for(Guard, MaxIdleTime, [&] { return !Jobs.empty(); })) {
    --Threads;
    return std::nullopt;
  }
  Job Next = std::move(Jobs.front());
  Jobs.pop_front();
  ++BusyThreads;
  return Next;
}

void Builders::Queue::work() {
  // With descriptors of its own, this thread does not mind which the program
  // closes or opens, and a forked child gets none of them.
  close_range(0, UINT_MAX, CLOSE_RANGE_UNSHARE);
  std::optional<Builder> Process;
  while (std::optional<Job> Next = take()) {
    if (!Process || Process->HasEnded)
      Process.emplace(Command, CacheDirectory);
    BuildReply Reply = Process->build(Next->Request);
    // Whoever gets the reply must find this thread free for the next request.
    std::lock_guard Guard(Lock);
    --BusyThreads;
    Next->Reply.set_value(std::move(Reply));
  }
}

/// It is installed in a folder beside libkfe.
static std::string builderPath() {
  Dl_info Symbol;
  void *Library;
  char Folder[PATH_MAX] = "";
  if (dladdr1(reinterpret_cast<void *>(builderPath), &Symbol, &Library,
              RTLD_DL_LINKMAP) &&
      static_cast<link_map *>(Library)->l_prev)
    dlinfo(Library, RTLD_DI_ORIGIN, Folder);
  return Folder + ("/kfe-" + std::to_string(KFE_ABI_VERSION)) + "/kfe-build";
}

Builders::Builders(const DeviceInfo &Device, const std::string &CacheDirectory,
                   bool Yield)
    : Shared(std::make_shared<Queue>()) {
  Shared->Command = {builderPath(), Device.PlatformName, Device.Name,
                     Yield ? "yield" : "hurry"};
  Shared->CacheDirectory = CacheDirectory;
}

unsigned Builders::capacity() { return std::min(usableCores(), MaxProcesses); }

std::future<BuildReply> Builders::submit(BuildRequest Request) {
  std::lock_guard Guard(Shared->Lock);
  if (Shared->BusyThreads + Shared->Jobs.size() >= Shared->Threads &&
      Shared->Threads < capacity()) {
    startDriverThread([Own = Shared] { Own->work(); });
    ++Shared->Threads;
  }
  Shared->Jobs.push_back({std::move(Request), {}});
  Shared->HasJobs.notify_one();
  return Shared->Jobs.back().Reply.get_future();
}
