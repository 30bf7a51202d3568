#include "runtime/report/Profile.h"
#include "runtime/report/Formats.h"
#include "runtime/report/HostClock.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include "runtime/support/Packs.h"
#include "runtime/support/Settings.h"
#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <span>
#include <unistd.h>

using namespace kfe::runtime;

/// Keeps a long run's trace to a size that a viewer can open.
constexpr size_t MaxTraceEvents = 1'000'000;

uint64_t kfe::runtime::now() {
  return std::chrono::steady_clock::now().time_since_epoch() /
         std::chrono::nanoseconds(1);
}

Profile &kfe::runtime::profile() {
  static auto *NeverDestroyed = new Profile;
  return *NeverDestroyed;
}

LoopRecord &Profile::recordOf(kfe_loop &Loop) {
  std::atomic_ref<void *> Known(Loop.runtime_state);
  if (void *Record = Known.load(std::memory_order_acquire))
    return *static_cast<LoopRecord *>(Record);
  unpack(Loop);

  // Several files may hold a copy of one loop, through a header.
  std::string File = Loop.file ? Loop.file : "";
  std::string Name = Loop.name ? Loop.name : "";
  std::lock_guard Guard(Lock);
  auto Record = std::ranges::find_if(Data.Loops, [&](const LoopRecord &R) {
    return R.Line == Loop.line && R.File == File && R.Name == Name;
  });
  if (Record == Data.Loops.end()) {
    Record = Data.Loops.emplace(Record);
    Record->File = File;
    Record->Name = Name;
    Record->Line = Loop.line;
  }
  Known.store(&*Record, std::memory_order_release);
  return *Record;
}

std::vector<LoopRecord *> kfe::runtime::recordsOf(kfe_loop &Loop) {
  if (!Loop.member_count)
    return {&profile().recordOf(Loop)};
  std::vector<LoopRecord *> Records;
  for (kfe_loop *Member : std::span(Loop.members, Loop.member_count))
    Records.push_back(&profile().recordOf(*Member));
  return Records;
}

void Profile::setDevice(const std::string &Name) {
  std::lock_guard Guard(Lock);
  Data.Device = Name;
}

void Profile::countHostRun(LoopRecord &Loop, std::string_view Reason) {
  if (!settings().profiles())
    return;
  ++Loop.HostRuns;
  setHostReason(Loop, Reason);
  startHostRun({&Loop});
}

void Profile::setHostReason(LoopRecord &Loop, std::string_view Reason) {
  std::lock_guard Guard(Lock);
  // A reason that was worth a warning is not replaced by a harmless one.
  if (!Loop.Warned && !Reason.empty())
    Loop.HostReason = Reason;
}

void Profile::countFetch(const FetchSite &Site, uint64_t Bytes) {
  std::lock_guard Guard(Lock);
  Data.FetchedBytes[Site] += Bytes;
}

void Profile::add(const TraceEvent &Event) {
  Tally &Total = Event.Loop->Tallies[Event.What];
  ++Total.Count;
  Total.Bytes += Event.Bytes;
  Total.Nanoseconds += Event.Time.Duration;
  if (settings().TracePath.empty())
    return;
  std::lock_guard Guard(Lock);
  if (Data.Events.size() == MaxTraceEvents)
    return;
  Data.Events.push_back(Event);
  if (Data.Events.size() == MaxTraceEvents)
    warn("the trace is full; it ends after " + std::to_string(MaxTraceEvents) +
         " events");
}

void Profile::afterFork(bool InChild) {
  if (InChild) {
    IsChild = true;
    Data.ProgramsBuilt = 0;
    Data.Events.clear();
    Data.FetchedBytes.clear();
    for (LoopRecord &Loop : Data.Loops) {
      Loop.DeviceRuns = Loop.HostRuns = Loop.HostNanoseconds = 0;
      for (Tally &Total : Loop.Tallies)
        Total.Count = Total.Bytes = Total.Nanoseconds = 0;
    }
  }
  Lock.unlock();
}

/// Processes never share a report: without %p, an MPI rank other than the
/// node's first adds its number to the name, and a forked child writes none.
static std::string ownPath(std::string Pattern, bool IsChild) {
  size_t At = Pattern.find("%p");
  if (At != std::string::npos) {
    for (; At != std::string::npos; At = Pattern.find("%p", At))
      Pattern.replace(At, 2, std::to_string(getpid()));
    return Pattern;
  }
  if (IsChild || Pattern.empty())
    return "";
  std::filesystem::path Path = Pattern;
  if (uint64_t Rank = settings().LocalRank.value_or(0))
    Path.replace_extension(std::to_string(Rank) + Path.extension().string());
  return Path;
}

/// A C++ stream would call `write`, which may be the program's own function.
static bool writeFile(const std::string &Path, const std::string &Text) {
  FILE *File = std::fopen(Path.c_str(), "we");
  if (!File)
    return false;
  bool Written = std::fputs(Text.c_str(), File) != EOF;
  return std::fclose(File) == 0 && Written;
}

void Profile::write() {
  std::lock_guard Guard(Lock);
  auto Save = [&](const std::string &Pattern, auto Format) {
    std::string Path = ownPath(Pattern, IsChild);
    if (!Path.empty() && !writeFile(Path, Format(Data) + "\n"))
      warn("cannot write " + quote(Path) + ": " + std::strerror(errno));
  };
  if (settings().ProfileTable)
    std::fputs(profileAsTable(Data).c_str(), stderr);
  Save(settings().ProfilePath, profileAsJSON);
  Save(settings().TracePath, traceAsJSON);
}
