#include "runtime/memory/PresentTable.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <atomic>
#include <cassert>

using namespace kfe::runtime;

uint64_t kfe_stay_count = 0;

PresentEntry *PresentTable::containing(const kfe_directive &D, Range Section) {
  auto Next = Table.upper_bound(Section.Begin);
  if (Next == Table.end() || !Next->second.Bytes.meets(Section))
    return nullptr;
  PresentEntry &Entry = Next->second;
  if (!Entry.Bytes.contains(Section))
    throw FatalError(place(D.file, D.line) + ": the section of " +
                     quote(D.name) + " partly overlaps that of " +
                     quote(Entry.Name) + ", which is present since " +
                     Entry.Place +
                     "; make one lie within the other, and enter the larger "
                     "first");
  return &Entry;
}

bool PresentTable::enter(const kfe_directive &D, uint64_t Base, Range Section) {
  if (PresentEntry *Entry = containing(D, Section)) {
    ++Entry->RefCount;
    return false;
  }
  assert(!Section.empty() && !Ranges.meets(Section) &&
         "entries must not overlap");
  Ranges |= Section;
  if (D.direction == KFE_OUT || D.direction == KFE_SCRATCH)
    Undefined |= Section;
  std::lock_guard Guard(TableLock);
  Table[Section.End] = {Section, Base, 1, D.name, place(D.file, D.line)};
  ByBase.emplace(Base, Section);
  std::atomic_ref(kfe_stay_count).store(Table.size());
  return true;
}

Range PresentTable::exit(const kfe_directive &D, Range Section) {
  PresentEntry *Entry = containing(D, Section);
  return Entry && --Entry->RefCount == 0 ? Entry->Bytes : Range{};
}

void PresentTable::remove(Range Bytes) {
  Ranges -= Bytes;
  Undefined -= Bytes;
  Coverage.untrack(Bytes);
  std::lock_guard Guard(TableLock);
  auto Found = Table.find(Bytes.End);
  assert(Found != Table.end() && Found->second.Bytes == Bytes &&
         "only a whole entry can be removed");
  auto SameBase = ByBase.lower_bound(Found->second.Base);
  while (SameBase->second != Bytes)
    ++SameBase;
  ByBase.erase(SameBase);
  Table.erase(Found);
  std::atomic_ref(kfe_stay_count).store(Table.size());
}

std::optional<Range> PresentTable::findIn(Range Block) const {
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

const PresentEntry &PresentTable::at(uint64_t Address) const {
  assert(Ranges.contains(Range{Address, Address + 1}) &&
         "the address must be present");
  return Table.upper_bound(Address)->second;
}
