#include "runtime/dispatch/Dispatch.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"

using namespace kfe::runtime;

/// Copies this small cost less than a launch does.
constexpr uint64_t FreeCopyBytes = 16384;
/// An atomic update costs about as much as filling and folding this many bytes.
constexpr uint64_t CopyBytesPerOperation = 4;

/// The largest private copy of an array that the variant may make. One with a
/// limit of its own has an atomic alternative, so its copies must also cost
/// less than the atomics would.
static uint64_t copyLimit(const kfe_variant &Variant, const Job &J,
                          const DeviceInfo &Info) {
  if (Variant.max_copy_bytes == 0)
    return Info.MaxBufferBytes;
  uint64_t Repaid = multiplySaturating(J.Launch.work / Info.ComputeUnits,
                                       CopyBytesPerOperation);
  return std::min({Variant.max_copy_bytes, Info.MaxBufferBytes,
                   std::max(Repaid, FreeCopyBytes)});
}

static bool suitsLevels(const kfe_variant &Variant, const Job &J) {
  const uint64_t Limit =
      Variant.max_reach ? KFE_MAX_NARROW_COUNT - 1 : KFE_NOT_PARALLEL - 1;
  return J.Launch.counts[0] <= Limit &&
         std::ranges::all_of(kernelsOf(Variant), [&](const kfe_kernel &Kernel) {
           return std::ranges::max(countsOf(J, Kernel)) <= Limit;
         });
}

/// Whether a later variant has a faster kernel for these sizes.
static bool isOutdone(const kfe_kernel &Kernel, const Job &J,
                      const DeviceInfo &Info) {
  const LevelCounts Counts = countsOf(J, Kernel);
  uint64_t Iterations = 1, CopyBytes = 0;
  for (uint64_t Count : Counts)
    Iterations = multiplySaturating(Iterations, Count);
  for (const kfe_parameter &P : parametersOf(Kernel))
    if (P.kind == KFE_PARAM_COPIES)
      CopyBytes += J.Arrays[P.index].ExtentBytes;
    else if (P.kind == KFE_PARAM_CARRIED &&
             carriedBytes(J, Counts, P) > temporaryRoom(Info))
      return true;
  return (Kernel.max_iterations_per_unit &&
          Iterations >= Kernel.max_iterations_per_unit * Info.ComputeUnits) ||
         (CopyBytes != 0 && CopyBytes <= Kernel.few_copy_bytes);
}

static bool isWithinReach(const Job &J, int64_t Reach) {
  return !J.ReadsAnywhere &&
         std::ranges::all_of(J.Arrays, [&](const JobArray &Array) {
           return Array.ExtentBegin >= -Reach && Array.ExtentBegin <= Reach &&
                  Array.ExtentBytes <= uint64_t(Reach - Array.ExtentBegin);
         });
}

/// Why \p Variant cannot run this job, or null.
static const char *obstacle(const kfe_variant &Variant, const Job &J,
                            const DeviceInfo &Info) {
  if (const char *Lack = lackFor(Variant.flags, Info))
    return Lack;
  if (((Variant.flags & KFE_VARIANT_DISJOINT) && !J.Disjoint) ||
      ((Variant.flags & KFE_VARIANT_POINTWISE) && !J.MeetsPointwise))
    return "its arrays overlap; pass separate arrays";
  if (!suitsLevels(Variant, J) ||
      std::ranges::any_of(kernelsOf(Variant),
                          [&](const kfe_kernel &Kernel) {
                            return isOutdone(Kernel, J, Info);
                          }) ||
      (Variant.max_reach && !isWithinReach(J, Variant.max_reach)))
    return "its sizes do not suit any kernel";
  for (const kfe_kernel &Kernel : kernelsOf(Variant))
    for (const kfe_parameter &P : parametersOf(Kernel))
      if (P.kind == KFE_PARAM_EXTENT_BYTES &&
          J.Arrays[P.index].ExtentBytes > copyLimit(Variant, J, Info))
        return "its reduction section is too large to copy for each "
               "work-item; make the update atomic";
  for (const kfe_kernel &Kernel : kernelsOf(Variant))
    for (const kfe_parameter &P : parametersOf(Kernel))
      if (P.kind == KFE_PARAM_ARRAYS &&
          scratchBytes(J, P) >
              std::min<uint64_t>(KFE_MAX_PRIVATE_BYTES, Info.MaxBufferBytes))
        return "an iteration needs over 64 MiB of scratch memory; allocate it "
               "for all iterations, before the loop";
  return nullptr;
}

static Usage usageOf(const kfe_variant &Variant, const Job &J,
                     const DeviceInfo &Info) {
  Usage Use{J.FlushesSubnormals};
  Use.IsUnoptimised = Info.IsCPU && Info.Faults.MisplacesBarriers &&
                      (Variant.flags & KFE_VARIANT_TEAMS);
  // Such a driver allows every kernel the device's largest group.
  if (Info.Faults.CompilesAtLaunch)
    for (const kfe_kernel &Kernel : kernelsOf(Variant))
      Use.Shapes.emplace(
          chooseGeometry(J, Variant, Kernel, Info.MaxGroupSize, Info));
  return Use;
}

bool kfe::runtime::prefersGPUShape(const DeviceInfo &Info, Shape Wanted) {
  // A driver that cuts long loops gets the GPU shape, whose work-items are
  // short.
  bool IsLikeGPU = Info.IsGPU || !Info.IsCPU || Info.Faults.CutsLoopsShort;
  return Wanted == Shape::Auto ? IsLikeGPU : Wanted == Shape::GPU;
}

Choice kfe::runtime::chooseVariant(const Job &J, const DeviceInfo &Info,
                                   Shape Wanted, Programs &Built,
                                   Urgency Need) {
  const bool PreferGPU = prefersGPUShape(Info, Wanted);
  const kfe_program &Program = *J.Loop.program;
  const char *Obstacle = "it has no kernel";
  const BuiltProgram *Rejected = nullptr;
  for (bool GPU : {PreferGPU, !PreferGPU}) {
    for (const kfe_variant &Variant :
         std::span(Program.variants, Program.variant_count)) {
      if (bool(Variant.flags & KFE_VARIANT_GPU) != GPU)
        continue;
      Obstacle = obstacle(Variant, J, Info);
      if (Obstacle)
        continue;
      const BuiltProgram *Code =
          Built.get(Variant, usageOf(Variant, J, Info), Need, J.Record);
      if (!Code)
        throw NotBuilt();
      if (!Code->Failure.empty()) {
        Rejected = Code;
        continue;
      }
      if (std::ranges::all_of(Code->Kernels, [&](const BuiltKernel &K) {
            return K.LocalMemoryBytes <= Info.LocalMemoryBytes;
          })) {
        if (Rejected && !std::exchange(Rejected->IsReported, true))
          warn(place(J.Loop.file, J.Loop.line) +
               ": this loop runs in a slower form because " +
               Rejected->Failure);
        return {Variant, *Code};
      }
      Obstacle = "it needs more local memory than the device has; use another "
                 "KFE_DEVICE";
    }
    // The other shape would be far slower than the host.
    if (Rejected)
      throw Refusal(Rejected->Failure);
  }
  throw Refusal(Obstacle);
}
