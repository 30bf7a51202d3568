// Owning handles and errors for OpenCL's C interface.

#ifndef KFE_RUNTIME_DEVICE_OPENCL_H
#define KFE_RUNTIME_DEVICE_OPENCL_H

#include "runtime/support/Errors.h"
#include <CL/cl.h>
#include <memory>
#include <string>

namespace kfe::runtime {

[[noreturn]] void throwDeviceError(cl_int Status, const char *Call);

inline void check(cl_int Status, const char *Call) {
  if (Status != CL_SUCCESS)
    throwDeviceError(Status, Call);
}

/// Calls a function that returns its status, and throws if it failed.
#define KFE_CL(Function, ...) check(Function(__VA_ARGS__), #Function)

/// The same for a function whose last parameter receives the status.
#define KFE_CL_CREATE(Function, ...) create(Function, #Function, __VA_ARGS__)

struct Release {
  void operator()(cl_context Object) const { clReleaseContext(Object); }
  void operator()(cl_command_queue Object) const {
    clReleaseCommandQueue(Object);
  }
  void operator()(cl_mem Object) const { clReleaseMemObject(Object); }
  void operator()(cl_program Object) const { clReleaseProgram(Object); }
  void operator()(cl_kernel Object) const { clReleaseKernel(Object); }
  void operator()(cl_event Object) const { clReleaseEvent(Object); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

template <typename Function, typename... Arguments>
auto create(Function *Create, const char *Call, Arguments... Args) {
  cl_int Status = CL_SUCCESS;
  auto Handle = Create(Args..., &Status);
  Owned<decltype(Handle)> Object(Handle);
  check(Status, Call);
  return Object;
}

/// Asks one of the clGet...Info functions for a value or a string.
#define KFE_CL_INFO(Type, Function, ...)                                       \
  query<Type>(Function, #Function, __VA_ARGS__)

template <typename Type, typename Function, typename... Arguments>
Type query(Function *Get, const char *Call, Arguments... Args) {
  Type Value{};
  if constexpr (std::is_same_v<Type, std::string>) {
    size_t Size = 0;
    check(Get(Args..., 0, nullptr, &Size), Call);
    Value.resize(Size + 1);
    check(Get(Args..., Value.size(), Value.data(), nullptr), Call);
    Value.resize(Value.find('\0'));
  } else {
    check(Get(Args..., sizeof Value, &Value, nullptr), Call);
  }
  return Value;
}

cl_int statusOf(cl_event Event);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_OPENCL_H
