#include "kfe/bench.h"

#include <CL/cl.h>

using namespace kfe::bench;

void describe(Benchmark &B) {
  int Times = B.size({.Usual = 1000, .Quick = 10}), N = 64;
  auto Values = B.array<int>("values", Role::InOut, N);
  B.program<int(int, int, int *)>(
      "launch", [=](auto *Launch) { Launch(Times, N, Values); });

  // The least that a waited-for launch can cost: no arguments, and no results.
  B.rival("bare", [=](Device &D) {
    D.launch("increment", {N}, {N}, Values);
    cl_command_queue Queue = D.queue();
    cl_kernel Kernel = D.kernel("increment");
    size_t Items = N;
    clFinish(Queue);
    for (int Time = 1; Time < Times; ++Time) {
      clEnqueueNDRangeKernel(Queue, Kernel, 1, nullptr, &Items, &Items, 0,
                             nullptr, nullptr);
      clFinish(Queue);
    }
  });
}
