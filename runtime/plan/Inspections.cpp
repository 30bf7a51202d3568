#include "runtime/plan/Inspections.h"
#include "runtime/plan/Access.h"

using namespace kfe::runtime;

constexpr size_t MaxEntries = 32;

/// Inspectors report a row element by element, so most reports extend the last.
/// Others may repeat endlessly, so the list is merged before it grows.
static void extend(std::vector<Range> &List, Range Next) {
  if (!List.empty() && Next.Begin <= List.back().End &&
      List.back().Begin <= Next.End) {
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
  if (Touched.empty())
    return;
  extend(OfAccess[Access], Touched);
  extend(Layout, Touched.hull({Base, Base + 1}));
}

RangeSet kfe::runtime::steeringOf(const kfe_loop &Loop,
                                  const struct kfe_launch &Launch) {
  RangeSet Steering;
  for (const kfe_access &A : std::span(Launch.accesses, Loop.access_count))
    if (has(A, KFE_ACCESS_STEERS))
      Steering |=
          has(A, KFE_ACCESS_BOUNDED) ? boundsOf(A) : Range::everything();
  return Steering;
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

std::shared_ptr<const Inspection>
Inspections::find(const kfe_loop &Loop, const struct kfe_launch &Launch) {
  auto Found =
      std::ranges::find(Entries, inputsOf(Loop, Launch), &Entry::Inputs);
  if (Found == Entries.end())
    return nullptr;
  Entries.splice(Entries.begin(), Entries, Found);
  return Found->Result;
}

std::shared_ptr<const Inspection>
Inspections::run(const kfe_loop &Loop, const struct kfe_launch &Launch) {
  auto Result = std::make_shared<Inspection>();
  Result->Bounds.assign(Loop.access_count, {UINT64_MAX, 0});
  kfe_spans Spans;
  Spans.OfAccess.resize(Loop.access_count);
  Loop.inspect(&Launch, Result->Bounds.data(), &Spans);

  Result->PoolLayout = RangeSet(std::move(Spans.Layout));
  for (uint64_t K = 0; K < Loop.access_count; ++K) {
    Result->Spans.emplace_back(std::move(Spans.OfAccess[K]));
    const kfe_access &A = Launch.accesses[K];
    if (!has(A, KFE_ACCESS_STEERS))
      continue;
    if (Loop.arrays[A.array].flags & KFE_ARRAY_POOL)
      Result->Steering |= Result->Spans[K];
    else if (has(A, KFE_ACCESS_INSPECTED))
      Result->Steering |= Range{Result->Bounds[K].begin, Result->Bounds[K].end};
    else
      Result->Steering |= boundsOf(A);
  }

  Entries.push_front({inputsOf(Loop, Launch), Result});
  if (Entries.size() > MaxEntries)
    Entries.pop_back();
  return Result;
}

void Inspections::forget(const RangeSet &Changed) {
  Entries.remove_if(
      [&](const Entry &E) { return E.Result->Steering.meets(Changed); });
}
