// The threads of the program's OpenMP library, if it has one.

#ifndef KFE_RUNTIME_PROCESS_LIBOMP_H
#define KFE_RUNTIME_PROCESS_LIBOMP_H

namespace kfe::runtime {

/// After a region, libomp's threads spin for 200 ms on cores that a CPU device
/// needs. Returns whether any had to be put to sleep.
bool putLibompToSleep();

/// Whether this thread is one of a team that is at work.
bool isInParallelRegion();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_LIBOMP_H
