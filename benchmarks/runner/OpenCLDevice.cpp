#include "benchmarks/runner/OpenCLDevice.h"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>

namespace kfe::bench {

static std::string environment(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

static bool hasType(const cl::Device &D, cl_device_type Type) {
  return D.getInfo<CL_DEVICE_TYPE>() & Type;
}

static std::string platformName(const cl::Device &D) {
  return cl::Platform(D.getInfo<CL_DEVICE_PLATFORM>())
      .getInfo<CL_PLATFORM_NAME>();
}

static bool matches(const cl::Device &D, const std::string &Wanted) {
  if (Wanted == "gpu" || Wanted == "cpu")
    return hasType(D,
                   Wanted == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
  return strcasestr(D.getInfo<CL_DEVICE_NAME>().c_str(), Wanted.c_str()) ||
         strcasestr(platformName(D).c_str(), Wanted.c_str());
}

static cl::Device selectDevice() {
  std::vector<cl::Platform> Platforms;
  if (cl_uint Count = 0; clGetPlatformIDs(0, nullptr, &Count) == CL_SUCCESS)
    cl::Platform::get(&Platforms);
  std::string Wanted = environment("KFE_DEVICE");
  bool IsIndex = Wanted.find_first_not_of("0123456789") == std::string::npos &&
                 !Wanted.empty();
  std::vector<cl::Device> Candidates;
  unsigned Index = 0;
  for (const cl::Platform &Platform : Platforms) {
    std::vector<cl::Device> Devices;
    Platform.getDevices(CL_DEVICE_TYPE_ALL, &Devices);
    for (const cl::Device &D : Devices)
      if (IsIndex ? Wanted == std::to_string(Index++) : matches(D, Wanted))
        Candidates.push_back(D);
  }
  if (Candidates.empty())
    throw std::runtime_error(
        "no OpenCL device" +
        (Wanted.empty() ? "" : " matches KFE_DEVICE=" + Wanted) +
        "; see kfe-run --list-devices");
  return *std::ranges::max_element(Candidates, {}, [](const cl::Device &D) {
    return std::pair(hasType(D, CL_DEVICE_TYPE_GPU),
                     D.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  });
}

static cl::NDRange toNDRange(const std::vector<size_t> &Extents) {
  switch (Extents.size()) {
  case 0:
    return cl::NullRange;
  case 1:
    return {Extents[0]};
  case 2:
    return {Extents[0], Extents[1]};
  default:
    return {Extents[0], Extents[1], Extents[2]};
  }
}

namespace {

class Session final : public OpenCLDevice {
public:
  explicit Session(Path Kernels)
      : Source(std::move(Kernels)), Target(selectDevice()), Context(Target),
        Queue(Context, Target) {
    cl_bool Unified = CL_FALSE;
    Target.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &Unified);
    SharesMemory = Unified && environment("KFE_MEMORY") != "copy";
  }

  uint64_t run(const std::function<void(Device &)> &Rival) override {
    BytesCopied = 0;
    try {
      Rival(*this);
      for (const auto &[Data, Values] : InUse)
        if (Values.Use == Role::Output || Values.Use == Role::InOut)
          read(Values);
      Queue.finish();
    } catch (const cl::BuildError &Error) {
      throw std::runtime_error(Source.string() + " does not build:\n" +
                               Error.getBuildLog().at(0).second);
    } catch (const cl::Error &Error) {
      throw std::runtime_error(std::string(Error.what()) + " failed with " +
                               std::to_string(Error.err()));
    }
    InUse.clear();
    // Separate buffers are reused. A shared one must not outlive the call,
    // because the host then writes its memory without mapping it.
    if (SharesMemory)
      Buffers.clear();
    return BytesCopied;
  }

  void read(const Storage &Values) override {
    cl::Buffer Buffer(buffer(Values), /*retainObject=*/true);
    BytesCopied += Values.Bytes;
    if (SharesMemory)
      Queue.enqueueUnmapMemObject(
          Buffer, Queue.enqueueMapBuffer(Buffer, CL_TRUE, CL_MAP_READ, 0,
                                         Values.Bytes));
    else
      Queue.enqueueReadBuffer(Buffer, CL_TRUE, 0, Values.Bytes, Values.Data);
  }

  cl_command_queue queue() override { return Queue(); }
  cl_kernel kernel(const char *Name) override { return findKernel(Name)(); }

  cl_mem buffer(const Storage &Values) override {
    cl::Buffer &Buffer = Buffers[Values.Data];
    if (!Buffer())
      Buffer = SharesMemory
                   ? cl::Buffer(Context, CL_MEM_USE_HOST_PTR, Values.Bytes,
                                Values.Data)
                   : cl::Buffer(Context, CL_MEM_READ_WRITE, Values.Bytes);
    bool IsFirstUse = InUse.try_emplace(Values.Data, Values).second;
    if (IsFirstUse &&
        (Values.Use == Role::Input || Values.Use == Role::InOut)) {
      BytesCopied += Values.Bytes;
      if (!SharesMemory)
        Queue.enqueueWriteBuffer(Buffer, CL_FALSE, 0, Values.Bytes,
                                 Values.Data);
    }
    return Buffer();
  }

  Machine identify() const override {
    return {Target.getInfo<CL_DEVICE_NAME>(),
            platformName(Target) + " " + Target.getInfo<CL_DRIVER_VERSION>()};
  }

  bool isCPU() const override { return hasType(Target, CL_DEVICE_TYPE_CPU); }

  long computeUnits() const override {
    return Target.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  }

private:
  cl::Kernel &findKernel(const char *Name) {
    if (!Program()) {
      Program = cl::Program(Context, readFile(Source));
      Program.build("-w");
    }
    cl::Kernel &Kernel = Kernels[Name];
    if (!Kernel())
      Kernel = cl::Kernel(Program, Name);
    return Kernel;
  }

  void setArgument(const char *Kernel, unsigned Index, const void *Value,
                   size_t Bytes) override {
    findKernel(Kernel).setArg(Index, Bytes, Value);
  }

  void enqueue(const char *Kernel, Range Items, Range Group) override {
    std::vector<size_t> Global(Items.begin(), Items.end());
    std::vector<size_t> Local(Group.begin(), Group.end());
    for (size_t I = 0; I < std::min(Global.size(), Local.size()); ++I)
      Global[I] = (Global[I] + Local[I] - 1) / Local[I] * Local[I];
    Queue.enqueueNDRangeKernel(findKernel(Kernel), cl::NullRange,
                               toNDRange(Global), toNDRange(Local));
  }

  Path Source;
  cl::Device Target;
  cl::Context Context;
  cl::CommandQueue Queue;
  cl::Program Program;
  bool SharesMemory;
  uint64_t BytesCopied = 0;
  std::map<std::string, cl::Kernel> Kernels;
  std::map<void *, cl::Buffer> Buffers;
  std::map<void *, Storage> InUse;
};

} // namespace

std::unique_ptr<OpenCLDevice> OpenCLDevice::open(const Path &Kernels) {
  return std::make_unique<Session>(Kernels);
}

} // namespace kfe::bench
