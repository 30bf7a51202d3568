// A logical clock ticks whenever an iteration of any parallel loop begins. An
// earlier access is concurrent with the current one if it belongs to an earlier
// iteration of a parallel loop that is still running: that is, if its time lies
// between the start of that loop and the start of its current iteration. A cell
// of the shadow keeps the time of just one earlier use. It is replaced only by
// a use that is ordered after it, since whatever could conflict with the old
// use can then conflict with the new.
//
// Most accesses never call this file. Generated code tests each against its
// site's window, a range that it may use freely. Memory that the loop cannot
// write is always in a window. So is a run of consecutive elements in an inner
// loop, once all of them have been recorded together.

#include "runtime/check/DryRun.h"
#include <array>
#include <bit>
#include <cassert>
#include <cstring>

using namespace kfe::runtime;

static Shadow shadowFor(const Assertions &Asserted) {
  RangeSet Watched;
  for (const ArrayAssertions &Array : Asserted.Arrays)
    if (Array.IsWatched)
      Watched |= Array.Allowed;
  uint64_t Multiples = sizeof(uint64_t);
  for (const kfe_site &Site : Asserted.sites())
    if (Asserted.Arrays[Site.array].IsWatched)
      Multiples |= Site.size | Site.alignment;
  return {Watched, static_cast<unsigned>(std::countr_zero(Multiples)),
          Asserted.Launch.work};
}

DryRun::DryRun(const Assertions &Asserted, bool KnowsValues)
    : Asserted(Asserted), KnowsValues(KnowsValues), Copy(shadowFor(Asserted)),
      Windows(Asserted.sites().size()), Levels(1) {
  for (const kfe_site &Site : Asserted.sites()) {
    Probes.push_back({.Site = Site});
    Levels.resize(std::max<size_t>(Levels.size(), Site.depth + 1));
  }
}

void DryRun::beginTrip(uint64_t Depth, uint64_t Trip) {
  if (Depth >= Levels.size())
    return;
  ++Clock;
  Levels[Depth] = {Trip == 0 ? Clock : Levels[Depth].Began, Clock, Trip};
}

inline bool DryRun::isConcurrent(uint64_t Time, uint64_t Depth) const {
  for (const Level &L : std::span(Levels).first(Depth + 1))
    if (Time < L.TripBegan)
      return Time >= L.Began;
  return false;
}

/// Notes a use of \p C, or returns false if it conflicts with an earlier one.
[[gnu::always_inline]] inline bool
DryRun::record(Cell &C, Use Kind, bool Stores, uint64_t Depth) const {
  History New = C.get();
  if (New.Kind == Use::None) {
    C.set({Clock, Kind, Stores, !Stores});
    return true;
  }
  if (isConcurrent(New.Time, Depth)) {
    // Storing the value that another stored is allowed, unless it read first.
    bool Agrees = Kind == Use::Seen && Stores && New.Kind == Use::Changed &&
                  !New.WasReadFirst;
    if (!Agrees && (Kind != New.Kind || Kind == Use::Changed))
      return false;
  } else if (New.Kind == Use::Seen || Kind != Use::Seen) {
    New.Time = Clock;
    New.Kind = Kind == New.Kind ? Kind : Use::Changed;
  } else {
    New.Kind = Use::Changed;
  }
  New.IsWritten |= Stores;
  C.set(New);
  return true;
}

[[gnu::noinline]] void *DryRun::stop(Violation::Form Kind, const kfe_site &Site,
                                     uint64_t Address, const Cell *Before,
                                     uint64_t Byte) {
  std::vector Iteration(Indices, Indices + Asserted.Loop.levels);
  for (const Level &Inner : std::span(Levels).subspan(1, Site.depth))
    Iteration.push_back(Inner.Trip);
  Found = {Kind,
           {Site, Address, std::move(Iteration)},
           Byte,
           Before ? Before->get() : History()};
  return nullptr;
}

/// An access to memory that the loop may write.
template <typename Granule>
[[gnu::noinline]] void *DryRun::watch(const Probe &P, uint64_t Address,
                                      const void *Value) {
  const kfe_site &Site = P.Site;
  const bool Reads = Site.flags == KFE_ACCESS_READ;
  if (Sought && Clock == Sought->Before.Time &&
      Sought->Byte - Address < Site.size &&
      (!Reads || Sought->Before.Kind == Use::Seen)) [[unlikely]]
    return stop(Violation::Conflict, Site, Address);

  const uint64_t Offset = Address - P.Window.Host.Begin;
  char *Values = P.Window.Values + Offset;
  const uint64_t First = Offset / sizeof(Granule);
  Cell *Cells = P.Window.Cells + First;
  Use Kind = Site.flags == KFE_ACCESS_SHARED ? Use::Shared : Use::Seen;
  for (uint64_t At = 0; At < Site.size; At += sizeof(Granule)) {
    if (Cells[At / sizeof(Granule)].get().Kind == Use::None)
      std::memcpy(Values + At, reinterpret_cast<char *>(Address + At),
                  sizeof(Granule));
    if (Site.flags == KFE_ACCESS_WRITE &&
        (!KnowsValues ||
         std::memcmp(Values + At, static_cast<const char *>(Value) + At,
                     sizeof(Granule)) != 0))
      Kind = Use::Changed;
  }
  for (uint64_t At = 0; At < Site.size; At += sizeof(Granule), ++Cells)
    if (!record(*Cells, Kind, !Reads, Site.depth)) [[unlikely]]
      return stop(Violation::Conflict, Site, Address, Cells, Address + At);
  return Values;
}

