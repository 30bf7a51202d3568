#include "benchmarks/runner/Options.h"

#include "benchmarks/runner/Html.h"
#include "runtime/device/DeviceList.h"

#include <cmath>
#include <cstdlib>
#include <getopt.h>
#include <iostream>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace kfe::bench {

static constexpr const char *Help = R"(usage: kfe-bench [options] [FOLDER...]

Times KFE against sequential C, OpenMP and hand-written OpenCL, checks every
result, and prints Markdown tables. A benchmark is a folder with a bench.cpp;
with no FOLDER, KFE's own are run.

  --filter=REGEX    only benchmarks whose GROUP/NAME matches
  --list            print the benchmarks' names
  --size=LIST       of usual, odd, tenfold, quick (default: the first three)
  --against=LIST    the contestants to run beside KFE, such as sequential,
                    openmp, portable, tuned, or policy for the runs under each
                    KFE_OFFLOAD (default: all)
  --without=LIST    for each of these transformations that changes a program's
                    kernels, add a contestant: KFE with it switched off
  --seconds=TIME    about how long to time each contestant (default: 0.5)
  --quick           check results at a small size, and time nothing
  --check           the same at the sizes asked for
  --deadline=TIME   begin no benchmark after so many seconds
  --tests=FOLDER    first run each program there that has a NAME.expected
  --keep=FOLDER     keep the compiled benchmarks there, and reuse them
  --build-only      compile the contestants, and run nothing
  --march=CPU       the processor to compile for (default: native)
  --list-devices    print the devices that KFE_DEVICE can choose
  --json=FILE       write every measurement
  --html=FILE       write one page with charts, tables and kernels
  --svg=FILE        write the page's first chart alone
  --from=FILE       present the --json file of an earlier run
  --help, --version

KFE_DEVICE and KFE_MEMORY apply to KFE and the hand-written rivals alike.

Example: kfe-bench --filter=matrix-product --size=usual --against=tuned
)";

static std::set<std::string> splitList(const std::string &Text) {
  std::set<std::string> Items;
  std::istringstream In(Text);
  for (std::string Item; std::getline(In, Item, ',');)
    Items.insert(Item);
  return Items;
}

static std::vector<Size> parseSizes(const std::string &Text) {
  std::set<std::string> Names = splitList(Text);
  std::vector<Size> Chosen;
  for (Size Known : {UsualSize, OddSize, TenfoldSize, QuickSize})
    if (Names.erase(Known.Name))
      Chosen.push_back(Known);
  if (Chosen.empty() || !Names.empty())
    throw std::runtime_error("--size=" + Text +
                             ": the sizes are usual, odd, tenfold and quick");
  return Chosen;
}

static double parseSeconds(const std::string &Option, const char *Text) {
  char *End = nullptr;
  double Seconds = std::strtod(Text, &End);
  if (*End || !std::isfinite(Seconds) || Seconds <= 0)
    throw std::runtime_error("--" + Option + "=" + Text +
                             ": expected a positive number");
  return Seconds;
}

static std::function<bool(const std::string &)>
parseFilter(const std::string &Text) {
  try {
    return [Pattern = std::regex(Text)](const std::string &Name) {
      return std::regex_search(Name, Pattern);
    };
  } catch (const std::regex_error &Error) {
    throw std::runtime_error("--filter=" + Text + ": " + Error.what());
  }
}

[[noreturn]] static void printAndExit(const char *Text) {
  std::cout << Text;
  std::exit(EXIT_SUCCESS);
}

Options parseOptions(int Count, char **Arguments) {
  Options Given;
  struct Handler {
    const char *Name;
    int Argument;
    std::function<void()> Apply;
  };
  const std::vector<Handler> Handlers = {
      {"filter", required_argument,
       [&] { Given.Selects = parseFilter(optarg); }},
      {"list", no_argument, [&] { Given.ListOnly = true; }},
      {"size", required_argument,
       [&] { Given.SizesToRun = parseSizes(optarg); }},
      {"against", required_argument,
       [&] {
         Given.How.Against = splitList(optarg);
         Given.How.TimesPolicy = Given.How.Against.contains("policy");
       }},
      {"without", required_argument,
       [&] { Given.How.Without = splitList(optarg); }},
      {"seconds", required_argument,
       [&] { Given.How.Seconds = parseSeconds("seconds", optarg); }},
      {"quick", no_argument,
       [&] {
         Given.SizesToRun = {QuickSize};
         Given.How.Seconds = 0;
       }},
      {"check", no_argument, [&] { Given.How.Seconds = 0; }},
      {"deadline", required_argument,
       [&] { Given.Deadline = parseSeconds("deadline", optarg); }},
      {"tests", required_argument, [&] { Given.Tests = optarg; }},
      {"keep", required_argument,
       [&] { Given.Shop.Kept = std::filesystem::absolute(optarg); }},
      {"build-only", no_argument, [&] { Given.BuildOnly = true; }},
      {"march", required_argument, [&] { Given.Shop.Processor = optarg; }},
      {"list-devices", no_argument,
       [] {
         printAndExit(runtime::listDevices(runtime::findDevices(), std::nullopt)
                          .c_str());
       }},
      {"json", required_argument,
       [&] { Given.Outputs.push_back({optarg, toJSON}); }},
      {"html", required_argument,
       [&] {
         Given.Outputs.push_back({optarg, toHTML});
         Given.How.KeepListings = true;
       }},
      {"svg", required_argument,
       [&] { Given.Outputs.push_back({optarg, toSVG}); }},
      {"from", required_argument, [&] { Given.Earlier = optarg; }},
      {"help", no_argument, [] { printAndExit(Help); }},
      {"version", no_argument,
       [] { printAndExit("kfe-bench (KFE) " KFE_VERSION "\n"); }}};

  std::vector<option> Known(Handlers.size() + 1);
  for (size_t I = 0; I < Handlers.size(); ++I)
    Known[I] = {Handlers[I].Name, Handlers[I].Argument, nullptr, 0};
  opterr = 0;
  for (int Index = 0, Status = 0;
       (Status = getopt_long(Count, Arguments, "", Known.data(), &Index)) !=
       -1;) {
    if (Status != 0)
      throw std::runtime_error(
          "unknown or incomplete option '" +
          (optopt ? std::string{'-', char(optopt)} : Arguments[optind - 1]) +
          "'; see --help");
    Handlers[Index].Apply();
  }

  Given.Roots.assign(Arguments + optind, Arguments + Count);
  if (Given.Roots.empty())
    for (const char *Group :
         {"classic", "further", "nests", "products", "algorithms",
          "applications", "idioms", "overheads"})
      Given.Roots.push_back(bundled(Group));
  return Given;
}

} // namespace kfe::bench
