#include "pass/schedule/target/Target.h"

using namespace kfe::schedule;

/// An x86 core with AVX2.
const Target kfe::schedule::CPUTarget{.Name = "CPU",
                                      .VectorBits = 256,
                                      .VectorRegisters = 16,
                                      .Latency = 4,
                                      .Pipelines = 2,
                                      .CacheBytes = 256 << 10,
                                      .GatherCost = 1.5,
                                      .ScatterCost = 2,
                                      .TransposedCost = 0.45,
                                      .MaskedCost = 3,
                                      .AtomicCost = 4,
                                      .PrivateBytes = 32 << 10};

/// An x86 core with AVX-512.
const Target kfe::schedule::WideCPUTarget = []() noexcept {
  Target Wide = CPUTarget;
  Wide.VectorRegisters = 32;
  Wide.RegisterBits = 512;
  Wide.CacheBytes = 512 << 10;
  return Wide;
}();

/// Each lane of a gather takes a transaction of its own, and each lane of a
/// scatter two, since a partial write reads first. The local memory is the
/// least that OpenCL guarantees.
const Target kfe::schedule::GPUTarget{.Name = "GPU",
                                      .VectorBits = 256,
                                      .Latency = 4,
                                      .GatherCost = 1,
                                      .ScatterCost = 2,
                                      .AtomicCost = 4,
                                      .PrivateBytes = 1 << 10,
                                      .LocalBytes = 32 << 10,
                                      .WarpSize = 32,
                                      .GroupSize = 256};
