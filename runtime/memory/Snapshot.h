// What a launch is about to overwrite, kept so that the launch can be undone.

#ifndef KFE_RUNTIME_MEMORY_SNAPSHOT_H
#define KFE_RUNTIME_MEMORY_SNAPSHOT_H

#include "runtime/memory/Mirrors.h"

namespace kfe::runtime {

class Snapshot {
public:
  /// Saves \p Bytes from the host's memory, which must be current.
  Snapshot(Device &Target, const RangeSet &Bytes);
  /// Saves \p Bytes within the device. Only \p Valid has been uploaded.
  Snapshot(Device &Target, const RangeSet &Bytes, Mirrors &Copies,
           const RangeSet &Valid);
  Snapshot(const Snapshot &) = delete;
  ~Snapshot() { Target.recycle(std::move(Saved)); }

  /// Puts the old values back in the host's memory, which must be current. It
  /// stores only the bytes that differ.
  void restore(LoopRecord &For);

private:
  char *onHost();

  Device &Target;
  /// The ranges of Bytes lie side by side in Saved.
  RangeSet Bytes, Valid;
  Storage Saved;
  bool IsOnDevice;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_SNAPSHOT_H
