// Finds the OpenCL devices, and chooses one.

#ifndef KFE_RUNTIME_DEVICE_DEVICELIST_H
#define KFE_RUNTIME_DEVICE_DEVICELIST_H

#include "runtime/device/OpenCL.h"
#include "runtime/device/Quirks.h"
#include "runtime/support/Settings.h"
#include <array>
#include <functional>
#include <span>
#include <vector>

namespace kfe::runtime {

struct DeviceInfo {
  cl_platform_id Platform = nullptr;
  cl_device_id Id = nullptr;
  std::string Name, PlatformName;
  /// The versions of the platform, the device and its driver.
  std::string Versions;
  bool IsGPU = false, IsCPU = false;
  bool HasUnifiedMemory = false, HasOpenCLC12 = true, HasIntelSubGroups = false;
  bool HasDouble = false, HasAtomics64 = false, RoundsDivideAndSqrt = false;
  bool KeepsSubnormals = false;
  /// Whether -cl-denorms-are-zero, which only permits flushing, makes it flush
  /// as the host does.
  bool FlushesAsHost = false;
  uint64_t ComputeUnits = 1, ClockMHz = 0, CacheBytes = 0;
  uint64_t MemoryBytes = 0, MaxBufferBytes = 0, LocalMemoryBytes = 0;
  uint64_t BufferAlignment = 1;
  uint64_t MaxGroupSize = 1, WarpSize = 32;
  std::array<uint64_t, 3> MaxGroupExtent = {1, 1, 1};
  Quirks Faults;
};

/// Every usable device of every platform. Throws DeviceError if there is none.
std::vector<DeviceInfo> findDevices();

/// What the device lacks for a variant with \p Flags, or null.
const char *lackFor(uint64_t Flags, const DeviceInfo &Info);

/// The index of the best device that KFE_DEVICE allows, if possible one that
/// has all that the variants' flags from \p Needs ask for. MPI ranks take turns
/// among equally good devices. Throws FatalError if nothing matches.
size_t chooseDevice(std::span<const DeviceInfo> Devices, const Settings &S,
                    const std::function<uint64_t()> &Needs = nullptr);

/// One line per device, with a star beside \p Chosen.
std::string listDevices(std::span<const DeviceInfo> Devices,
                        std::optional<size_t> Chosen);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_DEVICELIST_H
