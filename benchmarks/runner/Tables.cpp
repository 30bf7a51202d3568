#include "benchmarks/runner/Tables.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace kfe::bench {

using Selection = std::vector<const Measurement *>;

std::string formatNumber(double Value) {
  std::ostringstream Out;
  int Decimals = Value > 0 ? 2 - std::floor(std::log10(Value)) : 0;
  Out << std::fixed << std::setprecision(std::max(Decimals, 0)) << Value;
  return Out.str();
}

static std::string percent(double Share) {
  return std::to_string(std::lround(Share * 100)) + "%";
}

static std::string ratio(double Value) { return formatNumber(Value) + "x"; }

static std::string megabytes(uint64_t Bytes) {
  return formatNumber(Bytes / 1e6);
}

static void addOnce(std::vector<std::string> &Names, const std::string &Name) {
  if (std::ranges::find(Names, Name) == Names.end())
    Names.push_back(Name);
}

/// Everyone who was timed against KFE.
static std::vector<std::string> opponents(const Selection &Programs) {
  std::vector<std::string> Names;
  for (const Measurement *M : Programs)
    for (const Entry &E : M->Entries)
      if (E.Name != KFEName && M->timed(E.Name))
        addOnce(Names, E.Name);
  return Names;
}

/// A table with a row for each program and a column for each of \p Names.
template <typename CellMaker>
static Table grid(std::string Title, const Selection &Programs,
                  const Row &Names, CellMaker Cell) {
  Table Result{std::move(Title), {{"program"}}};
  Result.Rows[0].insert(Result.Rows[0].end(), Names.begin(), Names.end());
  for (const Measurement *M : Programs) {
    Row &Cells = Result.Rows.emplace_back(Row{M->Program});
    for (const std::string &Name : Names)
      Cells.push_back(M->timed(Name) ? Cell(*M, *M->timed(Name)) : "");
  }
  return Result;
}

template <typename CellMaker>
static void addColumn(Table &To, const Selection &Programs, const char *Name,
                      CellMaker Cell) {
  To.Rows[0].push_back(Name);
  for (size_t I = 0; I < Programs.size(); ++I)
    To.Rows[I + 1].push_back(Cell(*Programs[I]));
}

static Row everyone(const Selection &Programs) {
  Row Names = opponents(Programs);
  Names.insert(Names.begin(), KFEName);
  return Names;
}

static Table times(const std::string &Scope, const Selection &Programs,
                   const Machine &Host) {
  Table Result =
      grid(Scope + ": median milliseconds and spread", Programs,
           everyone(Programs), [](auto &, const Entry &E) {
             return formatNumber(E.median() * 1e3) + " ±" + percent(E.spread());
           });
  addColumn(Result, Programs, "n",
            [](const Measurement &M) { return std::to_string(M.N); });
  addColumn(Result, Programs, "kfe's share of limit",
            [&](const Measurement &M) {
              std::optional<double> Share = M.shareOfLimit(Host);
              return Share ? percent(*Share) : "";
            });
  return Result;
}

static Table speedUps(const std::string &Scope, const Selection &Programs) {
  Table Result =
      grid(Scope + ": KFE's speed-up over each", Programs, opponents(Programs),
           [](auto &M, const Entry &E) { return ratio(*M.speedUp(E.Name)); });
  if (Programs.size() == 1)
    return Result;
  Row Means{"geometric mean"}, Worst{"worst"};
  for (const std::string &Name : opponents(Programs)) {
    std::vector<double> Logs;
    for (const Measurement *M : Programs)
      if (std::optional<double> Ratio = M->speedUp(Name))
        Logs.push_back(std::log(*Ratio));
    double Sum = std::accumulate(Logs.begin(), Logs.end(), 0.0);
    Means.push_back(ratio(std::exp(Sum / Logs.size())));
    Worst.push_back(ratio(std::exp(std::ranges::min(Logs))));
  }
  Result.Rows.insert(Result.Rows.end(), {Means, Worst});
  return Result;
}

static Table growth(const Selection &Usual, const Selection &Tenfold) {
  Table Result{"Growth from the usual size to ten times the work",
               {{"program", "kfe's time", "rival's time", "arrays",
                 "MB beyond the arrays, usual", "tenfold"}}};
  auto Beyond = [](const Measurement &M) {
    return megabytes(M.PeakBytes - std::min(M.PeakBytes, M.ArrayBytes));
  };
  for (const Measurement *Large : Tenfold)
    for (const Measurement *Small : Usual) {
      if (Small->Group != Large->Group || Small->Program != Large->Program)
        continue;
      auto Slowing = [&](const std::string &Name) {
        const Entry *From = Small->timed(Name), *To = Large->timed(Name);
        return From && To ? ratio(To->median() / From->median()) : "";
      };
      Result.Rows.push_back({Large->Program, Slowing(KFEName),
                             Slowing(Large->Entries[0].Name),
                             ratio(1.0 * Large->ArrayBytes / Small->ArrayBytes),
                             Beyond(*Small), Beyond(*Large)});
    }
  return Result;
}

/// KFE and the rivals that use the device.
static Row onDevice(const Selection &Programs) {
  Row Names{KFEName};
  for (const Measurement *M : Programs)
    for (const Entry &E : M->Entries)
      if (E.BytesCopied)
        addOnce(Names, E.Name);
  return Names;
}

