#include "benchmarks/runner/Listings.h"

#include <algorithm>
#include <regex>
#include <sstream>

namespace kfe::bench {

static std::vector<std::string> splitLines(const std::string &Text) {
  std::vector<std::string> Lines;
  std::istringstream In(Text);
  for (std::string Line; std::getline(In, Line);)
    Lines.push_back(Line.ends_with('\r') ? Line.substr(0, Line.size() - 1)
                                         : Line);
  return Lines;
}

static bool isOpenMPPragma(const std::string &Line) {
  static const std::regex Pragma(R"(^\s*#\s*pragma\s+omp\b)");
  return std::regex_search(Line, Pragma);
}

static bool isKFEPragma(const std::string &Line) {
  static const std::regex Pragma(R"(^\s*#\s*pragma\s+kfe\b)");
  return std::regex_search(Line, Pragma);
}

bool hasOpenMPPragma(const std::string &Source) {
  return std::ranges::any_of(splitLines(Source), isOpenMPPragma);
}

std::string withoutKFEPragmas(const std::string &Source) {
  static const std::regex Collapse(R"( collapse\(\d+\))");
  std::string Result, Pragma;
  for (const std::string &Line : splitLines(Source)) {
    if (isKFEPragma(Line) || Pragma.ends_with('\\')) {
      Pragma += Line;
    } else {
      std::smatch Clause;
      if (isOpenMPPragma(Line) && Line.find("collapse") == std::string::npos &&
          std::regex_search(Pragma, Clause, Collapse))
        Result += std::regex_replace(Line, std::regex(R"(\bfor( simd)?\b)"),
                                     "$&" + Clause.str());
      else
        Result += Line;
      Pragma.clear();
    }
    Result += '\n';
  }
  return Result;
}

unsigned countCodeLines(const std::string &Source) {
  static const std::regex NoCode(R"(^\s*($|//|/\*|\* |\*/))");
  return std::ranges::count_if(splitLines(Source), [](const std::string &Line) {
    return !std::regex_search(Line, NoCode) && !isOpenMPPragma(Line);
  });
}

std::vector<Listing> pairLoopsWithKernels(const std::string &Name,
                                          const std::string &Source,
                                          const std::string &Kernels) {
  return {{Name, Source, Kernels}};
}

} // namespace kfe::bench
