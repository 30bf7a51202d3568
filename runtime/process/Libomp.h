// The threads of the program's OpenMP library, if it has one.

#ifndef KFE_RUNTIME_PROCESS_LIBOMP_H
#define KFE_RUNTIME_PROCESS_LIBOMP_H

#include <cstdint>

namespace kfe::runtime {

/// After a region, libomp's threads spin for 200 ms on cores that a CPU device
/// needs.
void putLibompToSleep();

/// Whether this thread is one of a team that is at work.
bool isInParallelRegion();

/// Its functions, for the calling thread's team.
namespace libomp {

/// Without it, the rest answer as for a thread on its own.
bool isLoaded();
int teamSize();
/// The size of the next team.
int maxThreads();
int threadNumber();
int activeLevel();

struct Schedule {
  bool IsStatic;
  uint64_t Chunk; ///< Zero if there is none.
};
Schedule runtimeSchedule();

void barrier();
/// Waits for all threads. Each but the first then calls \p Visit with its own
/// \p Data and the first one's, and all wait again.
void visitFirstThread(void *Data, void (*Visit)(void *Own, void *First));

struct Iterations {
  uint64_t First, Count;
};
Iterations staticShare(uint64_t Count);
void startDispatch(uint64_t Count, uint64_t Chunk);
/// It is empty at the end.
Iterations nextDispatch();

} // namespace libomp
} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_LIBOMP_H
