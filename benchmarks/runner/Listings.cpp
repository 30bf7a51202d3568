#include "benchmarks/runner/Listings.h"

#include "benchmarks/runner/System.h"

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

/// The loop at \p Line, with its KFE pragmas. Indentation tells where it ends.
static std::string loopAt(const Path &File, size_t Line) {
  std::vector<std::string> Lines = splitLines(readFile(File));
  auto Indent = [&](size_t I) { return Lines[I].find_first_not_of(" \t"); };
  auto StartsWith = [&](size_t I, char C) {
    return Indent(I) != std::string::npos && Lines[I][Indent(I)] == C;
  };
  size_t Head = Line - 1;
  while (Head < Lines.size() && StartsWith(Head, '#'))
    ++Head;
  if (Head >= Lines.size())
    return "";
  size_t First = Head, End = Head + 1;
  while (First > 0 && StartsWith(First - 1, '#'))
    --First;
  while (End < Lines.size() && (Indent(End) > Indent(Head) ||
                                StartsWith(End, '#') || StartsWith(End, '{')))
    ++End;
  if (End < Lines.size() && Indent(End) == Indent(Head) && StartsWith(End, '}'))
    ++End;
  else // Those pragmas are the next loop's.
    while (End > Head + 1 &&
           (Lines[End - 1].empty() || StartsWith(End - 1, '#')))
      --End;

  std::string Text;
  for (size_t I = First; I < End; ++I)
    if (!isOpenMPPragma(Lines[I]))
      Text += Lines[I].substr(
                  Lines[I].empty() ? 0 : std::min(Indent(I), Indent(Head))) +
              '\n';
  return Text;
}

std::vector<Listing> pairLoopsWithKernels(const std::string &Kernels) {
  static const std::regex Heading(R"(^// (.*?):(\d+): )");
  std::vector<Listing> Listings;
  for (const std::string &Line : splitLines(Kernels)) {
    if (std::smatch Match; std::regex_search(Line, Match, Heading)) {
      Path File = Match.str(1);
      std::string Place = File.filename().string() + ":" + Match.str(2);
      if (Listings.empty() || Listings.back().Place != Place)
        Listings.push_back({Place,
                            std::filesystem::exists(File)
                                ? loopAt(File, std::stoul(Match[2]))
                                : "",
                            ""});
      Listings.back().Kernel +=
          "// " + Place + ": " + Match.suffix().str() + '\n';
    } else if (!Listings.empty()) {
      Listings.back().Kernel += Line + '\n';
    }
  }
  return Listings;
}

} // namespace kfe::bench
