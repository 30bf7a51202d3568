#include "runtime/support/Ranges.h"
#include <cassert>

using namespace kfe::runtime;

static bool beginsEarlier(Range A, Range B) { return A.Begin < B.Begin; }

RangeSet::RangeSet(std::vector<Range> Unordered) {
  if (!std::is_sorted(Unordered.begin(), Unordered.end(), beginsEarlier))
    std::sort(Unordered.begin(), Unordered.end(), beginsEarlier);
  for (Range R : Unordered)
    append(R);
}

uint64_t RangeSet::bytes() const {
  uint64_t Total = 0;
  for (Range R : Ranges)
    Total += R.size();
  return Total;
}

Range RangeSet::hull() const {
  return empty() ? Range{} : Range{Ranges.front().Begin, Ranges.back().End};
}

void RangeSet::append(Range Next) {
  if (Next.empty())
    return;
  assert((empty() || Ranges.back().Begin <= Next.Begin) &&
         "ranges must be appended in order");
  if (empty() || Ranges.back().End < Next.Begin)
    Ranges.push_back(Next);
  else
    Ranges.back().End = std::max(Ranges.back().End, Next.End);
}

std::span<const Range> RangeSet::meeting(Range Window) const {
  if (Window.empty())
    return {};
  auto First = std::partition_point(
      begin(), end(), [&](Range R) { return R.End <= Window.Begin; });
  if (First == end() || First->Begin >= Window.End)
    return {};
  return {First, std::partition_point(First, end(), [&](Range R) {
            return R.Begin < Window.End;
          })};
}

bool RangeSet::meets(const RangeSet &Other) const {
  if (count() < Other.count())
    return Other.meets(*this);
  return std::any_of(Other.begin(), Other.end(),
                     [&](Range R) { return meets(R); });
}

bool RangeSet::contains(Range Other) const {
  std::span<const Range> Found = meeting(Other);
  return Other.empty() || (!Found.empty() && Found.front().contains(Other));
}

bool RangeSet::contains(const RangeSet &Other) const {
  return *this == Other || std::all_of(Other.begin(), Other.end(),
                                       [&](Range R) { return contains(R); });
}

RangeSet RangeSet::operator|(const RangeSet &Other) const {
  std::vector<Range> Both(count() + Other.count());
  std::merge(begin(), end(), Other.begin(), Other.end(), Both.begin(),
             beginsEarlier);
  return RangeSet(std::move(Both));
}

RangeSet RangeSet::operator&(const RangeSet &Other) const {
  if (count() < Other.count())
    return Other & *this;
  RangeSet Common;
  for (Range Window : Other)
    for (Range R : meeting(Window))
      Common.append(R & Window);
  return Common;
}

RangeSet RangeSet::operator-(const RangeSet &Other) const {
  RangeSet Rest;
  for (Range R : Ranges) {
    for (Range Hole : Other.meeting(R)) {
      Rest.append({R.Begin, Hole.Begin});
      R.Begin = Hole.End;
    }
    Rest.append(R);
  }
  return Rest;
}

RangeSet &RangeSet::operator|=(const RangeSet &Other) {
  if (empty())
    *this = Other;
  else if (!contains(Other))
    *this = *this | Other;
  return *this;
}

RangeSet &RangeSet::operator-=(const RangeSet &Other) {
  if (meets(Other))
    *this = *this - Other;
  return *this;
}
