// Serves libkfe and the driver in a program that has an allocator of its own,
// which may be small, counted or unsafe for threads. See kfe/allocator.h.

#ifndef KFE_RUNTIME_PROCESS_ALLOCATOR_H
#define KFE_RUNTIME_PROCESS_ALLOCATOR_H

#include <cstdint>

namespace kfe::runtime {

/// While one lives, what its thread allocates is not the program's.
class RuntimeAllocations {
public:
  enum class Caller : uint8_t { Unknown, Program, Runtime };

  RuntimeAllocations();
  RuntimeAllocations(const RuntimeAllocations &) = delete;
  ~RuntimeAllocations();

private:
  Caller Outer;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_ALLOCATOR_H