/// watch() for one granule, with the two common cases first: the first use of
/// an element, and the next use by the iteration that made the last.
template <typename Granule, uint64_t Flags>
void *DryRun::watchOne(DryRun &R, const Probe &P, uint64_t Address,
                       const void *Value) {
  constexpr bool Stores = Flags == KFE_ACCESS_WRITE;
  const uint64_t Offset = Address - P.Window.Host.Begin;
  char *Values = P.Window.Values + Offset;
  Cell &C = P.Window.Cells[Offset / sizeof(Granule)];
  History Last = C.get();
  if (Last.Kind == Use::None) {
    std::memcpy(Values, reinterpret_cast<char *>(Address), sizeof(Granule));
    Last = {R.Clock, Use::Seen, false, !Stores};
  } else if (Last.Time != R.Clock || Last.Kind == Use::Shared) {
    return R.watch<Granule>(P, Address, Value);
  } else if (!Stores || Last.Kind == Use::Changed) {
    return Values;
  }
  if (Stores &&
      (!R.KnowsValues || std::memcmp(Values, Value, sizeof(Granule)) != 0))
    Last.Kind = Use::Changed;
  Last.IsWritten = Stores;
  C.set(Last);
  return Values;
}

/// The same for updates, most of which meet only other updates.
template <typename Granule>
void *DryRun::watchUpdate(DryRun &R, const Probe &P, uint64_t Address,
                          const void *Value) {
  const uint64_t Offset = Address - P.Window.Host.Begin;
  if (P.Window.Cells[Offset / sizeof(Granule)].get().Kind == Use::Shared)
    return P.Window.Values + Offset;
  return R.watch<Granule>(P, Address, Value);
}

template <typename Granule>
DryRun::Watcher DryRun::watcherFor(const kfe_site &Site) const {
  if (Site.size == sizeof(Granule) && !Sought) {
    if (Site.flags != KFE_ACCESS_SHARED)
      return Site.flags == KFE_ACCESS_READ
                 ? watchOne<Granule, KFE_ACCESS_READ>
                 : watchOne<Granule, KFE_ACCESS_WRITE>;
    // With inner parallel loops, the time of each update matters.
    if (Levels.size() == 1)
      return watchUpdate<Granule>;
  }
  return [](DryRun &R, const Probe &P, uint64_t Address, const void *Value) {
    return R.watch<Granule>(P, Address, Value);
  };
}

void *DryRun::access(uint64_t Number, uint64_t Address, const void *Value) {
  const Probe &P = Probes[Number];
  if (Address - P.Window.Host.Begin >= P.Starts) [[unlikely]]
    return moveWindow(Number, Address, Value);
  return P.Watch ? P.Watch(*this, P, Address, Value)
                 : reinterpret_cast<void *>(Address);
}

/// Points a site at the allowed range that holds \p Bytes, if one does.
bool DryRun::selectWindow(uint64_t Number, Range Bytes) {
  Probe &P = Probes[Number];
  const ArrayAssertions &Array = Asserted.Arrays[P.Site.array];
  if (Asserted.Loop.arrays[P.Site.array].flags & KFE_ARRAY_POOL_TABLE) {
    P.Window = {Range::everything()};
  } else {
    std::span<const Range> Near = Array.Allowed.meeting(Bytes);
    if (Near.empty() || !Near[0].contains(Bytes))
      return false;
    P.Window = Array.IsWatched ? Copy.view(Near[0]) : Shadow::View{Near[0]};
  }
  static constexpr std::array Choosers = {
      &DryRun::watcherFor<uint8_t>, &DryRun::watcherFor<uint16_t>,
      &DryRun::watcherFor<uint32_t>, &DryRun::watcherFor<uint64_t>};
  P.Starts = P.Window.Host.size() - P.Site.size + 1;
  if (P.Window.Values)
    P.Watch = (this->*Choosers[Copy.Shift])(P.Site);
  else
    Windows[Number] = {P.Window.Host.Begin, P.Starts, 0};
  return true;
}

