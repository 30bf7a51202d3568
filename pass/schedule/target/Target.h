// What the scheduler knows of a kind of device. Every figure on which a plan
// depends is here.

#ifndef KFE_PASS_SCHEDULE_TARGET_TARGET_H
#define KFE_PASS_SCHEDULE_TARGET_TARGET_H

#include "llvm/ADT/StringRef.h"

namespace kfe::schedule {

/// OpenCL C has no longer vector.
constexpr unsigned MaxLanes = 16;
/// A line of a CPU's caches.
constexpr int64_t LineBytes = 64;

/// Costs are for one lane, in units of a simple scalar instruction.
struct Target {
  llvm::StringLiteral Name;

  /// What one access moves: a CPU's vector, or a GPU's memory transaction.
  unsigned VectorBits;
  /// Registers may be wider than the accesses that are worth shuffling.
  unsigned VectorRegisters = 0, RegisterBits = VectorBits;
  /// The cycles until a floating-point sum can be used, and how many can begin
  /// in each.
  unsigned Latency, Pipelines = 1;
  /// The cache that a core has to itself.
  uint64_t CacheBytes = 0;

  /// A load and a store whose lanes are far apart.
  double GatherCost, ScatterCost;
  /// The same, if it is one of a long run that is transposed in registers. 0
  /// if the device does not do that.
  double TransposedCost = 0;
  /// An access that only some lanes make. 0 if that costs nothing extra.
  double MaskedCost = 0;
  double AtomicCost;

  /// A work-item's arrays beyond this size move to global memory.
  uint64_t PrivateBytes;
  uint64_t LocalBytes = 0;
  /// The work-items that run in lockstep, and the most in a work-group.
  unsigned WarpSize = 1, GroupSize = 1;

  /// The 32-bit numbers that one access moves.
  unsigned lanes() const { return std::min(VectorBits / 32, MaxLanes); }
  /// The most elements of this size that are worth transposing together.
  unsigned runLength(unsigned Bytes) const {
    return std::min(VectorBits / 8 / Bytes, lanes());
  }
};

extern const Target CPUTarget, WideCPUTarget, GPUTarget;

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TARGET_TARGET_H
