#include "runtime/memory/Stays.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <atomic>

using namespace kfe::runtime;

uint64_t kfe_stay_count = 0;

Stay *Stays::containing(const kfe_directive &D, Range Section) {
  auto Next = Table.upper_bound(Section.Begin);
  if (Next == Table.end() || !Next->second.Bytes.meets(Section))
    return nullptr;
  Stay &Present = Next->second;
  if (!Present.Bytes.contains(Section))
    throw FatalError(place(D.file, D.line) + ": the section of " +
                     quote(D.name) + " partly overlaps that of " +
                     quote(Present.Name) + ", which is present since " +
                     Present.Place +
                     "; make one lie within the other, and enter the larger "
                     "first");
  return &Present;
}

bool Stays::enter(const kfe_directive &D, uint64_t Base, Range Section) {
  if (Stay *Present = containing(D, Section)) {
    ++Present->Count;
    return false;
  }
  Pinned |= Section;
  if (D.direction == KFE_OUT || D.direction == KFE_SCRATCH)
    Blank |= Section;
  std::lock_guard Guard(TableLock);
  Table[Section.End] = {Section, Base, 1, D.name, place(D.file, D.line)};
  ByBase.emplace(Base, Section);
  std::atomic_ref(kfe_stay_count).store(Table.size());
  return true;
}

Range Stays::exit(const kfe_directive &D, Range Section) {
  Stay *Present = containing(D, Section);
  return Present && --Present->Count == 0 ? Present->Bytes : Range{};
}

void Stays::end(Range Bytes) {
  Pinned -= Bytes;
  Blank -= Bytes;
  Promised.drop(Bytes);
  std::lock_guard Guard(TableLock);
  auto Found = Table.find(Bytes.End);
  auto Entry = ByBase.lower_bound(Found->second.Base);
  while (Entry->second != Bytes)
    ++Entry;
  ByBase.erase(Entry);
  Table.erase(Found);
  std::atomic_ref(kfe_stay_count).store(Table.size());
}

std::optional<Range> Stays::findIn(Range Block) const {
  std::lock_guard Guard(TableLock);
  if (Block.empty()) {
    auto Found = ByBase.find(Block.Begin);
    return Found == ByBase.end() ? std::nullopt : std::optional(Found->second);
  }
  auto Next = Table.upper_bound(Block.Begin);
  if (Next == Table.end() || !Next->second.Bytes.meets(Block))
    return std::nullopt;
  return Next->second.Bytes;
}

const Stay &Stays::at(uint64_t Address) const {
  return Table.upper_bound(Address)->second;
}
