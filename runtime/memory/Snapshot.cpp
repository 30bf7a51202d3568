#include "runtime/memory/Snapshot.h"

using namespace kfe::runtime;

/// A bounded extent may reach into unmapped memory.
static void readSideBySide(const RangeSet &Bytes, char *To) {
  std::vector<HostRead> Reads;
  for (Range Part : Bytes)
    Reads.push_back({std::exchange(To, To + Part.size()), Part});
  readTolerantly(Reads);
}

char *Snapshot::onHost() {
  if (!Saved.Shadow.data())
    Saved.Shadow = Pages(Saved.Bytes);
  return Saved.Shadow.data();
}

Snapshot::Snapshot(Device &Target, const RangeSet &Bytes)
    : Target(Target), Bytes(Bytes), Valid(Bytes),
      Saved(Target.allocate(Bytes.bytes())), IsOnDevice(false) {
  readSideBySide(Bytes, onHost());
}

Snapshot::Snapshot(Device &Target, const RangeSet &Bytes, Mirrors &Copies,
                   const RangeSet &Valid)
    : Target(Target), Bytes(Bytes), Valid(Valid),
      Saved(Target.allocate(Bytes.bytes())), IsOnDevice(true) {
  uint64_t Offset = 0;
  for (Range Part : Bytes)
    // Arrays that are adjacent on the host may be in different mirrors.
    while (!Part.empty()) {
      const Mirror &Holder = Copies.at(Part.Begin);
      Range Piece = Part & Holder.covered().meeting(Part).front();
      Location From = Holder.locate(Piece.Begin);
      Target.copy(From.Buffer, Piece.shifted(From.Shift), Saved.Buffer.get(),
                  Offset);
      Offset += Piece.size();
      Part.Begin = Piece.End;
    }
}

void Snapshot::restore(LoopRecord &For) {
  if (IsOnDevice) {
    const HostRows All{{{0, Bytes.bytes()}}, onHost()};
    Target.download(Saved.Buffer.get(), {&All, 1}, For);
  }
  Pages Now(Bytes.bytes());
  readSideBySide(Bytes, Now.data());
  uint64_t Offset = 0;
  for (Range Part : Bytes) {
    for (Range Known : Valid &Part) {
      uint64_t First = Offset + Known.Begin - Part.Begin;
      storeChanges(Known, Now.data() + First, onHost() + First);
    }
    Offset += Part.size();
  }
}
