// Applies the `data`, `enter`, `exit` and `update` directives, and removes
// freed memory from the tables of sections.

#include "runtime/Locking.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <cassert>

using namespace kfe::runtime;

void Runtime::checkIsWritten(const kfe_directive &D, uint64_t Base,
                             Range Section) {
  if (std::optional<uint64_t> Gap = Present.Coverage.firstGapIn(Section))
    throw FatalError(place(D.file, D.line) +
                     ": KFE_CHECK: nothing has written " + quote(D.name) +
                     " (at byte " + std::to_string(int64_t(*Gap - Base)) +
                     ") since " + Present.at(*Gap).Place +
                     ", so the copy from the device is undefined there; write "
                     "the whole section, or make it 'inout'");
}

void Runtime::removePresent(Range Bytes, kfe_touch_kind Kind) {
  assert(ThisThread.HoldsLock);
  prepareForHost(Bytes, Kind);
  Stale.drop(Bytes);
  Present.release(Bytes);
}

void Runtime::applyDirective(const kfe_directive &D, uint64_t Base,
                             Range Section) {
  bool Check = settings().Check;
  if (IsChild || Section.empty())
    return;
  ScopedLock Held(*this);
  if (Owner && !isOwner())
    endResidency();
  auto Verify = [&](const RangeSet &Bytes) {
    if (Check)
      Stale.verify(Bytes, place(D.file, D.line),
                   "the copy from the device would undo that");
  };
  RangeSet PresentPart = Present.ranges() & Section;
  switch (D.action) {
  case KFE_DATA_ENTER:
    // The host may use a section that it has just entered without an update.
    if (PresentPart.empty()) {
      prepareForHost(Section, D.direction == KFE_SCRATCH ? KFE_TOUCH_OVERWRITE
                                                         : KFE_TOUCH_READ);
      Present.Undefined -= Section;
    }
    if (Present.enter(D, Base, Section) && Check) {
      Stale.accept(Section);
      if (Present.Undefined.meets(Section))
        Present.Coverage.track(Section);
    }
    break;
  case KFE_DATA_EXIT:
    if (Range Ended = Present.exit(D, Section); !Ended.empty()) {
      if (D.direction == KFE_OUT || D.direction == KFE_INOUT) {
        Verify(Ended);
        checkIsWritten(D, Base, Section);
      }
      removePresent(Ended, D.direction == KFE_SCRATCH && Ended == Section
                               ? KFE_TOUCH_OVERWRITE
                               : KFE_TOUCH_WRITE);
    }
    break;
  case KFE_DATA_UPDATE_HOST:
    if (Check && Session)
      Verify(Session->Data.sureResultsIn(PresentPart));
    prepareForHost(PresentPart, KFE_TOUCH_READ);
    break;
  default:
    prepareForHost(PresentPart, KFE_TOUCH_OVERWRITE);
    if (Check) {
      Stale.accept(PresentPart);
      Present.Coverage.markWritten(PresentPart);
    }
  }
}

void Runtime::release(void *Block, uint64_t Size, kfe_release_kind Kind) {
  // libkfe's own calls of `free` can lead here, through a program's allocator.
  if (!Block || ThisThread.HoldsLock || IsChild ||
      (!mayHaveDeviceData() && Known.Mapped.empty()))
    return;
  Range Bytes = Kind == KFE_RELEASE_FREE || Kind == KFE_RELEASE_REALLOC
                    ? heapBlockAt(Block)
                    : Range::at(Block, Size);
  if (!isOwner() && !Present.findIn(Bytes) && !Known.Mapped.findIn(Bytes))
    return;
  ScopedLock Held(*this);
  kfe_touch_kind Touch =
      Kind == KFE_RELEASE_REALLOC || Kind == KFE_RELEASE_UNMAP
          ? KFE_TOUCH_WRITE
          : KFE_TOUCH_OVERWRITE;
  // A block of unknown size brings back all that has not been given up.
  if (Bytes.empty())
    prepareForHost(Unwanted - Present.ranges(), KFE_TOUCH_OVERWRITE);
  else
    prepareForHost(Bytes, Touch);
  while (std::optional<Range> Ended = Present.findIn(Bytes))
    removePresent(*Ended, Bytes.empty() ? Touch : KFE_TOUCH_WRITE);
  while (std::optional<Range> Ended = Known.Mapped.findIn(Bytes)) {
    prepareForHost(*Ended, Bytes.empty() ? Touch : KFE_TOUCH_WRITE);
    Known.Mapped.remove(*Ended);
  }
  chargeTouches(Bytes.empty() ? UINT64_MAX : 1);
}
