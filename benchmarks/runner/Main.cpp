// kfe-bench: times KFE against other builds of a program and against
// hand-written OpenCL. It does not link LLVM, which some OpenCL drivers cannot
// share a process with.

#include "benchmarks/runner/Contest.h"
#include "benchmarks/runner/Limits.h"
#include "benchmarks/runner/Options.h"
#include "benchmarks/runner/Tables.h"
#include "benchmarks/runner/Tests.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <utility>

using namespace kfe::bench;

static std::vector<Folder> selectPrograms(const Options &Given,
                                          const Path &Scratch) {
  Workshop Shop = Given.Shop;
  Shop.Scratch = Scratch;
  std::vector<Folder> Programs;
  for (const Path &Root : Given.Roots)
    for (const Folder &Program : Folder::find(Root, Shop))
      if (Given.Selects(Program.group() + "/" + Program.name()))
        Programs.push_back(Program);
  if (Programs.empty())
    throw std::runtime_error("no benchmark matches the filter; see --list");
  return Programs;
}

/// The other contestants would take minutes at the tenfold size.
static Rules againstFastest(Rules How, const Measurement &Earlier) {
  const Entry *Fastest = nullptr;
  for (const Entry &E : Earlier.Entries)
    if (Earlier.timed(E.Name) && !E.ByKFE &&
        (!Fastest || E.median() < Fastest->median()))
      Fastest = &E;
  if (Fastest)
    How.Against = {Fastest->Name};
  return How;
}

static void measureSizes(const Folder &Program, const Options &Given,
                         Report &Results) {
  Rules How = Given.How;
  Measurement First;
  for (Size At : Given.SizesToRun) {
    if (At.Choice == TenfoldSize.Choice)
      How = againstFastest(How, First);
    Measurement Result = measure(Program, At, How);
    if (Result.N == 0 && !Result.failed())
      continue;
    std::cerr << (Result.failed() ? " FAILED\n" : " ok\n");
    Results.Measurements.push_back(Result);
    if (First.Entries.empty())
      First = Result;
    How.KeepListings = How.TimesPolicy = false;
  }
}

/// Raises the limits in \p Host to what the machine reaches now.
static void survey(Machine &Host, const Rules &How, const Path &Scratch) {
  Path File = Scratch / "machine.json";
  isolate(
      [&] { writeFile(File, toJSON({surveyMachine(How.Seconds > 0), {}})); });
  Machine Earlier = std::exchange(Host, parseReport(readFile(File)).Host);
  for (auto Limit :
       {&Machine::ReadBytes, &Machine::TriadBytes, &Machine::Flops})
    Host.*Limit = std::max(Host.*Limit, Earlier.*Limit);
}

static void warnOfUnknownNames(std::set<std::string> Names,
                               const Report &Results) {
  Names.erase("policy");
  for (const Measurement &M : Results.Measurements)
    for (const Entry &E : M.Entries)
      Names.erase(E.Name);
  for (const std::string &Name : Names)
    std::cerr << "kfe-bench: warning: --against: no contestant '" << Name
              << "' ran\n";
}

static Report runBenchmarks(const Options &Given) {
  TemporaryFolder Scratch;
  std::vector<Folder> Programs = selectPrograms(Given, Scratch.path());
  // Empty caches, so that a first call shows what building costs.
  for (const char *Name : {"XDG_CACHE_HOME", "KFE_CACHE_DIR", "POCL_CACHE_DIR"})
    setenv(Name, (Scratch.path() / Name).c_str(), 1);

  const auto Start = std::chrono::steady_clock::now();
  Report Results;
  if (!Given.Tests.empty())
    Results.Measurements = runTests(Given.Tests, Scratch.path());
  for (size_t I = 0; I < Programs.size(); ++I) {
    if (I != 0 && std::chrono::steady_clock::now() - Start >
                      std::chrono::duration<double>(Given.Deadline)) {
      std::cerr << "kfe-bench: warning: the deadline leaves out "
                << Programs.size() - I << " benchmarks\n";
      break;
    }
    // A shared machine's speed drifts, and one slow moment is not its limit.
    if (I % 8 == 0)
      survey(Results.Host, Given.How, Scratch.path());
    std::cerr << '[' << I + 1 << '/' << Programs.size() << "] "
              << Programs[I].group() << '/' << Programs[I].name() << '\n';
    measureSizes(Programs[I], Given, Results);
  }
  warnOfUnknownNames(Given.How.Against, Results);
  return Results;
}

static int run(const Options &Given) {
  if (Given.ListOnly) {
    for (const Folder &Program : selectPrograms(Given, {}))
      std::cout << Program.group() << '/' << Program.name() << '\n';
    return EXIT_SUCCESS;
  }
  if (Given.BuildOnly) {
    const TemporaryFolder Scratch;
    for (const Folder &Program : selectPrograms(Given, Scratch.path()))
      buildContestants(Program, Given.How);
    return EXIT_SUCCESS;
  }
  // Better to learn of a bad path now than after the run.
  for (const Output &File : Given.Outputs)
    checkWritable(File.Location);
  Report Results = Given.Earlier.empty() ? runBenchmarks(Given)
                                         : parseReport(readFile(Given.Earlier));
  std::cout << toMarkdown(Results);
  for (const Output &File : Given.Outputs)
    writeFile(File.Location, File.Render(Results));
  if (Results.Measurements.empty())
    throw std::runtime_error("no benchmark has the sizes asked for");
  if (std::ranges::any_of(Results.Measurements, &Measurement::failed))
    return EXIT_FAILURE;
  std::cout << "\nEvery result was checked and is right.\n";
  return EXIT_SUCCESS;
}

int main(int Count, char **Arguments) {
  try {
    return run(parseOptions(Count, Arguments));
  } catch (const std::exception &Error) {
    std::cerr << "kfe-bench: error: " << Error.what() << '\n';
    return EXIT_FAILURE;
  }
}
