// Counts what each loop did, for KFE_PROFILE and KFE_TRACE.

#ifndef KFE_RUNTIME_REPORT_PROFILE_H
#define KFE_RUNTIME_REPORT_PROFILE_H

#include "kfe/abi.h"
#include "runtime/policy/Backoff.h"
#include <array>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace kfe::runtime {

enum Activity { Build, Upload, Kernel, Download, Inspect, ActivityCount };

struct Tally {
  std::atomic<uint64_t> Count, Bytes, Nanoseconds;
};

/// One loop of the source. It outlives the library that holds the loop.
struct LoopRecord {
  std::string File, Name;
  uint64_t Line = 0;
  std::atomic<uint64_t> DeviceRuns, HostRuns, HostNanoseconds;
  /// Those that take far longer than starting a team of threads.
  std::atomic<uint64_t> LargeLaunches;
  std::array<Tally, ActivityCount> Tallies;
  std::atomic<bool> Warned;
  std::string HostReason;
  /// For failed checks. The runtime's lock guards it.
  Backoff Pause;
};

/// A stretch of the steady clock, in nanoseconds.
struct Interval {
  uint64_t Start = 0, Duration = 0;
};

uint64_t now();

struct TraceEvent {
  LoopRecord *Loop;
  Activity What;
  uint64_t Bytes;
  Interval Time;
};

/// A line of the source at which results come back, and a kfe_fetch_cause.
struct FetchSite {
  std::string File;
  uint64_t Line, Cause;
  auto operator<=>(const FetchSite &) const = default;
};

struct ProfileData {
  std::string Device;
  std::list<LoopRecord> Loops;
  std::atomic<uint64_t> ProgramsBuilt;
  std::vector<TraceEvent> Events;
  std::map<FetchSite, uint64_t> FetchedBytes;
};

/// Any thread may use it. Its lock is never held across a call to OpenCL.
class Profile {
public:
  LoopRecord &recordOf(kfe_loop &Loop);
  void setDevice(const std::string &Name);
  void countBuildFromSource() { ++Data.ProgramsBuilt; }
  /// Also starts this thread's clock for the loop. An empty reason is the last.
  void countHostRun(LoopRecord &Loop, std::string_view Reason);
  void setHostReason(LoopRecord &Loop, std::string_view Reason);
  void countFetch(const FetchSite &Site, uint64_t Bytes);
  void add(const TraceEvent &Event);

  /// Writes the reports that the settings ask for.
  void write();

  void beforeFork() { Lock.lock(); }
  void afterFork(bool InChild);

private:
  std::mutex Lock;
  ProfileData Data;
  bool IsChild = false;
};

Profile &profile();

/// Those of a fused loop's members, or else the loop's own.
std::vector<LoopRecord *> recordsOf(kfe_loop &Loop);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_REPORT_PROFILE_H
