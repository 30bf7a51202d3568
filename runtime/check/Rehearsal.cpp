// A clock ticks whenever an iteration of any parallel loop begins. An earlier
// access might have run at the same time as the present one if it falls, for
// some parallel loop in progress, between the start of that loop and the start
// of its present trip. A cell keeps the time of one earlier use, and replaces
// it only when that use is ordered before the present one: what could conflict
// with the old use can then conflict with the new.

#include "runtime/check/Rehearsal.h"
#include <bit>
#include <cerrno>
#include <cstring>

using namespace kfe::runtime;

static Shadow shadowFor(const Claims &Claimed) {
  RangeSet Watched;
  for (const ArrayClaims &Array : Claimed.Arrays)
    if (Array.IsWatched)
      Watched |= Array.Allowed;
  uint64_t Multiples = sizeof(uint64_t);
  for (const kfe_site &Site : Claimed.sites())
    if (Claimed.Arrays[Site.array].IsWatched)
      Multiples |= Site.size | Site.alignment;
  return {Watched, static_cast<unsigned>(std::countr_zero(Multiples))};
}

Rehearsal::Rehearsal(const Claims &Claimed, bool KnowsValues)
    : Claimed(Claimed), KnowsValues(KnowsValues), Copy(shadowFor(Claimed)),
      Windows(Claimed.sites().size()), Levels(1) {
  for (const kfe_site &Site : Claimed.sites())
    Levels.resize(std::max<size_t>(Levels.size(), Site.depth + 1));
}

void Rehearsal::beginTrip(uint64_t Depth, uint64_t Trip) {
  if (Depth >= Levels.size())
    return;
  ++Clock;
  Levels[Depth] = {Trip == 0 ? Clock : Levels[Depth].Began, Clock, Trip};
}

bool Rehearsal::isConcurrent(uint64_t Time, uint64_t Depth) const {
  for (const Level &L : std::span(Levels).first(Depth + 1))
    if (Time < L.TripBegan)
      return Time >= L.Began;
  return false;
}