static std::vector<Table> costs(const Selection &Programs) {
  Row Names = onDevice(Programs);
  Table Transfers = grid(
      "Megabytes copied per call with separate device memory", Programs, Names,
      [](auto &, const Entry &E) { return megabytes(E.BytesCopied); });
  addColumn(Transfers, Programs, "kfe's launches", [](const Measurement &M) {
    return std::to_string(M.KernelLaunches);
  });

  Table Builds = grid("Seconds to build: kernels with empty caches, then C",
                      Programs, Names, [](auto &, const Entry &E) {
                        return formatNumber(
                            std::max(E.FirstCallSeconds - E.median(), 0.0));
                      });
  for (auto [Heading, Name] :
       {std::pair{"kfe-cc", KFEName}, {"clang", "sequential"}})
    addColumn(Builds, Programs, Heading, [Name = Name](const Measurement &M) {
      const Entry *E = M.timed(Name);
      return E && E->CompileSeconds ? formatNumber(E->CompileSeconds) : "";
    });

  Table Lines =
      grid("Lines of code: the annotated program, and rivals' kernels",
           Programs, Names, [](auto &, const Entry &E) {
             return E.Lines ? std::to_string(E.Lines) : "";
           });
  return {Transfers, Builds, Lines};
}

static Table policy(const Selection &Programs) {
  Table Result{"The default policy: seconds for so many calls in a new process",
               {{"program", "calls", "off", "prefer", "auto", "over the better",
                 "auto's first run"}}};
  for (const Measurement *M : Programs)
    if (const auto [Calls, Off, Prefer, First, Warm] = M->Policy; Calls)
      Result.Rows.push_back(
          {M->Program, std::to_string(Calls), formatNumber(Off),
           formatNumber(Prefer), formatNumber(Warm),
           ratio(Warm / std::min(Off, Prefer)), formatNumber(First)});
  return Result;
}

static Table tests(const Report &Results) {
  Table Result{"Tests", {{"program", "result"}}};
  for (const Measurement &M : Results.Measurements)
    if (M.Size == TestSize)
      Result.Rows.push_back({M.Program, M.failed() ? "wrong" : "right"});
  return Result;
}

static Table checks(const Report &Results) {
  Table Result{"Results that are wrong or missing", {{"program", "problem"}}};
  for (const Measurement &M : Results.Measurements) {
    std::string Name = M.Program + " (" + M.Size + ")";
    if (!M.Error.empty())
      Result.Rows.push_back({Name, M.Error});
    for (const Entry &E : M.Entries)
      if (!E.Error.empty())
        Result.Rows.push_back({Name, E.Name + ": " + E.Error});
  }
  return Result;
}

std::vector<Table> tabulate(const Report &Results) {
  auto Select = [&](const std::string &Size, const std::string &Group = "") {
    Selection Programs;
    for (const Measurement &M : Results.Measurements)
      if (M.Size == Size && (Group.empty() || M.Group == Group) &&
          M.timed(KFEName))
        Programs.push_back(&M);
    return Programs;
  };
  Row Groups, SizeNames;
  for (const Measurement &M : Results.Measurements) {
    addOnce(Groups, M.Group);
    if (M.Size != TestSize)
      addOnce(SizeNames, M.Size);
  }

  std::vector<Table> Tables;
  for (const std::string &Group : Groups)
    for (const std::string &Size : SizeNames) {
      std::string Scope = Group;
      Scope.append(", ").append(Size).append(" size");
      Tables.push_back(times(Scope, Select(Size, Group), Results.Host));
      if (Size != "tenfold" && !Select(Size, Group).empty())
        Tables.push_back(speedUps(Scope, Select(Size, Group)));
    }
  Tables.push_back(growth(Select("usual"), Select("tenfold")));
  // Only a program's first size finds the caches empty.
  if (!SizeNames.empty()) {
    Tables.push_back(policy(Select(SizeNames[0])));
    std::ranges::move(costs(Select(SizeNames[0])), std::back_inserter(Tables));
  }
  Tables.push_back(tests(Results));
  Tables.push_back(checks(Results));
  std::erase_if(Tables, [](const Table &T) { return T.Rows.size() == 1; });
  return Tables;
}

std::string summarise(const Machine &Host) {
  std::string Text = Host.Device + " (" + Host.Driver + ")";
  if (Host.Flops)
    Text += ": reads " + formatNumber(Host.ReadBytes / 1e9) + " GB/s, triad " +
            formatNumber(Host.TriadBytes / 1e9) + " GB/s, FMA peak " +
            formatNumber(Host.Flops / 1e9) + " GFLOP/s";
  return Text;
}

/// The number of characters in UTF-8 text.
static size_t width(const std::string &Text) {
  return std::ranges::count_if(Text, [](char C) { return (C & 0xc0) != 0x80; });
}

static void print(std::ostream &Out, const Table &T) {
  std::vector<size_t> Widths(T.Rows[0].size(), 2);
  for (const Row &Cells : T.Rows)
    for (size_t I = 0; I < Cells.size(); ++I)
      Widths[I] = std::max(Widths[I], width(Cells[I]));
  std::vector<Row> Rows = T.Rows;
  Row &Rule = *Rows.emplace(Rows.begin() + 1);
  for (size_t Width : Widths)
    Rule.push_back(std::string(Width - 1, '-') + (Rule.empty() ? '-' : ':'));

  Out << "\n### " << T.Title << "\n\n";
  for (const Row &Cells : Rows) {
    for (size_t I = 0; I < Cells.size(); ++I) {
      std::string Padding(Widths[I] - width(Cells[I]), ' ');
      Out << "| " << (I == 0 ? Cells[I] + Padding : Padding + Cells[I]) << ' ';
    }
    Out << "|\n";
  }
}

std::string toMarkdown(const Report &Results) {
  std::ostringstream Out;
  Out << summarise(Results.Host) << '\n';
  for (const Table &T : tabulate(Results))
    print(Out, T);
  return Out.str();
}

} // namespace kfe::bench
