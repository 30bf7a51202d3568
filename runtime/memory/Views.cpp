#include "runtime/memory/Views.h"
#include <cassert>

using namespace kfe::runtime;

constexpr size_t MaxViews = 64;

/// Drivers copy a buffer that is not aligned. The rounding stays within a page.
RangeSet Views::rangesFor(const Layout &L) const {
  uint64_t Step = Target.info().BufferAlignment;
  auto Round = [&](Range R) {
    return Range{alignDown(R.Begin, Step), alignUp(R.End, Step)};
  };
  RangeSet Ranges;
  for (Range R : L.Separate)
    Ranges.append(Round(R));
  return Ranges |= Round(L.Pool.hull());
}

bool Views::fits(const RangeSet &Ranges) const {
  return std::ranges::all_of(Ranges, [&](Range R) {
    return R.size() <= Target.info().MaxBufferBytes;
  });
}

bool Views::fits(const Layout &L) const { return fits(rangesFor(L)); }

bool Views::place(const Layout &L) {
  RangeSet Wanted = rangesFor(L);
  assert(fits(Wanted) && "the launch needs mirrors");
  auto IsCovered = [&](Range R) {
    return std::ranges::any_of(
        All, [&](const View &V) { return V.Host.contains(R); });
  };
  if (std::ranges::all_of(Wanted, IsCovered))
    return false;

  // A new view takes in the old ones that it overlaps. Launches on overlapping
  // ranges then end up sharing one, and stop replacing each other's.
  RangeSet Grown = Wanted;
  for (const View &V : All)
    if (Wanted.meets(V.Host))
      Grown |= V.Host;
  if (All.size() >= MaxViews || !fits(Grown)) {
    Target.finish();
    All.clear();
    Grown = Wanted;
  }
  for (Range R : Grown) {
    if (IsCovered(R))
      continue;
    auto IsInTheWay = [&](const View &V) { return V.Host.meets(R); };
    if (std::ranges::any_of(All, IsInTheWay))
      Target.finish();
    std::erase_if(All, IsInTheWay);
    All.push_back({R, Target.wrap(R), nullptr});
  }
  return true;
}

template <typename List> static auto &viewAt(List &All, uint64_t Address) {
  auto Found = std::ranges::find_if(All, [&](const auto &V) {
    return V.Host.contains({Address, Address + 1});
  });
  assert(Found != All.end() && "no view covers the address");
  return *Found;
}

Location Views::locate(uint64_t Address) const {
  const View &V = viewAt(All, Address);
  return {V.Buffer.get(), -V.Host.Begin};
}

cl_mem Views::table(uint64_t PoolAddress, LoopRecord &For) {
  View &V = viewAt(All, PoolAddress);
  const uint64_t Words[] = {1, V.Host.Begin, -V.Host.Begin};
  if (!V.Table)
    V.Table = Target.constant(Words, For);
  return V.Table.get();
}
