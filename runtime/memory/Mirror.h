// A mirror is a device buffer that holds a copy of some ranges of host memory.

#ifndef KFE_RUNTIME_MEMORY_MIRROR_H
#define KFE_RUNTIME_MEMORY_MIRROR_H

#include "runtime/device/Device.h"
#include "runtime/plan/Layout.h"

namespace kfe::runtime {

/// Where a host address is on the device: at Address + Shift in Buffer.
struct Location {
  cl_mem Buffer = nullptr;
  uint64_t Shift = 0;
};

/// All ranges in the interface are host addresses, and may reach beyond the
/// mirror's own.
class Mirror {
public:
  Mirror(Device &Target, RangeSet Covered);
  Mirror(const Mirror &) = delete;
  ~Mirror() { Target.recycle(std::move(Memory)); }

  /// The size of a mirror of \p Covered.
  static uint64_t bytesFor(const RangeSet &Covered);

  const RangeSet &covered() const { return Covered; }
  uint64_t bytes() const { return Memory.Bytes; }
  Location locate(uint64_t Address) const;
  /// The buffer that KFE_ARRAY_POOL_TABLE describes.
  cl_mem table(LoopRecord &For);

  /// Takes over the contents of \p Old, whose ranges are among its own.
  void absorb(Mirror &Old);

  /// Queues the uploads that a launch needs.
  void prepare(const Traffic &T, const RangeSet &Undefined, LoopRecord &For);
  /// Notes that the launch has been queued.
  void commit(const Traffic &T, const RangeSet &Undefined, LoopRecord &For);

  /// Brings the device's results in \p Host to the host. Returns the bytes that
  /// it has overwritten whole.
  RangeSet writeBack(const RangeSet &Host);
  /// Drops the device's copy of \p Host, results included.
  void forget(const RangeSet &Host);
  /// Gives zeros to the bytes of \p Host that have no value on the device.
  void clear(const RangeSet &Host);

  /// Makes writeBack() overwrite whole what kernels may have written in \p
  /// Host.
  void claim(const RangeSet &Host);
  /// The part of \p Host that kernels may have written, and that the host has
  /// changed since it was uploaded.
  RangeSet conflictsIn(const RangeSet &Host) const;

  bool hasResults() const { return !Written.empty() || !MaybeWritten.empty(); }
  bool hasResultsIn(const RangeSet &Host) const;
  RangeSet resultsIn(const RangeSet &Host) const;
  /// The part of \p Host that writeBack() would overwrite whole.
  RangeSet sureResultsIn(const RangeSet &Host) const;

  /// The number of the last launch that used it.
  uint64_t LastUse = 0;

private:
  struct Segment {
    Range Host;
    uint64_t Shift;
  };

  /// Every result is valid, is of one kind, and has a shadow if it needs one.
  bool isConsistent() const;
  RangeSet toOffsets(const RangeSet &Host) const;
  RangeSet toHost(const RangeSet &Offsets) const;
  template <typename Visitor>
  void forEachHostRange(const RangeSet &Offsets, Visitor Visit) const;
  template <typename Visitor>
  void forEachBlock(const RangeSet &Offsets, Visitor Visit) const;
  char *shadow();
  void fillShadow(const RangeSet &Offsets);
  void writeBackChanges(const RangeSet &Offsets);

  Device &Target;
  RangeSet Covered;
  std::vector<Segment> Segments;
  Storage Memory;
  Owned<cl_mem> Table;
  LoopRecord *LastWriter = nullptr;
  /// Kernels have written MaybeWritten in aligned elements of at least this
  /// size.
  uint64_t Grain = 8;
  /// Offsets into the buffer. Mirror.cpp explains them.
  RangeSet Valid, Shadowed, Written, MaybeWritten;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_MIRROR_H
