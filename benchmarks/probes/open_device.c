// Prints the milliseconds that any OpenCL program needs to get a queue.

#define CL_TARGET_OPENCL_VERSION 120
#include "clock.h"

#include <CL/cl.h>
#include <stdio.h>

int main(void) {
  double start = milliseconds();
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
    return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  if (!clCreateCommandQueue(context, device, 0, NULL))
    return 1;
  printf("%f\n", milliseconds() - start);
}
