// Builds all the kernels of executables and libraries into the cache, without
// running them.

#include "kfe/kfe.h"
#include "runtime/dispatch/Dispatch.h"
#include "runtime/support/Errors.h"
#include "runtime/support/KernelSections.h"
#include "runtime/support/Messages.h"
#include <cstdio>

using namespace kfe::runtime;

using Builds = std::set<std::pair<std::string, Usage>>;

/// Adds the variants that the device would be given.
static void addBuilds(std::span<const StoredVariant> Variants,
                      const DeviceInfo &Info, Builds &All) {
  const bool WantsGPU = prefersGPUShape(Info, settings().Schedule);
  if (WantsGPU && Info.Faults.CompilesAtLaunch)
    throw FatalError("pocl builds the GPU shape for each size of work-group, "
                     "which only a run can tell; run the program once under "
                     "KFE_OFFLOAD=prefer");
  for (const StoredVariant &Variant : Variants) {
    const uint64_t Flags = Variant.Flags;
    if (bool(Flags & KFE_VARIANT_GPU) != WantsGPU || lackFor(Flags, Info))
      continue;
    const std::string Source = Variant.source();
    Usage Use;
    if (Info.Faults.CompilesAtLaunch)
      Use.Shapes.emplace(Geometry());
    All.emplace(Source, Use);
    Use.FlushesSubnormals = Flags & KFE_VARIANT_FAST_MATH;
    All.emplace(Source, Use);
  }
}

int kfe_prebuild(const char *const *Paths, int Count) try {
  std::vector<StoredVariant> Variants;
  for (const char *Path : std::span(Paths, Count)) {
    const std::vector<StoredVariant> Own = variantsIn(Path);
    Variants.insert(Variants.end(), Own.begin(), Own.end());
    if (Own.empty())
      warn(quote(Path) + " has no kernels; name the libraries that have them");
  }
  const Settings &S = settings();
  if (!BinaryCache(S.CacheDirectory).prepare())
    throw FatalError("cannot write to the cache " + quote(S.CacheDirectory) +
                     "; set KFE_CACHE_DIR");
  const std::vector<DeviceInfo> Devices = findDevices();
  Device Target(
      Devices[chooseDevice(Devices, S, [&] { return needsOf(Variants); })], S);
  Builds All;
  addBuilds(Variants, Target.info(), All);

  Programs Built(Target, S);
  LoopRecord Record;
  for (const auto &[Source, Use] : All)
    Built.get({Source}, {}, Use, Urgency::Soon, Record);
  size_t Done = 0, Failed = 0;
  for (const auto &[Source, Use] : All) {
    Record.File = "kernel " + std::to_string(++Done) + " of " +
                  std::to_string(All.size());
    const std::string &Failure =
        Built.get({Source}, {}, Use, Urgency::Now, Record)->Failure;
    if (!Failure.empty())
      printError(Record.File + ": " + Failure);
    Failed += !Failure.empty();
  }
  Built.saveNew();
  std::printf("%zu kernels for %s are in %s\n", Done - Failed,
              Target.info().Name.c_str(), S.CacheDirectory.c_str());
  return Failed ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception &Error) {
  printError(Error.what());
  return EXIT_FAILURE;
}
