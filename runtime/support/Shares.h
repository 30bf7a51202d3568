// Spreads host work that a launch waits for over the cores.

#ifndef KFE_RUNTIME_SUPPORT_SHARES_H
#define KFE_RUNTIME_SUPPORT_SHARES_H

#include "runtime/process/Allocator.h"
#include <algorithm>
#include <future>
#include <vector>

namespace kfe::runtime {

/// Cuts [0, Total) into a share for each core, but at most \p MostShares, and
/// returns Work(First, Count) of each in order.
template <typename Function>
auto inShares(uint64_t Total, uint64_t MostShares, Function Work) {
  // More threads would take longer to start than they save.
  static const uint64_t Cores =
      std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  uint64_t Shares = std::clamp<uint64_t>(std::min(MostShares, Total), 1, Cores);
  uint64_t Each = Total / Shares;
  std::vector<std::future<decltype(Work(0, 0))>> Others;
  for (uint64_t Share = 1; Share < Shares; ++Share)
    Others.push_back(std::async([=] {
      RuntimeAllocations Own;
      return Work(Total - (Shares - Share) * Each, Each);
    }));
  std::vector<decltype(Work(0, 0))> Results;
  Results.push_back(Work(0, Total - (Shares - 1) * Each));
  for (auto &Other : Others)
    Results.push_back(Other.get());
  return Results;
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_SHARES_H