/// Notes a use of \p C, or returns false if it conflicts with an earlier one.
bool Rehearsal::record(Cell &C, Use Kind, bool Stores, uint64_t Depth) const {
  Cell New = C;
  if (New.Kind == Use::None) {
    C = {Clock, Kind, Stores, !Stores};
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
  C = New;
  return true;
}

bool Rehearsal::findWindow(uint64_t Site, Range Bytes) {
  uint64_t Index = Claimed.sites()[Site].array;
  const ArrayClaims &Array = Claimed.Arrays[Index];
  if (Claimed.Loop.arrays[Index].flags & KFE_ARRAY_POOL_TABLE) {
    Windows[Site] = {Range::everything()};
    return true;
  }
  std::span<const Range> Near = Array.Allowed.meeting(Bytes);
  if (Near.empty() || !Near[0].contains(Bytes))
    return false;
  Windows[Site] = Array.IsWatched ? Copy.view(Near[0]) : Shadow::View{Near[0]};
  return true;
}

void *Rehearsal::stop(Violation::Form Kind, const kfe_site &Site,
                      uint64_t Address) {
  std::vector Iteration(Indices, Indices + Claimed.Loop.levels);
  for (const Level &Inner : std::span(Levels).subspan(1, Site.depth))
    Iteration.push_back(Inner.Trip);
  Found = {Kind, {&Site, Address, std::move(Iteration)}};
  return nullptr;
}

/// memcpy and memcmp, with the usual sizes inline.
template <typename Operation>
static auto sized(uint64_t Size, Operation Apply) {
  if (Size == 4)
    return Apply(4);
  if (Size == 8)
    return Apply(8);
  return Size == 1 ? Apply(1) : Apply(Size);
}

void *Rehearsal::access(uint64_t Number, uint64_t Address, const void *Value) {
  const kfe_site &Site = Claimed.sites()[Number];
  const Range Bytes = {Address, Address + Site.size};
  const Shadow::View &Window = Windows[Number];
  if ((Bytes.empty() || !Window.Host.contains(Bytes)) &&
      !findWindow(Number, Bytes))
    return stop(Violation::Outside, Site, Address);
  if (!Window.Values)
    return Bytes.pointer();

  const bool Reads = Site.flags == KFE_ACCESS_READ;
  if (Sought && Clock == Sought->Before.Time &&
      Bytes.contains({Sought->Byte, Sought->Byte + 1}) &&
      (!Reads || Sought->Before.Kind == Use::Seen))
    return stop(Violation::Conflict, Site, Address);

  const uint64_t Offset = Address - Window.Host.Begin;
  const uint64_t Granule = uint64_t(1) << Copy.Shift;
  char *Values = Window.Values + Offset;
  std::span Cells(Window.Cells + (Offset >> Copy.Shift),
                  Site.size >> Copy.Shift);
  for (uint64_t N = 0; N < Cells.size(); ++N)
    if (Cells[N].Kind == Use::None)
      sized(Granule, [&](size_t Size) {
        return std::memcpy(Values + N * Size, Bytes.pointer() + N * Size, Size);
      });

  Use Kind = Site.flags == KFE_ACCESS_SHARED ? Use::Shared : Use::Seen;
  auto Differs = [&](size_t Size) {
    return std::memcmp(Values, Value, Size) != 0;
  };
  if (Site.flags == KFE_ACCESS_WRITE &&
      (!KnowsValues || sized(Site.size, Differs)))
    Kind = Use::Changed;
  for (uint64_t N = 0; N < Cells.size(); ++N)
    if (!record(Cells[N], Kind, !Reads, Site.depth)) {
      stop(Violation::Conflict, Site, Address);
      Found->Byte = Address + N * Granule;
      Found->Before = Cells[N];
      return nullptr;
    }
  return Values;
}

std::optional<Violation> Rehearsal::run() {
  const kfe_loop &Loop = Claimed.Loop;
  const struct kfe_launch &Launch = Claimed.Launch;
  // On the host, an offset into the pool is the address itself.
  static constexpr uint64_t IdentityTable[] = {1, 0, 0};
  std::vector Bases(Launch.bases, Launch.bases + Loop.array_count);
  for (size_t N = 0; N < Bases.size(); ++N)
    if (Loop.arrays[N].flags & KFE_ARRAY_POOL)
      Bases[N] = 0;
    else if (Loop.arrays[N].flags & KFE_ARRAY_POOL_TABLE)
      Bases[N] = reinterpret_cast<uint64_t>(IdentityTable);

  // The host's math library may set errno, which a loop must not.
  const int Errno = errno;
  for (uint64_t Trip = 0; !Found; ++Trip) {
    beginTrip(0, Trip);
    Loop.check->iterate(reinterpret_cast<kfe_checker *>(this), Indices,
                        Bases.data(), Launch.scalars);
    uint64_t Level = Loop.levels;
    for (; Level > 0 && ++Indices[Level - 1] == Launch.counts[Level - 1];
         --Level)
      Indices[Level - 1] = 0;
    if (Level == 0)
      break;
  }
  errno = Errno;
  return Found;
}

Event Rehearsal::findPartner(const Violation &Conflict) {
  Sought = &Conflict;
  return run().value_or(Conflict).At;
}

std::optional<uint64_t> Rehearsal::firstUnwritten(size_t Index) const {
  // A gap that is shorter than the widest access may be a struct's padding.
  uint64_t Widest = 1;
  for (const kfe_site &Site : Claimed.sites())
    if (Site.array == Index)
      Widest = std::max(Widest, std::min(Site.size, Site.alignment));

  const ArrayClaims &Array = Claimed.Arrays[Index];
  const uint64_t Granule = uint64_t(1) << Copy.Shift;
  RangeSet Written;
  if (Array.IsWatched)
    for (Range Part : Array.Allowed & Array.Out) {
      Shadow::View View = Copy.view(Part);
      for (uint64_t At = View.Host.Begin; At < Part.End; At += Granule)
        if ((View.Cells++)->IsWritten)
          Written.append({At, At + Granule});
    }
  for (Range Gap : Array.Out - Written - Claimed.WrittenOnHost)
    if (Gap.size() >= Widest)
      return Gap.Begin;
  return std::nullopt;
}

void *kfe_check_access(kfe_checker *Checker, uint64_t Site, uint64_t Address,
                       const void *Value) {
  return reinterpret_cast<Rehearsal *>(Checker)->access(Site, Address, Value);
}

void kfe_check_trip(kfe_checker *Checker, uint64_t Depth, uint64_t Trip) {
  reinterpret_cast<Rehearsal *>(Checker)->beginTrip(Depth, Trip);
}
