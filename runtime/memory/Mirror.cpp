// A mirror knows four things about each of its bytes:
//
//   Valid         The device has the current value.
//   Written       The device surely wrote it, and the host has not seen that.
//   MaybeWritten  The device may have. It may also be another thread's, a
//                 neighbouring object's, read-only or unmapped.
//   Shadowed      The shadow holds what the device held before any such write.
//
// Written bytes are copied straight to the host. MaybeWritten bytes are
// compared with the shadow, and only the elements that differ are stored. For
// that the shadow must be exactly what was uploaded, whatever other threads did
// since. So a byte goes up by way of the shadow unless a loop surely reads it.
// Then no other thread may change it before this one synchronises, and the
// shadow can be filled from the host later, if it is ever needed.

#include "runtime/memory/Mirror.h"
#include <cassert>
#include <cstring>

using namespace kfe::runtime;

/// An offset and its host address are equally aligned, up to this.
constexpr uint64_t KeptAlignment = 16;
/// A long range starts a line of a GPU's memory, as a buffer of its own would.
/// Else each warp's access to what malloc has returned would straddle two.
constexpr uint64_t LineBytes = 128, LongRange = 4096;
/// Copying a gap this small is cheaper than starting another transfer.
constexpr uint64_t SmallGap = 1024;
constexpr uint64_t StagingBytes = 4 << 20;

static uint64_t offsetAfter(uint64_t Used, Range Host) {
  if (Host.size() >= LongRange)
    Used = alignUp(Used, LineBytes);
  return Used + (Host.Begin - Used) % KeptAlignment;
}

uint64_t Mirror::bytesFor(const RangeSet &Covered) {
  uint64_t Used = 0;
  for (Range Host : Covered)
    Used = offsetAfter(Used, Host) + Host.size();
  return Used;
}

Mirror::Mirror(Device &Target, RangeSet Ranges)
    : Target(Target), Covered(std::move(Ranges)) {
  uint64_t Used = 0;
  for (Range Host : Covered) {
    uint64_t Offset = offsetAfter(Used, Host);
    Segments.push_back({Host, Offset - Host.Begin});
    Used = Offset + Host.size();
  }
  Memory = Target.allocate(Used);
}

Location Mirror::locate(uint64_t Address) const {
  auto Found = std::ranges::partition_point(
      Segments, [&](const Segment &S) { return S.Host.End <= Address; });
  assert(Found != Segments.end() && Found->Host.Begin <= Address &&
         "the mirror must cover the address");
  return {Memory.Buffer.get(), Found->Shift};
}

cl_mem Mirror::table(LoopRecord &For) {
  if (!Table) {
    std::vector<uint64_t> Words = {Segments.size()};
    for (const Segment &S : Segments)
      Words.insert(Words.end(), {S.Host.Begin, S.Shift});
    Table = Target.constant(Words, For);
  }
  return Table.get();
}

bool Mirror::isConsistent() const {
  return Valid.contains(Written | MaybeWritten) &&
         !Written.meets(MaybeWritten) && Shadowed.contains(MaybeWritten);
}

RangeSet Mirror::toOffsets(const RangeSet &Host) const {
  RangeSet Offsets;
  for (Range Part : (Host & Covered))
    Offsets.append(Part.shifted(locate(Part.Begin).Shift));
  return Offsets;
}

/// Calls Visit(host range, its first offset), segment by segment.
template <typename Visitor>
void Mirror::forEachHostRange(const RangeSet &Offsets, Visitor Visit) const {
  for (Range Wanted : Offsets) {
    auto S = std::ranges::partition_point(Segments, [&](const Segment &S) {
      return S.Host.End + S.Shift <= Wanted.Begin;
    });
    for (; S != Segments.end() && S->Host.Begin + S->Shift < Wanted.End; ++S) {
      Range Part = Wanted & S->Host.shifted(S->Shift);
      Visit(Part.shifted(-S->Shift), Part.Begin);
    }
  }
}

