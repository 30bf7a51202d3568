// The host code that all hand-written rivals share.

#ifndef KFE_BENCHMARKS_RUNNER_OPENCLDEVICE_H
#define KFE_BENCHMARKS_RUNNER_OPENCLDEVICE_H

#include "benchmarks/runner/Results.h"
#include "benchmarks/runner/System.h"
#include "kfe/bench.h"

#include <cstdint>
#include <functional>
#include <memory>

namespace kfe::bench {

/// One rival's kernels and buffers.
class OpenCLDevice : public Device {
public:
  /// Opens the device that KFE_DEVICE selects. \p Kernels is built when the
  /// first kernel is needed.
  static std::unique_ptr<OpenCLDevice> open(const Path &Kernels);

  virtual ~OpenCLDevice() = default;

  /// Runs \p Rival, from host arrays to host arrays. Returns the bytes that it
  /// copied, or would have if the device had memory of its own.
  virtual uint64_t run(const std::function<void(Device &)> &Rival) = 0;

  /// The device's names, without limits.
  virtual Machine identify() const = 0;
  virtual bool isCPU() const = 0;
  virtual long computeUnits() const = 0;
};

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_OPENCLDEVICE_H
