// The library's path is an entry of the kernel cache.

#include "runtime/Preload.h"
#include "runtime/device/BinaryCache.h"
#include "runtime/process/DriverThread.h"
#include <dlfcn.h>
#include <future>
#include <sched.h>
#include <unistd.h>

using namespace kfe::runtime;

namespace {
struct Preload {
  BinaryCache Cache;
  std::string Key, Library;
  std::shared_future<void> Loaded = {};
  std::atomic<bool> IsUsed = false;
  pid_t Process = getpid();
};

struct AwaitAtExit {
  ~AwaitAtExit() { awaitPreload(); }
};
} // namespace

/// Never destroyed, and null if the settings are faulty.
static Preload *State;

/// Has all that may choose the driver, since one driver's LLVM can crash in a
/// process that has another's.
static std::string keyFor(const Settings &S) {
  std::string Key = keyOfProgram("driver 1", S.Device) + "\n" +
                    std::to_string(int(S.Offload));
  for (char **Next = environ; Next && *Next; ++Next)
    for (std::string_view Prefix : {"LD_", "OCL_", "OPENCL_"})
      if (std::string_view(*Next).starts_with(Prefix))
        Key.append("\n").append(*Next);
  return Key;
}

void kfe::runtime::preloadDriver() try {
  // settings() must wait, since the program may yet set a variable.
  const Settings AtStart = readSettings(secure_getenv);
  State = new Preload{BinaryCache(AtStart.CacheDirectory), keyFor(AtStart), ""};
  State->Library = State->Cache.load(State->Key).value_or("");
  if (State->Library.empty())
    return;
  auto Load = std::make_shared<std::packaged_task<void()>>([] {
    // The program may count on the numbers of the files that it opens.
    if (unshare(CLONE_FILES) == 0)
      dlopen(State->Library.c_str(), RTLD_LAZY);
  });
  startDriverThread([Load] { (*Load)(); });
  State->Loaded = Load->get_future();
  // Its destructor runs before any exit handler, the library's included.
  static thread_local const AwaitAtExit Guard;
} catch (const std::runtime_error &) { // NOLINT(bugprone-empty-catch)
  // The first launch meets the same error, and reports it.
}

void kfe::runtime::awaitPreload() {
  // A caller that is itself inside dlopen would wait for ever.
  if (State && State->Loaded.valid())
    State->Loaded.wait_for(std::chrono::seconds(1));
}

void kfe::runtime::noteDriverUsed(const DeviceInfo &Device) {
  // A platform starts with a pointer to its driver's table of functions.
  Dl_info Table;
  if (!State || !Device.Faults.LoadsQuietly ||
      !dladdr(*reinterpret_cast<void **>(Device.Platform), &Table))
    return;
  State->IsUsed = true;
  if (State->Library != Table.dli_fname)
    State->Cache.store(State->Key, Table.dli_fname);
}

void kfe::runtime::forgetUnusedDriver() {
  if (State && !State->Library.empty() && !State->IsUsed &&
      State->Process == getpid())
    State->Cache.store(State->Key, "");
}