/// Calls Visit(rows, their host address), with as few calls as possible.
template <typename Visitor>
void Mirror::forEachBlock(const RangeSet &Offsets, Visitor Visit) const {
  Rows Block{{}, 0, 0};
  uint64_t Shift = 0;
  auto Flush = [&] {
    if (Block.Count)
      Visit(Block, Block.First.shifted(-Shift).pointer());
  };
  forEachHostRange(Offsets, [&](Range Host, uint64_t Offset) {
    uint64_t Distance = Offset - Block.First.Begin;
    // Some drivers want a whole pitch of buffer for the last row, too.
    if (Block.Count && Offset - Host.Begin == Shift &&
        Host.size() == Block.First.size() &&
        (Block.Count == 1 || Distance == Block.Pitch * Block.Count) &&
        Offset + Distance / Block.Count <= Memory.Bytes) {
      Block.Pitch = Distance / Block.Count++;
      return;
    }
    Flush();
    Block = {{Offset, Offset + Host.size()}};
    Shift = Offset - Host.Begin;
  });
  Flush();
}

/// Joins ranges across small gaps that hold nothing of \p Keep.
static RangeSet bridge(const RangeSet &Offsets, const RangeSet &Keep) {
  RangeSet Joined;
  for (Range R : Offsets) {
    Range Gap = {Joined.hull().End, R.Begin};
    if (!Joined.empty() && Gap.size() <= SmallGap && !Keep.meets(Gap))
      R.Begin = Gap.Begin;
    Joined.append(R);
  }
  return Joined;
}

char *Mirror::shadow() {
  if (!Memory.Shadow.data())
    Memory.Shadow = Pages(Memory.Bytes);
  return Memory.Shadow.data();
}

void Mirror::fillShadow(const RangeSet &Offsets) {
  std::vector<HostRead> Reads;
  forEachHostRange(Offsets, [&](Range Host, uint64_t Offset) {
    Reads.push_back({shadow() + Offset, Host});
  });
  readTolerantly(Reads);
  Shadowed |= Offsets;
}

void Mirror::absorb(Mirror &Old) {
  assert(Covered.contains(Old.Covered) && "contents would be lost");
  for (const Segment &From : Old.Segments) {
    uint64_t Move = locate(From.Host.Begin).Shift - From.Shift;
    RangeSet Whole = From.Host.shifted(From.Shift);
    if (Range Live = (Old.Valid & Whole).hull(); !Live.empty())
      Target.copy(Old.Memory.Buffer.get(), Live, Memory.Buffer.get(),
                  Live.Begin + Move);
    for (Range R : (Old.Shadowed & Whole))
      std::memcpy(shadow() + (R.Begin + Move), Old.shadow() + R.Begin,
                  R.size());
    for (auto State : {&Mirror::Valid, &Mirror::Shadowed, &Mirror::Written,
                       &Mirror::MaybeWritten}) {
      RangeSet Moved;
      for (Range R : Old.*State & Whole)
        Moved.append(R.shifted(Move));
      this->*State |= Moved;
    }
  }
  if (!Old.MaybeWritten.empty())
    Grain = std::min(Grain, Old.Grain);
  if (Old.hasResults())
    LastWriter = Old.LastWriter;
  assert(isConsistent());
}

void Mirror::prepare(const Traffic &T, const RangeSet &Undefined,
                     LoopRecord &For) {
  RangeSet NoValue = toOffsets(Undefined);
  RangeSet Missing = toOffsets(T.Needed) - Valid - NoValue;
  RangeSet Staged = Missing - toOffsets(T.SurelyRead);
  // Interleaved with staged bytes, the others are not worth separate transfers.
  if (Staged.count() > 2)
    Staged = Missing;
  RangeSet ToCompare = toOffsets(T.MaybeWritten) - Written - NoValue;
  Staged |= Missing & ToCompare;
  fillShadow(Staged | (ToCompare - Shadowed));

  cl_mem Buffer = Memory.Buffer.get();
  // Many programs count on the zeros that a large new block happens to have.
  const RangeSet Blank = (toOffsets(T.Needed) & NoValue) - Valid;
  for (Range R : bridge(Blank, Valid))
    Target.clear(Buffer, R);
  Valid |= Blank;
  forEachBlock(Missing - Staged, [&](Rows Block, const char *Host) {
    Target.upload(Buffer, Block, Host, For);
  });
  if (Segments.size() == 1) {
    forEachBlock(Staged, [&](Rows Block, const char *) {
      Target.upload(Buffer, Block, shadow() + Block.First.Begin, For);
    });
  } else {
    for (Range R : bridge(Staged, Valid | (Missing - Staged)))
      Target.upload(Buffer, {R}, shadow() + R.Begin, For);
  }
  Valid |= Missing;
}

