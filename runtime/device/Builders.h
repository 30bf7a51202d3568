// Has processes of kfe-build compile programs, several at once.

#ifndef KFE_RUNTIME_DEVICE_BUILDERS_H
#define KFE_RUNTIME_DEVICE_BUILDERS_H

#include "runtime/device/BuildMessages.h"
#include <future>
#include <memory>

namespace kfe::runtime {

/// A process serves one request after another, since a driver's compiler takes
/// long to load. It ends soon after the last.
class Builders {
public:
  /// Builders that \p Yield run at a low priority.
  Builders(const DeviceInfo &Device, const std::string &CacheDirectory,
           bool Yield);

  /// How many builds run at once.
  static unsigned capacity();
  std::future<BuildReply> submit(BuildRequest Request);

private:
  struct Queue;
  /// The threads that tend the processes may outlive this object.
  std::shared_ptr<Queue> Shared;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_BUILDERS_H
