// Every contestant of a benchmark is loaded into one process and works on the
// same arrays. Google Benchmark shuffles their calls together, so that drift in
// the machine's speed falls on all alike. Only the call is timed; resetting the
// arrays and checking the results are not.

#include "benchmarks/runner/Contest.h"

#include "benchmarks/runner/Listings.h"
#include "benchmarks/runner/OpenCLDevice.h"

#include "benchmarks/runner/Policy.h"
#include <algorithm>
#include <array>
#include <benchmark/benchmark.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <thread>
#include <unistd.h>

namespace kfe::bench {

namespace {

constexpr double FewestCalls = 3, MostCalls = 40;

/// OpenMP's idle threads spin for this long; by default it is 200 ms, in which
/// they would take cores from the next contestant.
constexpr std::chrono::milliseconds SpinTime(2);

struct Contestant {
  Entry Figures;
  std::function<void()> Call;
  bool UsesOpenCL = true;
};

/// Gives each timed call to its contestant, and shows progress.
class Collector : public benchmark::BenchmarkReporter {
public:
  explicit Collector(std::deque<Contestant> &Field) : Field(Field) {}

  bool ReportContext(const Context &) override { return true; }

  void ReportRuns(const std::vector<Run> &Runs) override {
    for (const Run &R : Runs)
      for (Contestant &C : Field)
        if (R.run_type == Run::RT_Iteration &&
            R.run_name.function_name == C.Figures.Name)
          C.Figures.Seconds.push_back(R.real_accumulated_time);
    std::fputc('.', stderr);
  }

private:
  std::deque<Contestant> &Field;
};

class Contest {
public:
  Contest(const Folder &Program, Workload &Load, const Rules &How)
      : Program(Program), Load(Load), How(How) {}

  std::vector<Entry> run() {
    setenv("KMP_BLOCKTIME", std::to_string(SpinTime.count()).c_str(), 0);
    // The first contestant gives the reference results, so KFE's go last.
    enterBuilds(Compiler::Clang);
    enterRivals();
    if (Field.empty())
      enterBuild(Load.recipes().front());
    enterBuilds(Compiler::KFE);
    enterAblations();

    if (How.Seconds > 0)
      wakeCompiler();
    for (Contestant &C : Field) {
      std::fprintf(stderr, " %s", C.Figures.Name.c_str());
      C.Figures.FirstCallSeconds = callAndCheck(C);
    }
    if (How.Seconds > 0)
      timeAll();
    std::vector<Entry> Entries;
    for (Contestant &C : Field) {
      std::ranges::sort(C.Figures.Seconds);
      Entries.push_back(C.Figures);
    }
    return Entries;
  }

private:
  void enterBuild(const Recipe &Build) {
    Contestant &C = Field.emplace_back();
    C.Figures.Name = Build.Name;
    C.UsesOpenCL = C.Figures.ByKFE = Build.With == Compiler::KFE;
    if (!Program.isBuilt(Build))
      C.Figures.CompileSeconds =
          secondsFor([&] { Program.buildProgram(Build); });
    C.Call = Load.load(Program.buildProgram(Build));
    C.Figures.Lines = countCodeLines(Program.programText());
  }

  void enterBuilds(Compiler With) {
    for (const Recipe &Build : Load.recipes())
      if (Build.With == With && How.wants(Build.Name))
        enterBuild(Build);
  }

  void enterAblations() {
    if (How.Without.empty())
      return;
    const std::string Usual = Program.kernels();
    for (const std::string &Name : How.Without) {
      Recipe Build{
          "without-" + Name, Compiler::KFE, {"-mllvm", "-kfe-disable=" + Name}};
      if (Program.kernels(Build.Flags) != Usual)
        enterBuild(Build);
    }
  }

  void enterRivals() {
    for (const Workload::Rival &Rival : Load.rivals()) {
      if (!How.wants(Rival.Name))
        continue;
      Contestant &C = Field.emplace_back();
      C.Figures.Name = Rival.Name;
      Path Kernels = Program.file(Rival.Name + ".cl");
      if (std::filesystem::exists(Kernels))
        C.Figures.Lines = countCodeLines(readFile(Kernels));
      std::shared_ptr<OpenCLDevice> Target = OpenCLDevice::open(Kernels);
      C.Call = [&C, &Rival, Target] {
        C.Figures.BytesCopied = Target->run(Rival.Run);
      };
    }
  }

