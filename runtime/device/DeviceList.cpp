#include "runtime/device/DeviceList.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <CL/cl_ext.h>
#include <algorithm>
#include <cstring>
#include <tuple>

using namespace kfe::runtime;

/// CL_DEVICE_WAVEFRONT_WIDTH_AMD, which older headers lack.
constexpr cl_device_info WavefrontWidth = 0x4043;

template <typename Type> static Type ask(cl_device_id Id, cl_device_info What) {
  return KFE_CL_INFO(Type, clGetDeviceInfo, Id, What);
}

static DeviceInfo describe(cl_platform_id Platform, cl_device_id Id) {
  auto AskPlatform = [&](cl_platform_info What) {
    return KFE_CL_INFO(std::string, clGetPlatformInfo, Platform, What);
  };
  DeviceInfo D;
  D.Platform = Platform;
  D.Id = Id;
  D.Name = ask<std::string>(Id, CL_DEVICE_NAME);
  D.PlatformName = AskPlatform(CL_PLATFORM_NAME);
  D.Versions = AskPlatform(CL_PLATFORM_VERSION) + "\n" +
               ask<std::string>(Id, CL_DEVICE_VERSION) + "\n" +
               ask<std::string>(Id, CL_DRIVER_VERSION);
  // A simulator claims to be every type at once.
  auto Type = ask<cl_device_type>(Id, CL_DEVICE_TYPE);
  D.IsGPU = Type & CL_DEVICE_TYPE_GPU;
  D.IsCPU = Type & CL_DEVICE_TYPE_CPU;
  D.HasUnifiedMemory = ask<cl_bool>(Id, CL_DEVICE_HOST_UNIFIED_MEMORY);
  auto Extensions = ask<std::string>(Id, CL_DEVICE_EXTENSIONS);
  D.HasDouble = Extensions.find("cl_khr_fp64") != std::string::npos;
  D.HasAtomics64 =
      Extensions.find("cl_khr_int64_base_atomics") != std::string::npos;
  D.HasIntelSubGroups =
      (Extensions + " ").find("cl_intel_subgroups ") != std::string::npos;
  const auto Language = ask<std::string>(Id, CL_DEVICE_OPENCL_C_VERSION);
  D.HasOpenCLC12 = !Language.starts_with("OpenCL C 1.0") &&
                   !Language.starts_with("OpenCL C 1.1");
  if (Extensions.find("cl_amd_device_attribute_query") != std::string::npos &&
      D.IsGPU)
    D.WarpSize = ask<cl_uint>(Id, WavefrontWidth);
  auto Floats = ask<cl_device_fp_config>(Id, CL_DEVICE_SINGLE_FP_CONFIG);
  D.RoundsDivideAndSqrt = Floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  D.KeepsSubnormals = Floats & CL_FP_DENORM;
  D.ComputeUnits = std::max(1U, ask<cl_uint>(Id, CL_DEVICE_MAX_COMPUTE_UNITS));
  D.ClockMHz = ask<cl_uint>(Id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  D.MemoryBytes = ask<cl_ulong>(Id, CL_DEVICE_GLOBAL_MEM_SIZE);
  D.CacheBytes = ask<cl_ulong>(Id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  D.MaxBufferBytes = ask<cl_ulong>(Id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  D.LocalMemoryBytes = ask<cl_ulong>(Id, CL_DEVICE_LOCAL_MEM_SIZE);
  D.BufferAlignment =
      std::max(128U, ask<cl_uint>(Id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  D.MaxGroupSize = ask<size_t>(Id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  auto Extents = ask<std::array<size_t, 16>>(Id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(Extents.begin(), 3, D.MaxGroupExtent.begin());
  D.Faults = Quirks::of(D.PlatformName, D.Name, D.Versions);
  // pocl sets the same switches of the same processor.
  D.FlushesAsHost = D.IsCPU && D.Faults.CompilesAtLaunch;
  return D;
}

static void addDevicesOf(cl_platform_id Platform,
                         std::vector<DeviceInfo> &Devices) {
  cl_uint Count = 0;
  cl_int Status =
      clGetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &Count);
  if (Status == CL_DEVICE_NOT_FOUND || (Status == CL_SUCCESS && Count == 0))
    return;
  check(Status, "clGetDeviceIDs");
  std::vector<cl_device_id> Ids(Count);
  KFE_CL(clGetDeviceIDs, Platform, CL_DEVICE_TYPE_ALL, Count, Ids.data(),
         nullptr);
  for (cl_device_id Id : Ids)
    if (ask<cl_bool>(Id, CL_DEVICE_AVAILABLE) &&
        ask<cl_bool>(Id, CL_DEVICE_COMPILER_AVAILABLE))
      Devices.push_back(describe(Platform, Id));
}

std::vector<DeviceInfo> kfe::runtime::findDevices() {
  const std::string Fix = "; install a driver, such as pocl-opencl-icd";
  cl_uint Count = 0;
  cl_int Status = clGetPlatformIDs(0, nullptr, &Count);
  if (Status == CL_PLATFORM_NOT_FOUND_KHR ||
      (Status == CL_SUCCESS && Count == 0))
    throw DeviceError("there is no OpenCL platform" + Fix);
  check(Status, "clGetPlatformIDs");
  std::vector<cl_platform_id> Platforms(Count);
  KFE_CL(clGetPlatformIDs, Count, Platforms.data(), nullptr);

  std::vector<DeviceInfo> Devices;
  std::string Problem = "no OpenCL platform has a device" + Fix;
  for (cl_platform_id Platform : Platforms) {
    try {
      addDevicesOf(Platform, Devices);
    } catch (const DeviceError &Error) {
      // One broken driver must not hide the others.
      Problem = Error.what();
    }
  }
  if (Devices.empty())
    throw DeviceError(Problem);
  return Devices;
}

const char *kfe::runtime::lackFor(uint64_t Flags, const DeviceInfo &Info) {
  if (!Info.HasOpenCLC12)
    return "the device lacks OpenCL C 1.2; use another KFE_DEVICE";
  if ((Flags & KFE_VARIANT_FP64) && !Info.HasDouble)
    return "it uses 'double', which the device lacks (cl_khr_fp64); use "
           "'float' or another KFE_DEVICE";
  if ((Flags & KFE_VARIANT_ATOMICS64) && !Info.HasAtomics64)
    return "it uses 64-bit atomics, which the device lacks; use a 32-bit type "
           "or another KFE_DEVICE";
  return nullptr;
}

static bool matches(const DeviceInfo &D, const std::string &Wanted) {
  if (strcasecmp(Wanted.c_str(), "gpu") == 0)
    return D.IsGPU;
  if (strcasecmp(Wanted.c_str(), "cpu") == 0)
    return D.IsCPU;
  // pocl's usual name is only in its version.
  if (strcasecmp(Wanted.c_str(), "pocl") == 0)
    return strcasestr(D.Versions.c_str(), "pocl");
  return strcasestr(D.Name.c_str(), Wanted.c_str()) ||
         strcasestr(D.PlatformName.c_str(), Wanted.c_str());
}

/// Real GPUs come first, discrete before integrated; simulators come last.
static int classOf(const DeviceInfo &D) {
  if (D.IsGPU == D.IsCPU)
    return 0;
  return D.IsCPU ? 1 : D.HasUnifiedMemory ? 2 : 3;
}

size_t kfe::runtime::chooseDevice(std::span<const DeviceInfo> Devices,
                                  const Settings &S,
                                  const std::function<uint64_t()> &Needs) {
  std::optional<uint64_t> Index = parseNumber(S.Device);
  std::vector<size_t> Candidates;
  for (size_t I = 0; I < Devices.size(); ++I)
    if (Index ? I == *Index : matches(Devices[I], S.Device))
      Candidates.push_back(I);
  if (Candidates.empty()) {
    std::string List = listDevices(Devices, std::nullopt);
    List.pop_back();
    throw FatalError("KFE_DEVICE is " + quote(S.Device) +
                     ", which matches none of these devices:\n" + List);
  }

  auto Merit = [&](size_t I) {
    const DeviceInfo &D = Devices[I];
    return std::tuple(classOf(D), D.HasDouble,
                      D.ComputeUnits * (D.IsGPU ? D.ClockMHz : 1),
                      Devices.size() - I);
  };
  std::ranges::sort(Candidates, std::greater(), Merit);
  auto CannotRun = [&](uint64_t Flags) {
    return [&, Flags](size_t I) { return lackFor(Flags, Devices[I]); };
  };
  if (Candidates.size() > 1 &&
      std::ranges::any_of(Candidates, CannotRun(UINT64_MAX)))
    for (uint64_t Flags : {uint64_t(0), Needs ? Needs() : 0})
      if (!std::ranges::all_of(Candidates, CannotRun(Flags)))
        std::erase_if(Candidates, CannotRun(Flags));
  // Two platforms may offer the same hardware, so ranks keep to one.
  const DeviceInfo &Best = Devices[Candidates.front()];
  std::erase_if(Candidates, [&](size_t I) {
    return classOf(Devices[I]) != classOf(Best) ||
           Devices[I].PlatformName != Best.PlatformName;
  });
  return Candidates[S.LocalRank.value_or(0) % Candidates.size()];
}

std::string kfe::runtime::listDevices(std::span<const DeviceInfo> Devices,
                                      std::optional<size_t> Chosen) {
  std::string Text;
  for (size_t I = 0; I < Devices.size(); ++I) {
    const DeviceInfo &D = Devices[I];
    const char *Type = D.IsGPU == D.IsCPU ? "other" : D.IsGPU ? "gpu" : "cpu";
    Text += (I == Chosen ? "* " : "  ") + std::to_string(I) + ": " + D.Name +
            " [" + D.PlatformName + "] " + Type + ", " +
            std::to_string(D.ComputeUnits) + " compute units, " +
            std::to_string(D.MemoryBytes >> 20) + " MiB" +
            (D.HasDouble ? "" : ", no double") +
            (D.HasOpenCLC12 ? "" : ", no OpenCL C 1.2") +
            (I == Chosen ? " (default)\n" : "\n");
  }
  return Text;
}
