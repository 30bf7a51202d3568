// kfe-build PLATFORM DEVICE yield|hurry CACHE FOLDER
//
// Compiles programs for libkfe: while the program goes on, or where a driver's
// compiler would disturb the process that it runs in. Standard input is a
// socket with the requests. FOLDER is empty, and is removed at the end.

#include "runtime/device/BinaryCache.h"
#include "runtime/device/BuildMessages.h"
#include <cstdio>
#include <poll.h>
#include <set>
#include <sstream>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

using namespace kfe::runtime;
namespace fs = std::filesystem;

/// How long a build may go on for the next run, once its program has ended.
constexpr std::chrono::seconds GracePeriod(20);
/// This leaves a busy program nine tenths of a core.
constexpr int YieldingNiceness = 10;

namespace {

class Server {
public:
  explicit Server(char **Arguments)
      : Platform(Arguments[1]), Name(Arguments[2]),
        Yields(Arguments[3] == std::string_view("yield")), Cache(Arguments[4]),
        Folder(Arguments[5]) {}

  [[noreturn]] void run();

private:
  [[noreturn]] void finish() const;
  void open();
  void reuseGenericKernels(cl_program Program, const std::string &Shapes);
  BuildReply build(const BuildRequest &Request);

  const std::string Platform, Name;
  const bool Yields;
  const BinaryCache Cache;
  const fs::path Folder;
  cl_device_id Device = nullptr;
  Owned<cl_context> Context;
  std::set<fs::path> ProgramFolders;
};

} // namespace

/// Skips the driver's exit handlers, which only take time.
void Server::finish() const {
  std::error_code Ignored;
  fs::remove_all(Folder, Ignored);
  _exit(EXIT_SUCCESS);
}

void Server::open() {
  setenv("POCL_CACHE_DIR", Folder.c_str(), /*replace=*/1);
  for (const DeviceInfo &Each : findDevices())
    if (!Context && Each.PlatformName == Platform && Each.Name == Name) {
      Context = createContext(Each);
      Device = Each.Id;
    }
}

/// For a binary, pocl compiles each kernel for any launch, and again for each
/// shape unless that shape's folder has it. Groups of one work-item gain
/// nothing from the second, so their folder becomes a link to the first's.
void Server::reuseGenericKernels(cl_program Program,
                                 const std::string &Shapes) {
  const auto Kernels = KFE_CL_INFO(std::string, clGetProgramInfo, Program,
                                   CL_PROGRAM_KERNEL_NAMES);
  std::vector<fs::path> New;
  for (const fs::path &File : fs::recursive_directory_iterator(Folder))
    if (File.filename() == "program.bc" &&
        ProgramFolders.insert(File.parent_path()).second)
      New.push_back(File.parent_path());
  if (New.size() != 1 || Shapes != "1-1-1-goffs0-smallgrid")
    return;
  std::istringstream Names(Kernels);
  for (std::string Kernel; std::getline(Names, Kernel, ';');) {
    std::error_code Ignored;
    fs::create_directories(New[0] / Kernel / "0-0-0", Ignored);
    fs::create_directory_symlink("0-0-0", New[0] / Kernel / Shapes, Ignored);
  }
}

BuildReply Server::build(const BuildRequest &Request) try {
  // A short program may be run again before its last run's builds have ended.
  std::optional<BinaryCache::Claim> Exclusive;
  if (Yields)
    Exclusive.emplace(Cache, Request.Key);
  if (std::optional<std::string> Binary =
          Yields ? Cache.load(Request.Key) : std::nullopt)
    return {BuildReply::Cached, *Binary};
  if (!Context)
    open();
  if (!Context)
    return {};
  Compiled Result =
      compile(Context.get(), Device, Request.Units, Request.Options);
  if (Result.Complaint)
    return {BuildReply::Rejected, *Result.Complaint};
  setenv("POCL_BINARY_SPECIALIZE_WG", Request.Shapes.c_str(), /*replace=*/1);
  reuseGenericKernels(Result.Handle.get(), Request.Shapes);
  const std::string Binary = binaryOf(Result.Handle.get());
  if (Binary.empty())
    return {};
  Cache.store(Request.Key, Binary);
  return {BuildReply::Built, Binary};
} catch (const std::exception &) {
  return {};
}

void Server::run() {
  if (Yields)
    setpriority(PRIO_PROCESS, 0, YieldingNiceness);
  std::thread([this] {
    pollfd Hangup = {STDIN_FILENO, POLLRDHUP, 0};
    poll(&Hangup, 1, -1);
    std::this_thread::sleep_for(GracePeriod);
    finish();
  }).detach();
  while (std::optional<BuildRequest> Request = receiveRequest(STDIN_FILENO))
    sendReply(STDIN_FILENO, build(*Request));
  finish();
}

int main(int Count, char **Arguments) try {
  // It is going to remove the folder.
  if (Count != 6 || !fs::is_directory(Arguments[5]) ||
      !fs::is_empty(Arguments[5]))
    throw std::invalid_argument("only libkfe runs this program");
  Server(Arguments).run();
} catch (const std::exception &Error) {
  std::fprintf(stderr, "kfe-build: error: %s\n", Error.what());
  return EXIT_FAILURE;
}
