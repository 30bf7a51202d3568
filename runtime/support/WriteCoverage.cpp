#include "runtime/support/WriteCoverage.h"
#include <bit>
#include <cassert>
#include <ranges>

using namespace kfe::runtime;

constexpr uint64_t WordBits = 64;

static auto meeting(auto &Sections, Range Bytes) {
  return std::ranges::subrange(Sections.upper_bound(Bytes.Begin),
                               Sections.end()) |
         std::views::values | std::views::take_while([Bytes](const auto &S) {
           return S.Bytes.meets(Bytes);
         });
}

void WriteCoverage::track(Range Bytes) {
  assert(!Bytes.empty() && meeting(Sections, Bytes).empty() &&
         "tracked sections must not overlap");
  Sections[Bytes.End] = {
      Bytes, std::vector<uint64_t>(divideUp(Bytes.size(), WordBits))};
}

void WriteCoverage::markWritten(const RangeSet &Written, uint64_t Width) {
  for (Range Part : Written)
    markWritten(Part, Width);
}

void WriteCoverage::markWritten(Range Written, uint64_t Width) {
  for (Section &S : meeting(Sections, Written)) {
    S.Width = std::max(S.Width, Width);
    for (Range Bits = (Written & S.Bytes).shifted(-S.Bytes.Begin);
         !Bits.empty();) {
      uint64_t First = Bits.Begin % WordBits;
      uint64_t Count = std::min(WordBits - First, Bits.size());
      S.IsWritten[Bits.Begin / WordBits] |= UINT64_MAX >> (WordBits - Count)
                                                              << First;
      Bits.Begin += Count;
    }
  }
}

uint64_t WriteCoverage::Section::find(uint64_t From, bool Wanted) const {
  for (uint64_t Bit = From - Bytes.Begin; Bit < Bytes.size();
       Bit = alignUp(Bit + 1, WordBits)) {
    uint64_t Word = IsWritten[Bit / WordBits];
    if (uint64_t Found = (Wanted ? Word : ~Word) >> Bit % WordBits)
      return std::min(Bytes.Begin + Bit + std::countr_zero(Found), Bytes.End);
  }
  return Bytes.End;
}

std::optional<uint64_t> WriteCoverage::firstGapIn(Range Bytes) const {
  for (const Section &S : meeting(Sections, Bytes))
    for (Range Rest = Bytes & S.Bytes; !Rest.empty();) {
      uint64_t Gap = S.find(Rest.Begin, false);
      Rest.Begin = S.find(Gap, true);
      if (Gap < Rest.End && Rest.Begin - Gap >= S.Width)
        return Gap;
    }
  return std::nullopt;
}
