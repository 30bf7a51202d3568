// What serves the accesses of iterations that libkfe runs on the host.

#ifndef KFE_RUNTIME_CHECK_CHECKER_H
#define KFE_RUNTIME_CHECK_CHECKER_H

#include "kfe/abi.h"
#include "kfe/check.h"
#include "runtime/support/Ranges.h"

/// Its members are the functions of kfe/check.h.
struct kfe_checker {
  virtual ~kfe_checker() = default;
  virtual void *access(uint64_t Site, uint64_t Address, const void *Value) = 0;
  virtual void beginRun(uint64_t /*Site*/, kfe::runtime::Range) {}
  virtual void beginTrip(uint64_t /*Depth*/, uint64_t /*Trip*/) {}
};

namespace kfe::runtime {

/// The bases to give kfe_check::iterate.
std::vector<uint64_t> basesOnHost(const kfe_loop &Loop,
                                  const struct kfe_launch &Launch);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_CHECKER_H
