// Pinned host memory, which a device with its own memory reads and writes at
// full speed while the host and the kernels go on.

#ifndef KFE_RUNTIME_DEVICE_STAGING_H
#define KFE_RUNTIME_DEVICE_STAGING_H

#include "runtime/device/OpenCL.h"
#include <array>
#include <span>
#include <vector>

namespace kfe::runtime {

/// A ring of slots. A slot is used again once its copies have run.
class Staging {
public:
  static constexpr size_t SlotBytes = 4 << 20, SlotCount = 4;

  Staging(cl_context Context, cl_device_id Device, bool IsTimed);
  Staging(const Staging &) = delete;
  ~Staging();

  /// For copies that need not wait for kernels.
  cl_command_queue queue() const { return Queue.get(); }

  /// Room for \p Bytes, or for some of them.
  std::span<char> take(size_t Bytes);
  /// Says that \p Copy uses the last room that was taken.
  void holdUntil(cl_event Copy);

private:
  Owned<cl_command_queue> Queue;
  Owned<cl_mem> Pinned;
  char *Memory = nullptr;
  std::array<std::vector<Owned<cl_event>>, SlotCount> Copies;
  size_t Slot = 0, Used = 0;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_STAGING_H
