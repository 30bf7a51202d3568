// What a launch should cost on either side, judged from its description alone.
// All times are in nanoseconds.

#ifndef KFE_RUNTIME_POLICY_FORECAST_H
#define KFE_RUNTIME_POLICY_FORECAST_H

#include "kfe/abi.h"

namespace kfe::runtime {

namespace price {
constexpr double Microsecond = 1e3, Millisecond = 1e6;
constexpr double OpeningDevice = 50 * Millisecond;
constexpr double LoadingKernel = 5 * Millisecond;
/// To queue a launch and wait for it.
constexpr double Launch = 40 * Microsecond;
/// To tell libkfe of one host access.
constexpr double Touch = 80;
constexpr double CopiedByte = 0.1;
constexpr double ProvenIteration = 100;
} // namespace price

/// What a launch may run on.
struct Machine {
  double HostThreads = 1;
  /// The compute units that this launch has to itself.
  double Units = 1;
  bool IsGPU = false, HasOwnMemory = false;
  /// Whether its CPU has vectors of 512 bits.
  bool HasWideVectors = false;
};

struct Forecast {
  /// The compiler's estimate of the operations, by which times are scaled.
  double Work = 1;
  double Host = 0;
  /// Without price::Launch, and with its data in place.
  double Kernel = 0;
  /// One run of its inspector.
  double Inspection = 0;
  /// Copying all its data to the device, and its results back.
  double Copies = 0;
  double Build = 0;
};

/// What a look at an earlier launch of the loop has shown.
struct Findings {
  /// The work of a sample, over the estimate.
  double RealShare = 1;
  /// Whether it needs its inspector, and whether only for copying.
  bool Inspects = true, InspectsForCopies = false;
};

Forecast forecast(const kfe_loop &Loop, const struct kfe_launch &Launch,
                  const Findings &Found, const Machine &On);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_FORECAST_H
