// Tells a driver's threads from the program's.

#ifndef KFE_RUNTIME_PROCESS_THREADS_H
#define KFE_RUNTIME_PROCESS_THREADS_H

#include <cstdint>
#include <set>
#include <string>

namespace kfe::runtime {

/// A driver's threads inherit DriverThreadName, unless it renames them. So a
/// name that first appears while this object lives, on a thread that blocks
/// signals, is taken for a driver's too.
class NewThreadsAreDrivers {
public:
  NewThreadsAreDrivers();
  NewThreadsAreDrivers(const NewThreadsAreDrivers &) = delete;
  ~NewThreadsAreDrivers();

private:
  std::set<std::string> OldNames;
};

/// How many cores the process may run on.
uint64_t usableCores();

/// If a CPU driver has started a thread for each core, binds each to its own.
/// Linux would often wake two on one core, and leave them there. Returns
/// whether it has found them.
bool bindDriverThreads();

/// Whether the main thread and all the program's others have ended.
bool onlyDriverThreadsAreLeft();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_THREADS_H
