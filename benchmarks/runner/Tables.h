// A report's figures as tables, for the terminal, Markdown and HTML alike.

#ifndef KFE_BENCHMARKS_RUNNER_TABLES_H
#define KFE_BENCHMARKS_RUNNER_TABLES_H

#include "benchmarks/runner/Results.h"

#include <string>
#include <vector>

namespace kfe::bench {

using Row = std::vector<std::string>;

struct Table {
  std::string Title;
  std::vector<Row> Rows; ///< The first is the heading.
};

std::vector<Table> tabulate(const Report &Results);

/// One line on the device and its limits.
std::string summarise(const Machine &Host);

/// Three significant digits, with no exponent.
std::string formatNumber(double Value);

/// Markdown, padded so that it also reads well as plain text.
std::string toMarkdown(const Report &Results);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_TABLES_H
