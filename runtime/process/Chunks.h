// Spreads host work that a launch waits for over the cores.

#ifndef KFE_RUNTIME_PROCESS_CHUNKS_H
#define KFE_RUNTIME_PROCESS_CHUNKS_H

#include "runtime/process/Allocator.h"
#include <algorithm>
#include <future>
#include <vector>

namespace kfe::runtime {

/// Cuts [0, Total) into one chunk for each core, but at most \p MaxChunks.
/// Calls Work(First, Count) on all of them in parallel, and returns the results
/// in order.
template <typename Function>
auto mapChunks(uint64_t Total, uint64_t MaxChunks, Function Work) {
  // More threads would take longer to start than they save.
  static const uint64_t Cores =
      std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  uint64_t Chunks = std::clamp<uint64_t>(std::min(MaxChunks, Total), 1, Cores);
  uint64_t Each = Total / Chunks;
  std::vector<std::future<decltype(Work(0, 0))>> Others;
  for (uint64_t Chunk = 1; Chunk < Chunks; ++Chunk)
    Others.push_back(std::async([=] {
      RuntimeAllocations Own;
      return Work(Total - (Chunks - Chunk) * Each, Each);
    }));
  std::vector<decltype(Work(0, 0))> Results;
  Results.push_back(Work(0, Total - (Chunks - 1) * Each));
  for (auto &Other : Others)
    Results.push_back(Other.get());
  return Results;
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_CHUNKS_H
