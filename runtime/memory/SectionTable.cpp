#include "runtime/memory/SectionTable.h"
#include "kfe/transfers.h"
#include <cassert>

using namespace kfe::runtime;

uint64_t kfe_stay_count = 0;

SectionTable::~SectionTable() { std::atomic_ref(kfe_stay_count) -= Count; }

void SectionTable::add(SectionEntry Entry) {
  assert(!Entry.Bytes.empty() && !Ranges.meets(Entry.Bytes) &&
         "entries must not overlap");
  Ranges |= Entry.Bytes;
  std::lock_guard Guard(TableLock);
  ByBase.emplace(Entry.Base, Entry.Bytes);
  Table.emplace(uint64_t(Entry.Bytes.End), std::move(Entry));
  ++Count;
  ++std::atomic_ref(kfe_stay_count);
}

void SectionTable::remove(Range Bytes) {
  Ranges -= Bytes;
  std::lock_guard Guard(TableLock);
  auto Found = Table.find(Bytes.End);
  assert(Found != Table.end() && Found->second.Bytes == Bytes &&
         "only a whole entry can be removed");
  auto SameBase = ByBase.lower_bound(Found->second.Base);
  while (SameBase->second != Bytes)
    ++SameBase;
  ByBase.erase(SameBase);
  Table.erase(Found);
  --Count;
  --std::atomic_ref(kfe_stay_count);
}

SectionEntry *SectionTable::meeting(Range Section) {
  auto Next = Table.upper_bound(Section.Begin);
  return Next != Table.end() && Next->second.Bytes.meets(Section)
             ? &Next->second
             : nullptr;
}

const SectionEntry &SectionTable::at(uint64_t Address) const {
  assert(Ranges.contains(Range{Address, Address + 1}) &&
         "the address must be in an entry");
  return Table.upper_bound(Address)->second;
}

std::optional<Range> SectionTable::findIn(Range Block) const {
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

Range SectionTable::reachedFrom(uint64_t Base) const {
  Range Hull;
  if (Ranges.contains(Range{Base, Base + 1}) && at(Base).Base)
    Hull = at(Base).Bytes;
  for (auto [Same, End] = ByBase.equal_range(Base); Base && Same != End; ++Same)
    Hull = Hull.hull(Same->second);
  return Hull;
}
