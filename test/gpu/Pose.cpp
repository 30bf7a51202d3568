// Preloaded in front of the ICD loader, this makes the first device pose as a
// large discrete GPU, with the limits and faults of one. docs/gpu.md lists its
// variables.

#include <CL/cl.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <set>
#include <string>
#include <string_view>

#define REAL(Name) (reinterpret_cast<decltype(Name) *>(dlsym(RTLD_NEXT, #Name)))

namespace {

struct Model {
  cl_uint Units, Warp;
  size_t GroupSize;
  cl_ulong LocalBytes;
  /// NVIDIA's driver finds room for a buffer when it is first used.
  bool AllocatesLazily;
};
constexpr Model Nvidia{132, 32, 1024, 48 << 10, true};
constexpr Model AMD{110, 64, 256, 64 << 10, false};

struct Buffer {
  size_t Bytes;
  bool IsPlaced;
};

struct State {
  std::map<cl_mem, Buffer> Buffers;
  size_t PlacedBytes = 0;
  std::set<cl_program> Doomed;
  std::string_view Pinned;
  cl_command_queue MainQueue = nullptr;
};

} // namespace

static State &state() {
  static auto *NeverDestroyed = new State;
  return *NeverDestroyed;
}

static std::string_view setting(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

static size_t number(const char *Name, size_t Otherwise) {
  const char *Value = std::getenv(Name);
  return Value ? std::strtoull(Value, nullptr, 10) : Otherwise;
}

static const Model &model() { return setting("POSE") == "amd" ? AMD : Nvidia; }

static void log(const std::string &Line) {
  if (const char *Path = std::getenv("POSE_LOG"))
    if (FILE *File = std::fopen(Path, "a")) {
      std::fprintf(File, "%s\n", Line.c_str());
      std::fclose(File);
    }
}

static cl_int place(cl_mem Handle) {
  auto Found = state().Buffers.find(Handle);
  if (Found == state().Buffers.end() || Found->second.IsPlaced)
    return CL_SUCCESS;
  if (state().PlacedBytes + Found->second.Bytes >
      number("POSE_FREE_BYTES", SIZE_MAX)) {
    log("no room");
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  state().PlacedBytes += Found->second.Bytes;
  Found->second.IsPlaced = true;
  return CL_SUCCESS;
}

template <typename T> static void answer(void *Value, T Posed) {
  if (Value)
    std::memcpy(Value, &Posed, sizeof Posed);
}

/// Overwrites \p Old with \p New, which is as long.
static void respell(void *Value, std::string_view Old, std::string_view New) {
  if (char *At = Value ? std::strstr(static_cast<char *>(Value),
                                     std::string(Old).c_str())
                       : nullptr)
    New.copy(At, New.size());
}

cl_int clGetDeviceInfo(cl_device_id Device, cl_device_info What, size_t Size,
                       void *Value, size_t *Written) {
  static const cl_device_id First = Device;
  const cl_int Status =
      REAL(clGetDeviceInfo)(Device, What, Size, Value, Written);
  if (Device != First)
    return Status;
  if (What == CL_DEVICE_TYPE)
    answer<cl_device_type>(Value, CL_DEVICE_TYPE_GPU);
  else if (What == CL_DEVICE_MAX_COMPUTE_UNITS)
    answer<cl_uint>(Value, number("POSE_UNITS", model().Units));
  else if (What == CL_DEVICE_HOST_UNIFIED_MEMORY)
    answer<cl_bool>(Value, CL_FALSE);
  else if (What == CL_DEVICE_MAX_WORK_GROUP_SIZE)
    answer(Value, model().GroupSize);
  else if (What == CL_DEVICE_LOCAL_MEM_SIZE)
    answer(Value, model().LocalBytes);
  else if (What == CL_DEVICE_EXTENSIONS && setting("POSE_LACKS") == "double")
    respell(Value, "cl_khr_fp64", "cl_khr_none");
  else if (What == CL_DEVICE_OPENCL_C_VERSION && setting("POSE_LACKS") == "1.2")
    respell(Value, "C 1.2", "C 1.1");
  return Status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel Kernel, cl_device_id Device,
                                cl_kernel_work_group_info What, size_t Size,
                                void *Value, size_t *Written) {
  const cl_int Status = REAL(clGetKernelWorkGroupInfo)(Kernel, Device, What,
                                                       Size, Value, Written);
  if (What == CL_KERNEL_WORK_GROUP_SIZE)
    answer(Value, model().GroupSize);
  else if (What == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    answer<size_t>(Value, model().Warp);
  return Status;
}

cl_command_queue clCreateCommandQueue(cl_context Context, cl_device_id Device,
                                      cl_command_queue_properties Properties,
                                      cl_int *Status) {
  cl_command_queue Queue =
      REAL(clCreateCommandQueue)(Context, Device, Properties, Status);
  if (!state().MainQueue)
    state().MainQueue = Queue;
  return Queue;
}

cl_mem clCreateBuffer(cl_context Context, cl_mem_flags Flags, size_t Bytes,
                      void *Host, cl_int *Status) {
  cl_mem Handle = REAL(clCreateBuffer)(Context, Flags, Bytes, Host, Status);
  if (!Handle || Flags != CL_MEM_READ_WRITE)
    return Handle;
  log("buffer " + std::to_string(Bytes));
  state().Buffers[Handle] = {Bytes, false};
  if (model().AllocatesLazily || place(Handle) == CL_SUCCESS)
    return Handle;
  clReleaseMemObject(Handle);
  answer<cl_int>(Status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return nullptr;
}

cl_int clReleaseMemObject(cl_mem Handle) {
  if (auto Node = state().Buffers.extract(Handle);
      Node && Node.mapped().IsPlaced)
    state().PlacedBytes -= Node.mapped().Bytes;
  return REAL(clReleaseMemObject)(Handle);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue, cl_uint,
                                  const cl_mem *Handles, cl_mem_migration_flags,
                                  cl_uint, const cl_event *, cl_event *) {
  return place(*Handles);
}

void *clEnqueueMapBuffer(cl_command_queue Queue, cl_mem Handle, cl_bool Blocks,
                         cl_map_flags Flags, size_t Offset, size_t Bytes,
                         cl_uint Count, const cl_event *After, cl_event *Event,
                         cl_int *Status) {
  void *Host = REAL(clEnqueueMapBuffer)(Queue, Handle, Blocks, Flags, Offset,
                                        Bytes, Count, After, Event, Status);
  state().Pinned = {static_cast<char *>(Host), Bytes};
  return Host;
}

static void logCopy(const std::string &Direction, cl_command_queue Queue,
                    const void *Host, size_t Bytes) {
  const bool IsPinned = uintptr_t(Host) - uintptr_t(state().Pinned.data()) <
                        state().Pinned.size();
  log(Direction + (IsPinned ? " pinned " : " pageable ") +
      (Queue == state().MainQueue ? "in turn " : "beside kernels ") +
      std::to_string(Bytes));
}

cl_int clEnqueueWriteBuffer(cl_command_queue Queue, cl_mem Handle,
                            cl_bool Blocks, size_t Offset, size_t Bytes,
                            const void *Host, cl_uint Count,
                            const cl_event *After, cl_event *Event) {
  logCopy("write", Queue, Host, Bytes);
  if (const cl_int Status = place(Handle))
    return Status;
  return REAL(clEnqueueWriteBuffer)(Queue, Handle, Blocks, Offset, Bytes, Host,
                                    Count, After, Event);
}

cl_int clEnqueueReadBuffer(cl_command_queue Queue, cl_mem Handle,
                           cl_bool Blocks, size_t Offset, size_t Bytes,
                           void *Host, cl_uint Count, const cl_event *After,
                           cl_event *Event) {
  logCopy("read", Queue, Host, Bytes);
  return REAL(clEnqueueReadBuffer)(Queue, Handle, Blocks, Offset, Bytes, Host,
                                   Count, After, Event);
}

/// CUDA's rule.
static bool staysInPitch(const size_t *Origin, const size_t *Region,
                         size_t Pitch) {
  log("rows " + std::to_string(Region[1]));
  return Origin[0] + Region[0] <= Pitch;
}

cl_int clEnqueueWriteBufferRect(cl_command_queue Queue, cl_mem Handle,
                                cl_bool Blocks, const size_t *Origin,
                                const size_t *HostOrigin, const size_t *Region,
                                size_t Pitch, size_t Slice, size_t HostPitch,
                                size_t HostSlice, const void *Host,
                                cl_uint Count, const cl_event *After,
                                cl_event *Event) {
  if (!staysInPitch(Origin, Region, Pitch))
    return CL_INVALID_VALUE;
  return REAL(clEnqueueWriteBufferRect)(
      Queue, Handle, Blocks, Origin, HostOrigin, Region, Pitch, Slice,
      HostPitch, HostSlice, Host, Count, After, Event);
}

cl_int clEnqueueReadBufferRect(cl_command_queue Queue, cl_mem Handle,
                               cl_bool Blocks, const size_t *Origin,
                               const size_t *HostOrigin, const size_t *Region,
                               size_t Pitch, size_t Slice, size_t HostPitch,
                               size_t HostSlice, void *Host, cl_uint Count,
                               const cl_event *After, cl_event *Event) {
  if (!staysInPitch(Origin, Region, Pitch))
    return CL_INVALID_VALUE;
  return REAL(clEnqueueReadBufferRect)(
      Queue, Handle, Blocks, Origin, HostOrigin, Region, Pitch, Slice,
      HostPitch, HostSlice, Host, Count, After, Event);
}

cl_program clCreateProgramWithSource(cl_context Context, cl_uint Count,
                                     const char **Texts, const size_t *Lengths,
                                     cl_int *Status) {
  cl_program Program =
      REAL(clCreateProgramWithSource)(Context, Count, Texts, Lengths, Status);
  const std::string_view Word = setting("POSE_REJECT");
  if (!Word.empty() && std::string_view(*Texts).find(Word) != Word.npos)
    state().Doomed.insert(Program);
  return Program;
}

cl_int clBuildProgram(cl_program Program, cl_uint Count,
                      const cl_device_id *Devices, const char *Options,
                      void (*Notify)(cl_program, void *), void *Data) {
  constexpr cl_int OutsideTheSpecification = -9999;
  const std::string Escape = "-D" + std::string(setting("POSE_REJECT"));
  if (state().Doomed.erase(Program) &&
      !std::string_view(Options).ends_with(Escape))
    return OutsideTheSpecification;
  return REAL(clBuildProgram)(Program, Count, Devices, Options, Notify, Data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue Queue, cl_kernel Kernel,
                              cl_uint Dimensions, const size_t *Offset,
                              const size_t *Items, const size_t *Group,
                              cl_uint Count, const cl_event *After,
                              cl_event *Event) {
  size_t AllItems = 1, GroupItems = 1;
  for (cl_uint D = 0; D < Dimensions; ++D) {
    AllItems *= Items[D];
    GroupItems *= Group ? Group[D] : 1;
  }
  if (GroupItems > model().GroupSize)
    return CL_INVALID_WORK_GROUP_SIZE;
  char Name[256] = "";
  clGetKernelInfo(Kernel, CL_KERNEL_FUNCTION_NAME, sizeof Name, Name, nullptr);
  log("kernel " + std::string(Name) + " " + std::to_string(AllItems));
  return REAL(clEnqueueNDRangeKernel)(Queue, Kernel, Dimensions, Offset, Items,
                                      Group, Count, After, Event);
}
