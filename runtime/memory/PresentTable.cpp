#include "runtime/memory/PresentTable.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"

using namespace kfe::runtime;

SectionEntry *PresentTable::containing(const kfe_directive &D, Range Section) {
  SectionEntry *Entry = meeting(Section);
  if (Entry && !Entry->Bytes.contains(Section))
    throw FatalError(place(D.file, D.line) + ": the section of " +
                     quote(D.name) + " partly overlaps that of " +
                     quote(Entry->Name) + ", which is present since " +
                     Entry->Place +
                     "; make one lie within the other, and enter the larger "
                     "first");
  return Entry;
}

bool PresentTable::enter(const kfe_directive &D, uint64_t Base, Range Section) {
  if (SectionEntry *Entry = containing(D, Section)) {
    ++Entry->RefCount;
    return false;
  }
  if (D.direction == KFE_OUT || D.direction == KFE_SCRATCH)
    Undefined |= Section;
  add({Section, Base, 1, D.name, place(D.file, D.line)});
  return true;
}

Range PresentTable::exit(const kfe_directive &D, Range Section) {
  SectionEntry *Entry = containing(D, Section);
  return Entry && --Entry->RefCount == 0 ? Entry->Bytes : Range{};
}

void PresentTable::release(Range Bytes) {
  Undefined -= Bytes;
  Coverage.untrack(Bytes);
  remove(Bytes);
}
