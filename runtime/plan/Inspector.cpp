#include "runtime/plan/Inspector.h"
#include "runtime/support/Shares.h"
#include <utility>
#include <xxhash.h>

using namespace kfe::runtime;

/// The least of a loop's operations that a thread of its own repays.
constexpr uint64_t WorkPerThread = 1 << 22;

static bool adjoins(Range A, Range B) {
  return A.Begin <= B.End && B.Begin <= A.End;
}

/// Reports may repeat endlessly, so the list is merged before it grows.
static void extend(std::vector<Range> &List, Range Next) {
  if (!List.empty() && adjoins(List.back(), Next)) {
    List.back() = List.back().hull(Next);
    return;
  }
  if (List.size() == List.capacity() && List.size() >= 1 << 16) {
    RangeSet Merged(std::move(List));
    List.assign(Merged.begin(), Merged.end());
    List.reserve(std::max<size_t>(2 * List.size(), 1 << 16));
  }
  List.push_back(Next);
}

void kfe_spans::add(uint64_t Access, uint64_t Base, Range Touched) {
  Run &Current = Runs[Access];
  if (Base != Current.Base || !adjoins(Current.Touched, Touched))
    endRun(Access);
  Current = {Base, Current.Touched.hull(Touched)};
}

void kfe_spans::endRun(uint64_t Access) {
  auto [Base, Touched] = std::exchange(Runs[Access], {});
  if (Touched.empty())
    return;
  extend(OfAccess[Access], Touched);
  extend(Layout, Touched.hull({Base, Base + 1}));
}

bool kfe_spans::hasSeen(std::span<const uint64_t> Key) {
  constexpr size_t FewestKeys = 64, MostKeys = 1 << 14;
  if (Misses >= Seen.size() && Seen.size() < MostKeys)
    Seen.assign(std::max(4 * Seen.size(), FewestKeys), 0);
  XXH128_hash_t Hash = XXH3_128bits(Key.data(), Key.size_bytes());
  uint64_t &Slot = Seen[Hash.low64 & (Seen.size() - 1)];
  if (std::exchange(Slot, Hash.high64) == Hash.high64)
    return true;
  ++Misses;
  return false;
}

static Inspection inspectPart(const kfe_loop &Loop,
                              const struct kfe_launch &Launch, uint64_t First,
                              uint64_t Count) {
  Inspection Part;
  Part.Bounds.assign(Loop.access_count, {UINT64_MAX, 0});
  kfe_spans Spans(Loop.access_count);
  Loop.inspect(&Launch, Part.Bounds.data(), &Spans, First, Count);
  for (uint64_t Access = 0; Access < Loop.access_count; ++Access)
    Spans.endRun(Access);
  Part.PoolLayout = RangeSet(std::move(Spans.Layout));
  for (std::vector<Range> &Touched : Spans.OfAccess)
    Part.Spans.emplace_back(std::move(Touched));
  return Part;
}

Inspection kfe::runtime::runInspector(const kfe_loop &Loop,
                                      const struct kfe_launch &Launch) {
  std::vector<Inspection> Parts =
      inShares(Launch.counts[0], Launch.work / WorkPerThread,
               [&](uint64_t First, uint64_t Count) {
                 return inspectPart(Loop, Launch, First, Count);
               });
  Inspection Whole = std::move(Parts.front());
  for (const Inspection &Part : std::span(Parts).subspan(1)) {
    Whole.PoolLayout |= Part.PoolLayout;
    for (uint64_t K = 0; K < Loop.access_count; ++K) {
      Whole.Spans[K] |= Part.Spans[K];
      Whole.Bounds[K] = {std::min(Whole.Bounds[K].begin, Part.Bounds[K].begin),
                         std::max(Whole.Bounds[K].end, Part.Bounds[K].end)};
    }
  }
  return Whole;
}
