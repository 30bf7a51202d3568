#include "benchmarks/runner/Policy.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace kfe::bench {

/// Checking the results takes longer than the shortest calls.
constexpr uint64_t MostCalls = 200;

PolicyRuns timePolicy(const Folder &Program, Size At, double Seconds) {
  const Path Caches = Program.product("policy"), File = Program.product("time");
  std::filesystem::remove_all(Caches);
  PolicyRuns Runs;
  auto Run = [&](const char *Mode) {
    isolate([&] {
      setenv("KFE_OFFLOAD", Mode, 1);
      for (const char *Name : {"KFE_CACHE_DIR", "POCL_CACHE_DIR"})
        setenv(Name, (Caches / Name).c_str(), 1);
      Workload Load(Program, At);
      // Under `prefer`, a loop that is meant for the host could take hours.
      if (std::string_view(Load.Offload) != "require")
        return writeFile(File, "0 0");
      const auto Call = Load.load(Program.buildProgram(
          *std::ranges::find(Load.recipes(), KFEName, &Recipe::Name)));
      uint64_t Calls = 0;
      double Total = 0;
      for (; Runs.Calls ? Calls < Runs.Calls
                        : Total < Seconds && Calls < MostCalls;
           ++Calls) {
        Load.reset();
        Total += secondsFor(Call);
        if (std::string Problem = Load.check(); !Problem.empty())
          throw std::runtime_error(Mode + (": " + Problem));
      }
      writeFile(File, std::to_string(Calls) + " " + std::to_string(Total));
    });
    double Total = 0;
    std::istringstream(readFile(File)) >> Runs.Calls >> Total;
    return Total;
  };
  Runs.Off = Run("off");
  if (!Runs.Calls)
    return Runs;
  Runs.First = Run("auto");
  // This waits for every kernel's build.
  Run("prefer");
  // The better of two, in turns, since the machine's speed drifts.
  Runs.Warm = Run("auto");
  Runs.Prefer = Run("prefer");
  Runs.Warm = std::min(Runs.Warm, Run("auto"));
  Runs.Prefer = std::min(Runs.Prefer, Run("prefer"));
  return Runs;
}

} // namespace kfe::bench
