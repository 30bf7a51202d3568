#include "runtime/memory/Exposure.h"
#include "runtime/support/HostMemory.h"
#include <cstring>

using namespace kfe::runtime;

constexpr uint64_t PatternBytes = 256 << 10;

/// A NaN as `float` and as `double`, which no arithmetic gives.
static const char *pattern() {
  static const auto *Words =
      new std::vector<uint32_t>(PatternBytes / 4, 0xfff5a3d7);
  return reinterpret_cast<const char *>(Words->data());
}

/// Calls Visit(part of \p Host, its markers).
template <typename Visitor>
static void forEachPart(const RangeSet &Host, Visitor Visit) {
  for (Range Rest : Host)
    while (!Rest.empty()) {
      const uint64_t Phase = Rest.Begin % PatternBytes;
      const Range Part = Rest & Range::at(Rest.pointer(), PatternBytes - Phase);
      Visit(Part, pattern() + Phase);
      Rest.Begin = Part.End;
    }
}

void Exposure::add(const RangeSet &Copies, const RangeSet &SureResults) {
  forEachPart(SureResults - Marked, [](Range Part, const char *Markers) {
    std::memcpy(Part.pointer(), Markers, Part.size());
  });
  Exposed |= Copies;
  Marked |= SureResults;
}

RangeSet Exposure::overwrittenIn(const RangeSet &Host) const {
  RangeSet Overwritten;
  forEachPart(Marked & Host, [&](Range Part, const char *Markers) {
    for (Range Changed : changedWords(Part, Markers))
      Overwritten.append(Changed);
  });
  return Overwritten;
}
