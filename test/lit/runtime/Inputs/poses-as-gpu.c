// Preloaded in front of the ICD loader, it makes any device a small GPU.

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size,
                       void *value, size_t *written) {
  __typeof__(clGetDeviceInfo) *real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  cl_int status = real(device, what, size, value, written);
  if (value && what == CL_DEVICE_TYPE)
    *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
  if (value && what == CL_DEVICE_MAX_COMPUTE_UNITS)
    *(cl_uint *)value = 1;
  return status;
}
