// It is an entry of the kernel cache: a header, and then the ledgers' bytes.

#include "runtime/PastRuns.h"
#include "runtime/device/BinaryCache.h"
#include "runtime/process/Threads.h"
#include "runtime/support/Settings.h"
#include <cstring>

using namespace kfe::runtime;
namespace fs = std::filesystem;

/// Under kfe-run, all programs have one executable.
constexpr size_t MaxLedgers = 1024;

namespace {
struct Preamble {
  int64_t ExecutableTime;
  uint64_t HasExactDevice;
  double Savings;
};
struct Row {
  uint64_t Key;
  Ledger Contents;
};
} // namespace

static_assert(std::is_trivially_copyable_v<Row>);

static std::string key() {
  const Settings &S = settings();
  std::string Key = keyOfProgram("past runs 1", S.Device);
  for (uint64_t Number : {uint64_t(sizeof(Row)), uint64_t(S.AlwaysCopy),
                          uint64_t(S.Schedule), S.MemoryLimit, usableCores()})
    Key += "\n" + std::to_string(Number);
  return Key;
}

static int64_t executableTime() {
  std::error_code Ignored;
  return fs::last_write_time("/proc/self/exe", Ignored)
      .time_since_epoch()
      .count();
}

PastRuns PastRuns::load() {
  const std::string Bytes =
      BinaryCache(settings().CacheDirectory).load(key()).value_or("");
  PastRuns Loaded;
  Preamble First = {};
  std::memcpy(&First, Bytes.data(), std::min(Bytes.size(), sizeof First));
  if (First.ExecutableTime != executableTime() ||
      Bytes.size() > MaxLedgers * sizeof(Row))
    return Loaded;
  Loaded.HasExactDevice = First.HasExactDevice;
  Loaded.Savings = First.Savings;
  Row Next;
  for (size_t At = sizeof First; At + sizeof Next <= Bytes.size();
       At += sizeof Next) {
    std::memcpy(&Next, &Bytes[At], sizeof Next);
    Next.Contents.startNextRun();
    Loaded.Ledgers.emplace(Next.Key, Next.Contents);
  }
  return Loaded;
}

void PastRuns::save() const {
  std::string Bytes;
  auto Append = [&](const auto &Data) {
    Bytes.append(reinterpret_cast<const char *>(&Data), sizeof Data);
  };
  Append(Preamble{executableTime(), HasExactDevice, Savings});
  for (const auto &[Key, Contents] : Ledgers)
    Append(Row{Key, Contents});
  BinaryCache(settings().CacheDirectory).store(key(), Bytes);
}
