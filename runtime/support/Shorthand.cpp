#include "runtime/support/Shorthand.h"
#include "kfe/packing.h"
#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <utility>
#include <vector>

namespace {
/// Where the expanded text has a name.
struct Name {
  size_t Begin, Length;
};
} // namespace

/// Unlike std::isalnum, it does not depend on the program's locale.
static bool isInWord(char C) {
  return ('a' <= C && C <= 'z') || ('A' <= C && C <= 'Z') ||
         ('0' <= C && C <= '9') || C == '_';
}

std::optional<std::string> kfe::runtime::fromShorthand(std::string_view Text) {
  std::string Source;
  // The latest is last.
  std::vector<Name> Names;
  std::unordered_map<std::string, uint64_t> LatestNumbers;
  size_t Skipped = 0;
  for (const unsigned char Code : Text) {
    if (Code == KFE_NEW_NAME || Code == KFE_NEXT_NAME) {
      const size_t Begin =
          Source.rend() -
          std::find_if_not(Source.rbegin(), Source.rend(), isInWord);
      const size_t Digits =
          std::max(Begin, Source.find_last_not_of("0123456789") + 1);
      uint64_t &Latest =
          LatestNumbers.try_emplace(Source.substr(Begin, Digits - Begin), 1)
              .first->second;
      if (Code == KFE_NEXT_NAME)
        Source += std::to_string(++Latest);
      else
        std::from_chars(&Source[Digits], &Source[Source.size()], Latest);
      Names.push_back({Begin, Source.size() - Begin});
    } else if (Code == KFE_FAR_NAME) {
      Skipped += KFE_FAR_PLACES;
    } else if (Code >= KFE_KNOWN_NAME) {
      const size_t Place = std::exchange(Skipped, 0) + Code - KFE_KNOWN_NAME;
      if (Place >= Names.size())
        return std::nullopt;
      std::rotate(Names.end() - Place - 1, Names.end() - Place, Names.end());
      Source.append(Source, Names.back().Begin, Names.back().Length);
    } else {
      Source += char(Code);
    }
  }
  return Source;
}
