#include "benchmarks/runner/Limits.h"

#include "benchmarks/runner/OpenCLDevice.h"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

namespace kfe::bench {

/// Noise only ever slows a kernel, so a limit is the best of several tries.
static double bestSeconds(Device &D, const Storage &Result,
                          const std::function<void()> &Launch) {
  double Best = std::numeric_limits<double>::infinity();
  for (int Try = 0; Try < 12; ++Try)
    Best = std::min(Best, secondsFor([&] {
                      Launch();
                      D.read(Result);
                    }));
  return Best;
}

Machine surveyMachine(bool MeasureLimits) {
  std::unique_ptr<OpenCLDevice> Target =
      OpenCLDevice::open(bundled("runner/limits.cl"));
  Machine Host = Target->identify();
  if (!MeasureLimits)
    return Host;

  // Three arrays of 128 MiB are beyond any cache.
  struct alignas(128) Line {
    std::array<float, 32> Values;
  };
  constexpr long Bytes = 128 << 20, Vectors = Bytes / 32;
  std::vector<Line> Memory(3 * Bytes / sizeof(Line) + 1);
  auto Part = [&](long Index, size_t Size) {
    return Storage{"", &Memory[Index * Bytes / sizeof(Line)], Size,
                   Role::Input};
  };
  Storage A = Part(0, Bytes), B = Part(1, Bytes), C = Part(2, Bytes);
  Storage Sink = Part(3, sizeof(Line));

  // A CPU wants long runs of memory; a GPU, neighbours side by side.
  int Run = Target->isCPU() ? 1 << 15 : 1;
  long Group = Target->isCPU() ? 1 : 128;
  long Workers = Target->computeUnits() * Group * 16;
  int Steps = Target->isCPU() ? 1 << 18 : 1 << 12;
  constexpr double FlopsPerStep = 12 * 8 * 2;

  Target->run([&](Device &D) {
    Host.TriadBytes =
        3 * Bytes / bestSeconds(D, Sink, [&] {
          D.launch("triad", {Vectors / Run}, {Group}, Run, A, B, C);
        });
    Host.ReadBytes =
        3 * Bytes / bestSeconds(D, Sink, [&] {
          D.launch("stream_in", {Vectors / Run}, {Group}, Run, A, B, C, Sink);
        });
    Host.Flops =
        FlopsPerStep * Steps * Workers / bestSeconds(D, Sink, [&] {
          D.launch("multiply_add", {Workers}, {Group}, Steps, 0.5F, Sink);
        });
  });
  return Host;
}

} // namespace kfe::bench