void Mirror::commit(const Traffic &T, const RangeSet &Undefined,
                    LoopRecord &For) {
  RangeSet Surely = toOffsets(T.SurelyWritten);
  RangeSet Maybe = toOffsets(T.MaybeWritten);
  if (Surely.empty() && Maybe.empty())
    return;
  LastWriter = &For;
  Target.noteWrite(Memory.Buffer.get());
  // Where the host holds no value, there is nothing to preserve.
  Surely |= Maybe & toOffsets(Undefined);
  Written |= Surely;
  Valid |= Surely;
  Shadowed -= Surely;
  if (!Written.contains(Maybe))
    Grain = MaybeWritten.empty() ? T.Grain : std::min(Grain, T.Grain);
  MaybeWritten |= Maybe;
  MaybeWritten -= Written;
  assert(isConsistent());
}

bool Mirror::hasResultsIn(const RangeSet &Host) const {
  RangeSet Offsets = toOffsets(Host);
  return Written.meets(Offsets) || MaybeWritten.meets(Offsets);
}

RangeSet Mirror::toHost(const RangeSet &Offsets) const {
  RangeSet Host;
  forEachHostRange(Offsets, [&](Range Part, uint64_t) { Host.append(Part); });
  return Host;
}

RangeSet Mirror::resultsIn(const RangeSet &Host) const {
  return toHost((Written | MaybeWritten) & toOffsets(Host));
}

RangeSet Mirror::sureResultsIn(const RangeSet &Host) const {
  return toHost(Written & toOffsets(Host));
}

void Mirror::claim(const RangeSet &Host) {
  const RangeSet Claimed = MaybeWritten & toOffsets(Host);
  Written |= Claimed;
  MaybeWritten -= Claimed;
  Shadowed -= Claimed;
}

RangeSet Mirror::conflictsIn(const RangeSet &Host) const {
  RangeSet Conflicts;
  forEachHostRange(
      MaybeWritten & toOffsets(Host), [&](Range Part, uint64_t Offset) {
        for (Range Changed : changedWords(Part, Memory.Shadow.data() + Offset))
          Conflicts.append(Changed);
      });
  return Conflicts;
}

RangeSet Mirror::writeBack(const RangeSet &Host) {
  if (!hasResults())
    return {};
  RangeSet Offsets = toOffsets(Host);
  RangeSet Surely = Written & Offsets, Maybe = MaybeWritten & Offsets;
  if (Surely.empty() && Maybe.empty())
    return {};
  RangeSet Updated = sureResultsIn(Host);
  assert(LastWriter && isConsistent());
  std::vector<HostRows> Blocks;
  forEachBlock(Surely,
               [&](Rows Block, char *To) { Blocks.push_back({Block, To}); });
  Target.download(Memory.Buffer.get(), Blocks, *LastWriter);
  Written -= Surely;
  writeBackChanges(Maybe);
  return Updated;
}

void Mirror::writeBackChanges(const RangeSet &Offsets) {
  for (Range Rest : bridge(Offsets, {})) {
    for (; !Rest.empty(); Rest.Begin += StagingBytes) {
      Range Chunk = Rest & Range{0, Rest.Begin + StagingBytes};
      char *Fresh = Target.staging(StagingBytes);
      const HostRows Wanted{{Chunk}, Fresh};
      Target.download(Memory.Buffer.get(), {&Wanted, 1}, *LastWriter);
      RangeSet Done = Offsets & Chunk;
      forEachHostRange(Done, [&](Range Host, uint64_t Offset) {
        const char *After = Fresh + (Offset - Chunk.Begin);
        storeChanges(Host, shadow() + Offset, After, Grain);
        std::memcpy(shadow() + Offset, After, Host.size());
      });
    }
  }
  MaybeWritten -= Offsets;
}

void Mirror::clear(const RangeSet &Host) {
  const RangeSet Offsets = toOffsets(Host) - Valid;
  for (Range R : Offsets)
    Target.clear(Memory.Buffer.get(), R);
  Valid |= Offsets;
}

void Mirror::forget(const RangeSet &Host) {
  RangeSet Offsets = toOffsets(Host);
  for (RangeSet *State : {&Valid, &Shadowed, &Written, &MaybeWritten})
    *State -= Offsets;
}
