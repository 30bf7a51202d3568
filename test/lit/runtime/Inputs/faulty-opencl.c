// Preloaded in front of the ICD loader. FAIL_FROM and FAIL_UNTIL number the
// calls that fail. CALL_LOG gets each call's name, and at the end the number of
// objects that were never released.
//
// OpenCL's functions take only integers and pointers, so one prototype with
// enough of them can forward any call.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { OutOfResources = -5 };
#define PARAMETERS                                                             \
  long a, long b, long c, long d, long e, long f, long g, long h, long i,      \
      long j, long k, long l, long m, long n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

static FILE *calls;
static long count, from, until, live;

__attribute__((constructor)) static void start(void) {
  // kfe-build must not write to the same log.
  unsetenv("LD_PRELOAD");
  calls = fopen(getenv("CALL_LOG"), "w");
  from = atol(getenv("FAIL_FROM"));
  until = atol(getenv("FAIL_UNTIL"));
}

__attribute__((destructor)) static void stop(void) {
  fprintf(calls, "live %ld\n", live);
}

static int fails(const char *name) {
  fprintf(calls, "%s\n", name);
  count++;
  return from <= count && count <= until;
}

#define NEXT(name) ((long (*)(PARAMETERS))dlsym(RTLD_NEXT, #name))(ARGUMENTS)

#define PLAIN(name, makesEvent)                                                \
  int name(PARAMETERS) {                                                       \
    if (fails(#name))                                                          \
      return OutOfResources;                                                   \
    live += (makesEvent) != 0;                                                 \
    return NEXT(name);                                                         \
  }

#define CREATE(name, status)                                                   \
  long name(PARAMETERS) {                                                      \
    if (fails(#name)) {                                                        \
      *(int *)(status) = OutOfResources;                                       \
      return 0;                                                                \
    }                                                                          \
    live++;                                                                    \
    return NEXT(name);                                                         \
  }

#define RELEASE(name)                                                          \
  int name(PARAMETERS) {                                                       \
    live--;                                                                    \
    return NEXT(name);                                                         \
  }

PLAIN(clGetPlatformIDs, 0)
PLAIN(clGetPlatformInfo, 0)
PLAIN(clGetDeviceIDs, 0)
PLAIN(clGetDeviceInfo, 0)
PLAIN(clBuildProgram, 0)
PLAIN(clGetProgramInfo, 0)
PLAIN(clGetKernelWorkGroupInfo, 0)
PLAIN(clSetKernelArg, 0)
PLAIN(clFlush, 0)
PLAIN(clFinish, 0)
PLAIN(clGetEventInfo, 0)
PLAIN(clEnqueueNDRangeKernel, i)
PLAIN(clEnqueueCopyBuffer, i)
PLAIN(clEnqueueReadBuffer, i)
PLAIN(clEnqueueWriteBuffer, i)
PLAIN(clEnqueueReadBufferRect, n)
PLAIN(clEnqueueWriteBufferRect, n)
CREATE(clCreateContext, f)
CREATE(clCreateCommandQueue, d)
CREATE(clCreateBuffer, e)
CREATE(clCreateProgramWithSource, e)
CREATE(clCreateProgramWithBinary, g)
CREATE(clCreateKernel, c)
RELEASE(clReleaseContext)
RELEASE(clReleaseCommandQueue)
RELEASE(clReleaseMemObject)
RELEASE(clReleaseProgram)
RELEASE(clReleaseKernel)
RELEASE(clReleaseEvent)
