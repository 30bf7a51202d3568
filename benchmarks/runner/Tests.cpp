#include "benchmarks/runner/Tests.h"

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <unistd.h>

namespace kfe::bench {

/// A driver that hangs must not hold up the other tests.
constexpr unsigned MaxSeconds = 90;

static std::string firstDifference(const std::string &Got,
                                   const std::string &Wanted) {
  std::istringstream Ours(Got), Theirs(Wanted);
  while (Ours || Theirs) {
    std::string Line, Expected;
    std::getline(Ours, Line);
    std::getline(Theirs, Expected);
    if (Line != Expected)
      return "it printed '" + Line.append("', not '").append(Expected) + "'";
  }
  return "";
}

/// Returns what went wrong, if anything.
static std::string run(const Path &Program, const Path &Expected,
                       const Path &Output) {
  std::string Failure;
  try {
    isolate([&] {
      setenv("KFE_OFFLOAD", "require", 1);
      alarm(MaxSeconds);
      if (std::freopen(Output.c_str(), "w", stdout) &&
          dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
        execl(Program.c_str(), Program.c_str(), nullptr);
      throw std::runtime_error("cannot run " + Program.string());
    });
  } catch (const std::runtime_error &Error) {
    Failure = Error.what();
  }
  const std::string Difference =
      firstDifference(readFile(Output), readFile(Expected));
  return Difference.empty() ? Failure : Difference;
}

std::vector<Measurement> runTests(const Path &Folder, const Path &Scratch) {
  std::vector<Measurement> Results;
  for (const Path &File :
       std::set<Path>(std::filesystem::directory_iterator(Folder), {})) {
    if (File.extension() != ".expected")
      continue;
    Measurement &Test = Results.emplace_back();
    Test.Group = "tests";
    Test.Program = File.stem();
    Test.Size = TestSize;
    std::cerr << "test " << Test.Program;
    Test.Error = run(Folder / File.stem(), File, Scratch / "output");
    std::cerr << (Test.failed() ? " FAILED\n" : " ok\n");
  }
  return Results;
}

} // namespace kfe::bench
