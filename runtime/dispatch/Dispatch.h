// Runs a loop whose arrays are on the device: which variant, in what geometry,
// with which arguments. Nothing here depends on addresses or on timing.

#ifndef KFE_RUNTIME_DISPATCH_DISPATCH_H
#define KFE_RUNTIME_DISPATCH_DISPATCH_H

#include "kfe/abi.h"
#include "runtime/device/Programs.h"

namespace kfe::runtime {

struct JobArray {
  /// Null while the variant is being chosen.
  cl_mem Buffer = nullptr;
  /// Bytes from the buffer's start to the array's base.
  int64_t Offset = 0;
  /// What the job may touch, in bytes from the array's base.
  int64_t ExtentBegin = 0;
  uint64_t ExtentBytes = 0;
  /// Whether all of the extent is known to be the user's object.
  bool Inside = true;
};

using LevelCounts = std::array<uint64_t, KFE_MAX_LEVELS>;

/// A launch, or a piece of one that covers part of level 0.
struct Job {
  const kfe_loop &Loop;
  const struct kfe_launch &Launch;
  LoopRecord &Record;
  uint64_t First;
  LevelCounts Counts;
  std::vector<JobArray> Arrays;
  /// No written array overlaps another.
  bool Disjoint;
  bool FlushesSubnormals = false;
  /// Some reads are not within the extents.
  bool ReadsAnywhere = false;
  /// See KFE_VARIANT_POINTWISE.
  bool MeetsPointwise = false;
  /// What countsOf() has found. Counting may take a survey of a row.
  mutable std::map<const kfe_kernel *, LevelCounts> KnownCounts = {};
};

struct Choice {
  const kfe_variant &Variant;
  const BuiltProgram &Program;
};

/// Builds the best variant that suits the job and the device. Throws Refusal if
/// none does, and NotBuilt unless \p Need lets it wait.
Choice chooseVariant(const Job &J, const DeviceInfo &Info, Shape Wanted,
                     Programs &Built, Urgency Need);

bool prefersGPUShape(const DeviceInfo &Info, Shape Wanted);

/// With the levels that \p Kernel adds. Those that it lacks have 1.
LevelCounts countsOf(const Job &J, const kfe_kernel &Kernel);

/// \p MaxGroupSize is the driver's limit for this kernel.
Geometry chooseGeometry(const Job &J, const kfe_variant &Variant,
                        const kfe_kernel &Kernel, uint64_t MaxGroupSize,
                        const DeviceInfo &Info);

/// The most iterations of level 0 that one kernel launch may run. A display
/// driver kills a kernel after a few seconds.
uint64_t sliceLength(const Job &J, const kfe_kernel &Kernel,
                     const DeviceInfo &Info);

/// The bytes from one work-item's copy of \p Array to the next's.
inline uint64_t copyStride(const JobArray &Array) {
  return alignUp(Array.ExtentBytes, KFE_COPY_ALIGNMENT);
}

/// The scratch memory that \p P asks for, for each work-item.
inline uint64_t scratchBytes(const Job &J, const kfe_parameter &P) {
  if (P.kind == KFE_PARAM_ARRAYS)
    return P.size * J.Launch.scalars[P.index];
  return P.kind == KFE_PARAM_SCRATCH ? P.size : 0;
}

/// The size of the buffer \p P, for a kernel that has \p Counts. Indices do not
/// start anew in each piece of a launch.
inline uint64_t carriedBytes(const Job &J, const LevelCounts &Counts,
                             const kfe_parameter &P) {
  uint64_t Bytes = multiplySaturating(P.size, J.Launch.counts[0]);
  for (uint64_t Level = 1; Level < P.index; ++Level)
    Bytes = multiplySaturating(Bytes, Counts[Level]);
  return Bytes;
}

/// The most that one kernel's temporary buffers should take.
uint64_t temporaryRoom(const DeviceInfo &Info);

/// Queues the kernels. If the loop has reduction state, waits for them and
/// folds their results into it; a failure leaves the state as it was.
void dispatch(const Job &J, const Choice &Chosen, Device &Target);

inline bool isScalar(const kfe_parameter &P) {
  return P.kind == KFE_PARAM_SCALAR || P.kind == KFE_PARAM_REAL;
}
inline std::span<const kfe_parameter> parametersOf(const kfe_kernel &Kernel) {
  return {Kernel.parameters, Kernel.parameter_count};
}
inline std::span<const kfe_kernel> kernelsOf(const kfe_variant &Variant) {
  return {Variant.kernels, Variant.kernel_count};
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DISPATCH_DISPATCH_H
