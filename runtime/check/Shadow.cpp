#include "runtime/check/Shadow.h"

using namespace kfe::runtime;

/// A copy is as aligned as any scalar in the original.
constexpr uint64_t Alignment = 16;

Shadow::Shadow(const RangeSet &Watched, unsigned Shift, uint64_t Work)
    : Shift(Shift) {
  for (Range Part : Watched)
    Regions.append(
        {alignDown(Part.Begin, Alignment), alignUp(Part.End, Alignment)});
  uint64_t Size = 0;
  for (Range Region : Regions) {
    Offsets.push_back(Size);
    Size += Region.size();
  }
  if (Size == 0)
    return;
  Values = Pages(Size);
  Cells = Pages((Size >> Shift) * sizeof(Cell));
  // Page faults would be much of the cost, but a huge page is wasted on a
  // launch that touches few of its elements.
  if (Work >= Size >> Shift)
    for (const Pages *Part : {&Values, &Cells})
      preferHugePages(Part->range());
}

Shadow::View Shadow::view(Range Part) const {
  Part.Begin = alignUp(Part.Begin, uint64_t(1) << Shift);
  const Range &Region =
      *std::ranges::lower_bound(Regions, Part.Begin, {}, &Range::End);
  uint64_t Offset =
      Offsets[&Region - &*Regions.begin()] + Part.Begin - Region.Begin;
  return {Part, Values.data() + Offset,
          reinterpret_cast<Cell *>(Cells.data()) + (Offset >> Shift)};
}