[[gnu::noinline]] void *DryRun::moveWindow(uint64_t Number, uint64_t Address,
                                           const void *Value) {
  const kfe_site &Site = Probes[Number].Site;
  if (!selectWindow(Number, {Address, Address + Site.size}))
    return stop(Violation::Outside, Site, Address);
  return access(Number, Address, Value);
}

/// Records a run of accesses at once. Cells that have equal histories get equal
/// new ones, so this halves \p Bytes until each part is uniform.
bool DryRun::recordRun(const Probe &P, Range Bytes) const {
  const uint64_t Offset = Bytes.Begin - P.Window.Host.Begin;
  const uint64_t Count = Bytes.size() >> Copy.Shift;
  Cell *Cells = P.Window.Cells + (Offset >> Copy.Shift);
  if (std::memcmp(Cells, Cells + 1, (Count - 1) * sizeof(Cell)) != 0) {
    const uint64_t Middle = Bytes.Begin + (Count / 2 << Copy.Shift);
    return recordRun(P, {Bytes.Begin, Middle}) &&
           recordRun(P, {Middle, Bytes.End});
  }
  if (Cells->get().Kind == Use::None)
    std::memcpy(P.Window.Values + Offset, Bytes.pointer(), Bytes.size());
  const bool Reads = P.Site.flags == KFE_ACCESS_READ;
  const Use Writes =
      P.Site.flags == KFE_ACCESS_SHARED ? Use::Shared : Use::Changed;
  if (!record(*Cells, Reads ? Use::Seen : Writes, !Reads, P.Site.depth))
    return false;
  for (uint64_t Done = 1; Done < Count; Done *= 2)
    std::copy_n(Cells, std::min(Done, Count - Done), Cells + Done);
  return true;
}

/// If the run holds a violation, its window stays closed. The accesses then
/// come one by one, which finds the exact one.
void DryRun::beginRun(uint64_t Number, Range Bytes) {
  Probe &P = Probes[Number];
  if (KnowsValues || !Asserted.Arrays[P.Site.array].IsWatched)
    return;
  kfe_window &Open = Windows[Number];
  const uint64_t Starts = Bytes.size() - P.Site.size + 1;
  if (P.RunTime == Clock && Open.begin == Bytes.Begin && Open.starts == Starts)
    return;
  Open = {};
  if (Bytes.empty() ||
      !(P.Window.Host.contains(Bytes) || selectWindow(Number, Bytes)) ||
      !recordRun(P, Bytes))
    return;
  P.RunTime = Clock;
  Open = {Bytes.Begin, Starts,
          reinterpret_cast<uint64_t>(P.Window.Values) - P.Window.Host.Begin};
}

std::optional<Violation> DryRun::run() {
  assert(Asserted.Loop.check && Clock == 0 &&
         "a dry run needs an iteration function, and runs once");
  const kfe_loop &Loop = Asserted.Loop;
  const struct kfe_launch &Launch = Asserted.Launch;
  const std::vector Bases = basesOnHost(Loop, Launch);

  for (uint64_t Trip = 0; !Found; ++Trip) {
    beginTrip(0, Trip);
    int64_t Budget = INT64_MAX;
    Loop.check->iterate(this, Windows.data(), Indices, Bases.data(),
                        Launch.scalars, &Budget);
    uint64_t Level = Loop.levels;
    for (; Level > 0 && ++Indices[Level - 1] == Launch.counts[Level - 1];
         --Level)
      Indices[Level - 1] = 0;
    if (Level == 0)
      break;
  }
  return Found;
}

Event DryRun::findEarlierAccess(const Violation &Conflict) {
  Sought = &Conflict;
  return run().value_or(Conflict).At;
}

void DryRun::markWrites(WriteCoverage &Coverage) const {
  const uint64_t Granule = uint64_t(1) << Copy.Shift;
  for (const ArrayAssertions &Array : Asserted.Arrays)
    for (Range Part : Array.Allowed) {
      if (!Array.IsWatched || !Coverage.firstGapIn(Part))
        continue;
      Shadow::View View = Copy.view(Part);
      uint64_t Begin = View.Host.Begin, At = Begin;
      for (; At < Part.End; At += Granule)
        if (!(View.Cells++)->get().IsWritten) {
          if (Begin != At)
            Coverage.markWritten(Range{Begin, At}, Array.Width);
          Begin = At + Granule;
        }
      Coverage.markWritten(Range{Begin, At}, Array.Width);
    }
}

bool DryRun::hasWritten(Range Bytes) const {
  const uint64_t Granule = uint64_t(1) << Copy.Shift;
  for (const ArrayAssertions &Array : Asserted.Arrays)
    for (Range Part : (Array.IsWatched ? Array.Allowed & Bytes : RangeSet())) {
      Shadow::View View = Copy.view(Part);
      for (uint64_t At = View.Host.Begin; At < Part.End; At += Granule)
        if ((View.Cells++)->get().IsWritten)
          return true;
    }
  return false;
}
