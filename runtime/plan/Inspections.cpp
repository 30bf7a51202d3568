// A result is trusted until its address inputs are written, or the residency
// ends and writes are no longer reported. After that, a hash of the inputs can
// still show that nothing changed, at a fraction of an inspection's cost.
//
// The program may have freed them by then, so the inner inputs are read in a
// slower way that cannot fault. If they match, the loop will surely read the
// same leaf inputs. Those are most of the bytes, and can be read directly.

#include "runtime/plan/Inspections.h"
#include "runtime/plan/Access.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/support/Errors.h"
#include <algorithm>
#include <ranges>
#include <utility>

using namespace kfe::runtime;

constexpr size_t MaxEntries = 16;

static bool isLeafInput(const kfe_access &A, const kfe_loop &Loop) {
  return has(A, KFE_ACCESS_LEAF_INPUT) &&
         (A.flags & (KFE_ACCESS_INSPECTED | KFE_ACCESS_INSIDE)) &&
         !(Loop.arrays[A.array].flags & KFE_ARRAY_POOL);
}

static bool needsWindow(const kfe_access &A, const kfe_loop &Loop) {
  return has(A, KFE_ACCESS_ADDRESS_INPUT | KFE_ACCESS_INSPECTED) &&
         !(A.flags & (KFE_ACCESS_BOUNDED | KFE_ACCESS_LEAF_INPUT)) &&
         !(Loop.arrays[A.array].flags & KFE_ARRAY_POOL);
}

/// Everything but memory that the inspector's result depends on.
static std::vector<uint64_t> inputsOf(const kfe_loop &Loop,
                                      const struct kfe_launch &Launch) {
  std::vector<uint64_t> Inputs = {reinterpret_cast<uint64_t>(Loop.inspect)};
  Inputs.insert(Inputs.end(), Launch.counts, Launch.counts + Loop.levels);
  Inputs.insert(Inputs.end(), Launch.bases, Launch.bases + Loop.array_count);
  for (uint64_t Slot = 0; Slot < Loop.scalar_count; ++Slot)
    if (!Loop.inspector_scalars || Loop.inspector_scalars[Slot])
      Inputs.push_back(Launch.scalars[Slot]);
  return Inputs;
}

/// The address inputs that are surely mapped, whatever memory holds.
static RangeSet mappedIndices(const kfe_loop &Loop,
                              const struct kfe_launch &Launch) {
  RangeSet Mapped;
  for (const kfe_access &A : std::span(Launch.accesses, Loop.access_count))
    if (has(A,
            KFE_ACCESS_ADDRESS_INPUT | KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE))
      Mapped |= boundsOf(A);
  return Mapped;
}

bool Inspections::stillHolds(const Entry &E, const RangeSet &Mapped,
                             const InspectionHost &Host) {
  if (!E.Contents)
    return false;
  Host.Fetch(E.InnerInputs | E.LeafInputs);
  return fingerprint(E.InnerInputs, Mapped) == E.Contents->first &&
         fingerprint(E.LeafInputs, E.LeafInputs) == E.Contents->second;
}

void Inspections::run(Entry &E, const kfe_loop &Loop,
                      const struct kfe_launch &Launch,
                      const InspectionHost &Host) {
  std::vector Windows(Loop.access_count, Range::everything());
  for (uint64_t K = 0; K < Loop.access_count; ++K)
    if (const kfe_access &A = Launch.accesses[K]; needsWindow(A, Loop))
      Windows[K] = Host.WindowAt(Launch.bases[A.array]);
  std::optional<Inspection> Found = Host.Inspect(Windows);
  if (!Found) {
    Host.Fetch(Range::everything());
    Found = Host.Inspect({});
  }
  if (!Found)
    throw Refusal("one of its indices lies at the end of the address space");
  auto Result = std::make_shared<Inspection>(std::move(*Found));
  E.InnerInputs = E.LeafInputs = {};
  for (uint64_t K = 0; K < Loop.access_count; ++K) {
    const kfe_access &A = Launch.accesses[K];
    if (!has(A, KFE_ACCESS_ADDRESS_INPUT))
      continue;
    RangeSet &Read = isLeafInput(A, Loop) ? E.LeafInputs : E.InnerInputs;
    if (Loop.arrays[A.array].flags & KFE_ARRAY_POOL)
      Read |= Result->Spans[K];
    else if (has(A, KFE_ACCESS_INSPECTED))
      Read |= Range{Result->Bounds[K].begin, Result->Bounds[K].end};
    else
      Read |= boundsOf(A);
  }
  E.Result = std::move(Result);
}

std::shared_ptr<const Inspection>
Inspections::get(const kfe_loop &Loop, const struct kfe_launch &Launch,
                 const InspectionHost &Host) {
  std::vector<uint64_t> Inputs = inputsOf(Loop, Launch);
  std::list<Entry> &Entries = ByLoop[&Loop];
  auto Found = std::ranges::find(Entries, Inputs, &Entry::Inputs);
  if (Found == Entries.end()) {
    Found = Entries.emplace(Found);
    Found->Inputs = std::move(Inputs);
  }
  Entries.splice(Entries.begin(), Entries, Found);
  if (Entries.size() > MaxEntries)
    Entries.pop_back();
  Entry &E = *Found;
  E.IsTrusted = E.IsTrusted || stillHolds(E, mappedIndices(Loop, Launch), Host);
  if (E.IsTrusted)
    return E.Result;

  // A stale leaf input cannot make the inspector read a wrong address. So one
  // of unknown range is fetched after a first run has found the range, and the
  // inspector runs again if it was stale. That spares fetching everything.
  RangeSet Needed;
  for (const kfe_access &A : std::span(Launch.accesses, Loop.access_count)) {
    if (!has(A, KFE_ACCESS_ADDRESS_INPUT))
      continue;
    if (has(A, KFE_ACCESS_BOUNDED))
      Needed |= boundsOf(A);
    else if (!isLeafInput(A, Loop) && !needsWindow(A, Loop))
      Needed = Range::everything();
  }
  Host.Fetch(Needed);
  E.Contents.reset();
  run(E, Loop, Launch, Host);
  if (Host.Fetch(E.LeafInputs))
    run(E, Loop, Launch, Host);

  ++E.Runs;
  if (Host.AlwaysHashes ||
      isWorthHashing((E.InnerInputs | E.LeafInputs).bytes(), Launch.work,
                     E.Runs))
    E.Contents = {fingerprint(E.InnerInputs, mappedIndices(Loop, Launch)),
                  fingerprint(E.LeafInputs, E.LeafInputs)};
  E.IsTrusted = true;
  return E.Result;
}

void Inspections::forget(const RangeSet &Changed) {
  for (Entry &E : ByLoop | std::views::values | std::views::join) {
    if (E.IsTrusted &&
        (E.InnerInputs.meets(Changed) || E.LeafInputs.meets(Changed))) {
      E.IsTrusted = false;
      if (!E.Contents)
        E.Result.reset();
    }
  }
}
