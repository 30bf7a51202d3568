// Decides what stays on the device while code runs that KFE cannot see: the
// blocks that such code cannot reach, and the sections of OpenMP's `map`
// clauses.
//
// It sees the host's copy of a mapped section, as it would with any GPU. Code
// that tells libkfe what it touches needs no clause, and sees one memory.

#include "runtime/Locking.h"
#include "runtime/policy/Residency.h"
#include "runtime/process/Libomp.h"

using namespace kfe::runtime;

RangeSet Runtime::exposed() const {
  return Session ? Session->Data.copies().exposed() : RangeSet();
}

void Runtime::leave(bool KeepsHidden) {
  ScopedLock Held(*this);
  if (!isOwner())
    return;
  const RangeSet Kept = Session && !Session->Target.sharesMemory()
                            ? Known.Mapped.ranges() - Present.ranges()
                            : RangeSet();
  prepareForHost(Unwanted - Present.ranges(), KFE_TOUCH_OVERWRITE);
  prepareForHost(Due & Kept, KFE_TOUCH_READ);
  RangeSet OutOfReach;
  if (KeepsHidden && HasCopies && !IsRacing && !isInParallelRegion())
    for (const auto &[Start, Block] : Known.Hidden)
      OutOfReach.append(Block.Bytes);
  OutOfReach -= Kept;
  endResidency(Kept | OutOfReach);
  if (Session)
    Session->Data.copies().expose(Kept);
  if (!OutOfReach.empty()) {
    becomeOwner();
    chargeTouches(TouchesPerDownload);
  }
}

void Runtime::hide(KnownObjects::Block Block) {
  if (IsChild || ThisThread.HoldsLock || settings().Offload == OffloadMode::Off)
    return;
  ScopedLock Held(*this);
  Known.Hidden[Block.Bytes.Begin] = Block;
  HasHiddenBlocks = true;
}

void Runtime::unhide(uint64_t Block) {
  if (IsChild || ThisThread.HoldsLock)
    return;
  ScopedLock Held(*this);
  Known.Hidden.erase(Block);
  HasHiddenBlocks = !Known.Hidden.empty();
}

/// Only a `target` region may see older values than the host has.
void Runtime::dropExposedCopies(const kfe_loop &Loop,
                                const struct kfe_launch &Launch) {
  RangeSet InDoubt = exposed();
  if (Loop.flags & KFE_LOOP_TARGET)
    InDoubt -= Known.Mapped.ranges();
  if (InDoubt.empty())
    return;
  const HostUse Use = useOf(Loop, Launch);
  prepareForHost(InDoubt & (Use.Read | Use.Written), KFE_TOUCH_WRITE);
}

void Runtime::noteResults(const kfe_loop &Loop, const RangeSet &Written) {
  Unwanted -= Written;
  if (!(Loop.flags & KFE_LOOP_TARGET))
    Due |= Written & Known.Mapped.ranges();
}

/// Nothing is copied yet. The section's data is now resident like any other.
void Runtime::endMapping(Range Bytes) {
  Known.Mapped.remove(Bytes);
  if (exposed().meets(Bytes))
    becomeOwner();
}

void Runtime::map(uint64_t Base, Range Section) {
  SectionEntry *Entry = Known.Mapped.meeting(Section);
  if (Entry && Entry->Bytes.contains(Section)) {
    ++Entry->RefCount;
  } else if (Entry) {
    // OpenMP forbids this, but a host lets it pass.
    while (std::optional<Range> Other = Known.Mapped.findIn(Section))
      endMapping(*Other);
  } else {
    Known.Mapped.add({Section, Base, 1});
    if (!Session)
      return;
    prepareForHost(exposed() & Section, KFE_TOUCH_WRITE);
    Due |= Session->Data.copies().resultsIn(Section) - Unwanted;
    Unwanted -= Section;
  }
}

void Runtime::fetchMapped(const RangeSet &Bytes) {
  if (Session)
    Session->Data.copies().claim(Bytes);
  prepareForHost(Bytes, KFE_TOUCH_READ);
}

void Runtime::unmap(const kfe_directive &D, Range Section) {
  while (SectionEntry *Entry = Known.Mapped.meeting(Section)) {
    if (D.action == KFE_DATA_UNMAP && --Entry->RefCount != 0)
      return;
    const Range Ended = Entry->Bytes;
    endMapping(Ended);
    if (D.direction == KFE_SCRATCH && isOwner())
      Unwanted |= RangeSet(Ended & Section) - Due;
  }
  if (D.direction == KFE_OUT && Session) {
    Unwanted -= Section;
    Session->Data.copies().claim(Section);
  }
}

void Runtime::applyMapping(const kfe_directive &D, uint64_t Base,
                           Range Section) {
  if (IsChild || Section.empty() || settings().Offload == OffloadMode::Off)
    return;
  ScopedLock Held(*this);
  if (Owner && !isOwner() && HasCopies)
    endResidency();
  if (D.action >= KFE_DATA_MAP_FROM && Section.size() == INT64_MAX) {
    const SectionEntry *Around =
        Known.Mapped.meeting({Section.Begin, Section.Begin + 1});
    Section = Around ? Around->Bytes : Range();
  }
  switch (D.action) {
  case KFE_DATA_MAP:
    return map(Base, Section);
  case KFE_DATA_MAP_FROM:
    return fetchMapped(Known.Mapped.ranges() & Section);
  case KFE_DATA_MAP_TO:
    // Of sure results, the markers tell which the host has replaced.
    if (const RangeSet Stale = exposed() & Section; !Stale.empty()) {
      prepareForHost(Session->Data.sureResultsIn(Stale), KFE_TOUCH_READ);
      prepareForHost(Stale, KFE_TOUCH_OVERWRITE);
    }
    return;
  default:
    return unmap(D, Section);
  }
}
