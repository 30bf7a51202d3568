// pocl's threads get a core each even if the program has started them.

// RUN: kfe-cc -O2 %s -lOpenCL -o %t
// RUN: env KFE_OFFLOAD=require %t | FileCheck %s
// CHECK: 0 cores lack a thread

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static int values[1000];

int main(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0, devices = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count; i++)
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices);

#pragma kfe parallel
  for (int i = 0; i < 1000; i++)
    values[i] = i;

  cpu_set_t unserved, allowed;
  sched_getaffinity(0, sizeof unserved, &unserved);
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; (task = readdir(tasks));)
    if (!sched_getaffinity(atoi(task->d_name), sizeof allowed, &allowed) &&
        CPU_COUNT(&allowed) == 1) {
      CPU_AND(&allowed, &allowed, &unserved);
      CPU_XOR(&unserved, &unserved, &allowed);
    }
  printf("%d cores lack a thread\n", CPU_COUNT(&unserved) + values[0]);
}
