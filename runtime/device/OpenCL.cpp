#include "runtime/device/OpenCL.h"

static std::string describe(cl_int Status) {
  switch (Status) {
  case CL_DEVICE_NOT_AVAILABLE:
    return "the device is not available";
  case CL_COMPILER_NOT_AVAILABLE:
    return "the driver has no compiler";
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    return "the device is out of memory (KFE_MEMORY_LIMIT makes KFE use less)";
  case CL_OUT_OF_RESOURCES:
    return "the device is out of resources";
  case CL_OUT_OF_HOST_MEMORY:
    return "the host is out of memory";
  default:
    return "OpenCL error " + std::to_string(Status);
  }
}

void kfe::runtime::throwDeviceError(cl_int Status, const char *Call) {
  throw DeviceError(std::string(Call) + " failed: " + describe(Status));
}

cl_int kfe::runtime::statusOf(cl_event Event) {
  return KFE_CL_INFO(cl_int, clGetEventInfo, Event,
                     CL_EVENT_COMMAND_EXECUTION_STATUS);
}
