#include "benchmarks/runner/Html.h"

#include "benchmarks/runner/Markup.h"
#include "benchmarks/runner/System.h"
#include "benchmarks/runner/Tables.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

namespace kfe::bench {

using Group = std::vector<const Measurement *>;

static constexpr int WideChart = 720, NarrowChart = 350;

/// The programs of each group, at the first size that was run.
static std::vector<Group> groupsOf(const Report &Results) {
  std::vector<Group> Groups;
  for (const Measurement &M : Results.Measurements) {
    if (M.Size != Results.Measurements[0].Size || !M.timed(KFEName))
      continue;
    if (Groups.empty() || Groups.back()[0]->Group != M.Group)
      Groups.emplace_back();
    Groups.back().push_back(&M);
  }
  return Groups;
}

static void printCharts(std::ostream &Out, const Report &Results) {
  Out << "<h2 id=speed>Speed</h2><p>Ratios of median times, from host arrays "
         "in to host arrays out. The thin lines span the quartiles.</p>\n";
  for (const Group &Programs : groupsOf(Results))
    Out << "<h3>" << escape(Programs[0]->Group) << "</h3><div class=wide>"
        << drawSpeedUps(Programs, WideChart) << "</div><div class=narrow>"
        << drawSpeedUps(Programs, NarrowChart) << "</div>\n";
}

static void printShares(std::ostream &Out, const Report &Results) {
  Out << "<h2 id=limits>Share of the machine's limit</h2><p>The time that the "
         "measured bandwidth or FMA peak allows, over KFE's time. Data that "
         "stays in a cache can pass 100%.</p><div class=shares>\n";
  for (const Group &Programs : groupsOf(Results))
    for (const Measurement *M : Programs)
      if (std::optional<double> Share = M->shareOfLimit(Results.Host))
        Out << "<span>" << escape(M->Program) << "</span><progress value='"
            << *Share << "'></progress><span>" << std::lround(*Share * 100)
            << "%</span>\n";
  Out << "</div>\n";
}

static void printTables(std::ostream &Out, const Report &Results) {
  Out << "<h2 id=tables>Times, transfers and lines of code</h2>\n";
  for (const Table &T : tabulate(Results)) {
    Out << "<h3>" << escape(T.Title) << "</h3><div class=scroll><table>\n";
    for (const Row &Cells : T.Rows) {
      Out << "<tr>";
      for (const std::string &Cell : Cells)
        Out << (&Cells == T.Rows.data() ? "<th>" : "<td>") << escape(Cell);
      Out << '\n';
    }
    Out << "</table></div>\n";
  }
}

static void printListings(std::ostream &Out, const Report &Results) {
  Out << "<h2 id=kernels>Loops and their kernels</h2>\n";
  const char *State = " open";
  for (const Measurement &M : Results.Measurements) {
    if (M.Listings.empty())
      continue;
    Out << "<details" << std::exchange(State, "") << "><summary>"
        << escape(M.Program) << "</summary>\n";
    for (const Listing &L : M.Listings)
      Out << "<h4>" << escape(L.Place) << "</h4><div class=pair><pre>"
          << escape(L.Loop) << "</pre><pre>" << escape(L.Kernel)
          << "</pre></div>\n";
    Out << "</details>\n";
  }
}

std::string toHTML(const Report &Results) {
  std::ostringstream Out;
  Out << "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport "
         "content='width=device-width,initial-scale=1'><title>KFE benchmarks"
         "</title><style>\n"
      << readFile(bundled("runner/report.css"))
      << "</style><h1>KFE benchmarks</h1><p>" << escape(summarise(Results.Host))
      << "</p><nav><a href=#speed>Speed</a> <a href=#limits>Limits</a> "
         "<a href=#tables>Tables</a> <a href=#kernels>Kernels</a></nav>\n";
  if (std::ranges::any_of(Results.Measurements, &Measurement::failed))
    Out << "<p class=failed>Some results are wrong or missing. The last table "
           "lists them, and the charts leave them out.</p>\n";
  printCharts(Out, Results);
  printShares(Out, Results);
  printTables(Out, Results);
  printListings(Out, Results);
  Out << "</html>\n";
  return Out.str();
}

std::string toSVG(const Report &Results) {
  std::vector<Group> Groups = groupsOf(Results);
  return drawSpeedUps(Groups.empty() ? Group() : Groups[0], WideChart);
}

} // namespace kfe::bench
