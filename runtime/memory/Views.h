// Buffers that are the host's own memory, for devices that share it.

#ifndef KFE_RUNTIME_MEMORY_VIEWS_H
#define KFE_RUNTIME_MEMORY_VIEWS_H

#include "runtime/memory/Mirror.h"

namespace kfe::runtime {

/// A view is a buffer that wraps a range of host memory. It holds no data of
/// its own, so it can be kept after that memory is changed or freed.
class Views {
public:
  explicit Views(Device &Target) : Target(Target) {}

  bool fits(const Layout &L) const;
  /// Returns whether that took a new view.
  bool place(const Layout &L);
  Location locate(uint64_t Address) const;
  /// The buffer that KFE_ARRAY_POOL_TABLE describes.
  cl_mem table(uint64_t PoolAddress, LoopRecord &For);

private:
  struct View {
    Range Host;
    Owned<cl_mem> Buffer, Table;
  };

  RangeSet rangesFor(const Layout &L) const;
  bool fits(const RangeSet &Ranges) const;

  Device &Target;
  /// Views never overlap, because OpenCL leaves that undefined.
  std::vector<View> All;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_VIEWS_H
