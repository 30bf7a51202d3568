#include "runtime/plan/Inspector.h"
#include "runtime/process/Chunks.h"
#include <utility>
#include <xxhash.h>

using namespace kfe::runtime;

/// With fewer of the loop's operations than this, a thread is not worth
/// starting.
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

/// Tries the next run, the latest few, and the first.
SpanCollector::Run *SpanCollector::guessRun(uint64_t Base) {
  constexpr size_t Window = 16;
  const size_t End = std::min(Latest + 2, Runs.size());
  for (size_t Back = 1; Back <= std::min(End, Window); ++Back)
    if (Runs[End - Back].Base == Base)
      return &Runs[Latest = End - Back];
  return !Runs.empty() && Runs[0].Base == Base ? &Runs[Latest = 0] : nullptr;
}

void SpanCollector::add(uint64_t Base, Range Touched) {
  constexpr size_t MaxRuns = 1 << 21;
  if (Touched.empty())
    return;
  if (Run *Same = guessRun(Base)) {
    if (!adjoins(Same->Touched, Touched))
      keep(std::exchange(*Same, {Base, Touched}));
    Same->Touched = Same->Touched.hull(Touched);
    return;
  }
  if (Runs.size() == MaxRuns)
    flush();
  Latest = Runs.size();
  Runs.push_back({Base, Touched});
}

void SpanCollector::keep(const Run &Ended) {
  extend(Spans, Ended.Touched);
  extend(Layout, Ended.Touched.hull({Ended.Base, Ended.Base + 1}));
}

void SpanCollector::flush() {
  for (const Run &Ended : Runs)
    keep(Ended);
  Runs.clear();
}

void SpanCollector::clear() {
  Runs.clear();
  Spans.clear();
  Layout.clear();
}

bool kfe_spans::hasSeen(std::span<const uint64_t> Key) {
  constexpr size_t FewestKeys = 64, MostKeys = 1 << 14;
  if (!SkipsRepeats)
    return false;
  if (Misses >= Seen.size() && Seen.size() < MostKeys)
    Seen.assign(std::max(4 * Seen.size(), FewestKeys), 0);
  XXH128_hash_t Hash = XXH3_128bits(Key.data(), Key.size_bytes());
  uint64_t &Slot = Seen[Hash.low64 & (Seen.size() - 1)];
  if (std::exchange(Slot, Hash.high64) == Hash.high64)
    return true;
  ++Misses;
  return false;
}

std::vector<kfe_range>
kfe::runtime::inspectorRanges(const kfe_loop &Loop,
                              std::span<const Range> Windows) {
  std::vector<kfe_range> Ranges(Loop.access_count, {UINT64_MAX, 0});
  for (Range Window : Windows)
    Ranges.push_back({Window.Begin, Window.End});
  Ranges.resize(2 * Loop.access_count, {0, UINT64_MAX});
  return Ranges;
}

static Inspection inspectPart(const kfe_loop &Loop,
                              const struct kfe_launch &Launch,
                              std::span<const Range> Windows, uint64_t First,
                              uint64_t Count) {
  Inspection Part;
  Part.Bounds = inspectorRanges(Loop, Windows);
  kfe_spans Spans;
  Spans.OfAccess.resize(Loop.access_count);
  Loop.inspect(&Launch, Part.Bounds.data(), &Spans, First, Count);
  for (SpanCollector &Done : Spans.OfAccess) {
    Done.flush();
    Part.PoolLayout |= RangeSet(std::move(Done.Layout));
    Part.Spans.emplace_back(std::move(Done.Spans));
  }
  return Part;
}

std::optional<Inspection>
kfe::runtime::runInspector(const kfe_loop &Loop,
                           const struct kfe_launch &Launch,
                           std::span<const Range> Windows) {
  std::vector<Inspection> Parts =
      mapChunks(Launch.counts[0], Launch.work / WorkPerThread,
                [&](uint64_t First, uint64_t Count) {
                  return inspectPart(Loop, Launch, Windows, First, Count);
                });
  for (const Inspection &Part : Parts)
    for (kfe_range Window : std::span(Part.Bounds).subspan(Loop.access_count))
      if (Window.end == 0)
        return std::nullopt;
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
