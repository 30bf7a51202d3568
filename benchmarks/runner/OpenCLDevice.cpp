#include "benchmarks/runner/OpenCLDevice.h"

#include "runtime/device/DeviceList.h"
#include "runtime/process/DriverThread.h"
#include "runtime/process/Threads.h"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace kfe::bench {

/// A CPU driver's threads are bound to cores, as libkfe binds them.
static runtime::DeviceInfo selectDevice() {
  runtime::DeviceInfo Chosen;
  runtime::onDriverThread([&] {
    std::vector<runtime::DeviceInfo> Devices = runtime::findDevices();
    Chosen = Devices[runtime::chooseDevice(Devices, runtime::settings())];
    if (Chosen.IsCPU)
      runtime::bindDriverThreads();
  });
  return Chosen;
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
      : Source(std::move(Kernels)), Target(selectDevice()),
        Context(cl::Device(Target.Id)), Queue(Context, cl::Device(Target.Id)),
        SharesMemory(Target.HasUnifiedMemory &&
                     !runtime::settings().AlwaysCopy) {}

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
    return {Target.Name,
            Target.PlatformName + " " +
                cl::Device(Target.Id).getInfo<CL_DRIVER_VERSION>()};
  }

  bool isCPU() const override { return Target.IsCPU; }

  long computeUnits() const override { return Target.ComputeUnits; }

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
  runtime::DeviceInfo Target;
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
