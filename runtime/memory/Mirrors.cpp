#include "runtime/memory/Mirrors.h"
#include <cassert>

using namespace kfe::runtime;

/// Keeps a program that never synchronises from collecting mirrors for ever.
constexpr size_t MaxMirrors = 4096;
/// A mirror with more ranges is merged by way of the host, in one transfer.
constexpr size_t MaxRangesToAbsorb = 16;

bool Mirrors::fits(const Layout &L) const {
  uint64_t Largest = Mirror::bytesFor(L.Pool), Total = Largest;
  for (Range R : L.Separate) {
    Largest = std::max(Largest, Mirror::bytesFor(R));
    Total += Mirror::bytesFor(R);
  }
  return Largest <= Target.maxBufferBytes() && Total <= Target.capacity();
}

std::vector<Mirror *> Mirrors::meeting(const RangeSet &Host) const {
  std::vector<Mirror *> Found;
  for (Range R : Host)
    for (auto I = Index.upper_bound(R.Begin);
         I != Index.end() && I->second.Begin < R.End; ++I)
      if (Found.empty() || Found.back() != I->second.Owner)
        Found.push_back(I->second.Owner);
  std::ranges::sort(Found);
  Found.erase(std::unique(Found.begin(), Found.end()), Found.end());
  return Found;
}

Mirror &Mirrors::at(uint64_t Address) const {
  auto Found = Index.upper_bound(Address);
  assert(Found != Index.end() && Found->second.Begin <= Address &&
         "no mirror covers the address");
  return *Found->second.Owner;
}

void Mirrors::place(const Layout &L) {
  assert(fits(L) && "the launch must be cut into pieces first");
  ++Launches;
  if (!tryPlace(L, /*WholeSections=*/true)) {
    evictAll();
    [[maybe_unused]] bool IsPlaced = tryPlace(L, /*WholeSections=*/false);
    assert(IsPlaced && "a layout that fits must fit an empty device");
  }
  InUse = meeting(L.Pool.empty() ? L.Separate : L.Separate | *L.Pool.begin());
}

bool Mirrors::tryPlace(const Layout &L, bool WholeSections) {
  return tryPlace(L.Pool, WholeSections) &&
         std::ranges::all_of(
             L.Separate, [&](Range R) { return tryPlace(R, WholeSections); });
}

bool Mirrors::tryPlace(const RangeSet &Group, bool WholeSections) {
  if (Group.empty())
    return true;
  auto First = Index.upper_bound(Group.hull().Begin);
  if (First != Index.end() && First->second.Owner->covered().contains(Group)) {
    First->second.Owner->LastUse = Launches;
    return true;
  }

  // Later launches will want the rest of a present section. Making room for it
  // now saves merging mirrors then.
  RangeSet Covered = Group;
  if (WholeSections)
    for (Range Part : (Group & Present.ranges()))
      Covered |= Present.at(Part.Begin).Bytes.hull(Part);
  std::vector<Mirror *> Merged;
  for (Mirror *Old : meeting(Covered)) {
    bool IsScattered = Old->covered().count() > MaxRangesToAbsorb;
    if (IsScattered && Old->LastUse != Launches) {
      evict(*Old);
      continue;
    }
    Covered |= Old->covered();
    Old->LastUse = Launches;
    Merged.push_back(Old);
  }

  uint64_t Size = Mirror::bytesFor(Covered);
  if (Size > Target.maxBufferBytes())
    return false;
  while (Bytes + Size > Target.capacity() || All.size() >= MaxMirrors) {
    auto Oldest = std::ranges::min_element(
        All, {}, [](const auto &Pair) { return Pair.first->LastUse; });
    if (Oldest == All.end() || Oldest->first->LastUse == Launches) {
      if (WholeSections)
        return false;
      break;
    }
    evict(*Oldest->second);
  }

  auto New = std::make_unique<Mirror>(Target, std::move(Covered));
  New->LastUse = Launches;
  for (Mirror *Old : Merged)
    New->absorb(*Old);
  for (Mirror *Old : Merged)
    remove(*Old);
  assert(meeting(New->covered()).empty() && "mirrors must not overlap");
  for (Range R : New->covered())
    Index[R.End] = {R.Begin, New.get()};
  Bytes += New->bytes();
  const Mirror *Key = New.get();
  All[Key] = std::move(New);
  return true;
}

void Mirrors::writeBack(Mirror &From, const RangeSet &Host) {
  if (const RangeSet InDoubt = exposed() & Host & From.covered();
      !InDoubt.empty()) {
    From.forget(Exposed.overwrittenIn(InDoubt) | From.conflictsIn(InDoubt));
    Exposed.unmark(InDoubt);
  }
  Present.noteWriteBack(From.writeBack(Host));
}

void Mirrors::evict(Mirror &Victim) {
  writeBack(Victim, Range::everything());
  remove(Victim);
}

void Mirrors::evictAll() {
  while (!All.empty())
    evict(*All.begin()->second);
}

void Mirrors::remove(Mirror &Victim) {
  for (Range R : Victim.covered())
    Index.erase(R.End);
  Bytes -= Victim.bytes();
  All.erase(&Victim);
}

void Mirrors::prepare(const Traffic &T, LoopRecord &For) {
  for (Mirror *M : InUse) {
    M->clear(Zeroed & T.Needed);
    M->prepare(T, Present.Undefined, For);
  }
  Zeroed -= T.SurelyWritten | T.MaybeWritten;
  // The host may change its memory as soon as the launch returns.
  Target.awaitUploads();
}

void Mirrors::commit(const Traffic &T, LoopRecord &For) {
  for (Mirror *M : InUse)
    M->commit(T, Present.Undefined, For);
}

void Mirrors::writeBack(const RangeSet &Host) {
  for (Mirror *M : meeting(Host))
    writeBack(*M, Host);
}

void Mirrors::forget(const RangeSet &Host) {
  Exposed.remove(Host);
  for (Mirror *M : meeting(Host)) {
    if (Host.contains(M->covered()))
      remove(*M);
    else
      M->forget(Host);
  }
}

void Mirrors::expose(const RangeSet &Host) {
  Zeroed -= Host;
  for (Mirror *M : meeting(Host))
    Exposed.add(Host & M->covered(), M->sureResultsIn(Host));
}

void Mirrors::claim(const RangeSet &Host) {
  Exposed.unmark(Host);
  for (Mirror *M : meeting(Host))
    M->claim(Host & exposed());
}

RangeSet Mirrors::resultsIn(const RangeSet &Host) const {
  RangeSet Results;
  for (Mirror *M : meeting(Host))
    Results |= M->resultsIn(Host);
  return Results;
}

RangeSet Mirrors::sureResultsIn(const RangeSet &Host) const {
  RangeSet Results;
  for (Mirror *M : meeting(Host))
    Results |= M->sureResultsIn(Host);
  return Results;
}

bool Mirrors::hasResultsIn(const RangeSet &Host) const {
  return std::ranges::any_of(meeting(Host),
                             [&](Mirror *M) { return M->hasResultsIn(Host); });
}