  /// The first build in a process also loads the driver's compiler, which no
  /// one contestant should pay for. A new name keeps the build out of caches.
  void wakeCompiler() const {
    std::string Name = "idle" + std::to_string(getpid());
    Path File = Program.product("idle.cl");
    writeFile(File, "kernel void " + Name + "(void) {}\n");
    OpenCLDevice::open(File)->run(
        [&](Device &D) { D.launch(Name.c_str(), {1}, {1}); });
  }

  double callAndCheck(Contestant &C) {
    std::this_thread::sleep_for(SpinTime);
    Load.reset();
    double Seconds = secondsFor(C.Call);
    if (C.Figures.Error.empty())
      C.Figures.Error = Load.check();
    return Seconds;
  }

  void timeAll() {
    std::string Name = "kfe-bench";
    std::string Flag = "--benchmark_enable_random_interleaving=true";
    std::array Arguments{Name.data(), Flag.data()};
    int Count = Arguments.size();
    benchmark::Initialize(&Count, Arguments.data());

    for (Contestant &C : Field) {
      if (!C.Figures.Error.empty())
        continue;
      // A first call on the device is mostly the building of kernels.
      double Estimate =
          C.UsesOpenCL ? callAndCheck(C) : C.Figures.FirstCallSeconds;
      auto TimeOneCall = [this, &C](benchmark::State &State) {
        while (State.KeepRunning())
          State.SetIterationTime(callAndCheck(C));
      };
      benchmark::RegisterBenchmark(C.Figures.Name.c_str(), TimeOneCall)
          ->UseManualTime()
          ->Iterations(1)
          ->Repetitions(
              std::clamp(How.Seconds / Estimate, FewestCalls, MostCalls));
    }
    Collector Reporter(Field);
    benchmark::RunSpecifiedBenchmarks(&Reporter);
  }

  const Folder &Program;
  Workload &Load;
  const Rules &How;
  std::deque<Contestant> Field; // A deque, because calls refer to elements.
};

} // namespace

/// Calls KFE's build once, with nothing else in the process. Returns the
/// peak resident bytes.
static uint64_t runAlone(const Folder &Program, Size At,
                         const std::function<void()> &Prepare) {
  return isolate([&] {
    Prepare();
    Workload Load(Program, At);
    for (const Recipe &Build : Load.recipes())
      if (Build.Name == KFEName)
        Load.load(Program.buildProgram(Build))();
  });
}

/// Adds what only a process of KFE's own can show: transfers and memory.
static void profileKFE(const Folder &Program, Size At, Measurement &Result) {
  Path File = Program.product("profile.json");
  std::filesystem::remove(File);
  runAlone(Program, At, [&] {
    setenv("KFE_MEMORY", "copy", 1);
    setenv("KFE_PROFILE", File.c_str(), 1);
  });
  Result.PeakBytes = runAlone(Program, At, [] {});
  if (!std::filesystem::exists(File))
    return; // No annotated loop ran.
  Profile Run = parseProfile(readFile(File));
  Result.KernelLaunches = Run.KernelLaunches;
  std::ranges::find(Result.Entries, KFEName, &Entry::Name)->BytesCopied =
      Run.BytesCopied;
}

void buildContestants(const Folder &Program, const Rules &How) {
  isolate([&] {
    const Workload Load(Program, QuickSize);
    // The first is the reference if no other contestant is.
    for (const Recipe &Build : Load.recipes())
      if (How.wants(Build.Name) || &Build == &Load.recipes().front())
        Program.buildProgram(Build);
  });
}

Measurement measure(const Folder &Program, Size At, const Rules &How) {
  Measurement Result;
  Result.Group = Program.group();
  Result.Program = Program.name();
  Result.Size = At.Name;
  try {
    Path File = Program.product("result.json");
    isolate([&] {
      Workload Load(Program, At);
      Result.N = Load.n();
      Result.Needs = Load.Needs;
      Result.ArrayBytes = Load.arrayBytes();
      if (Result.N) {
        std::fprintf(stderr, "  %s size:", At.Name);
        Result.Entries = Contest(Program, Load, How).run();
      }
      writeFile(File, toJSON({{}, {Result}}));
    });
    Result = parseReport(readFile(File)).Measurements.front();
    if (Result.N && How.Seconds > 0)
      profileKFE(Program, At, Result);
    if (Result.N && How.Seconds > 0 && How.TimesPolicy)
      Result.Policy = timePolicy(Program, At, 2 * How.Seconds);
    if (Result.N && How.KeepListings)
      Result.Listings = pairLoopsWithKernels(Program.kernels());
  } catch (const std::exception &Error) {
    Result.Error = Error.what();
  }
  return Result;
}

} // namespace kfe::bench
