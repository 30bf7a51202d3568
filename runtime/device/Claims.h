// A CPU driver deals out work-items to its threads as they come, so data would
// move between the cores' caches at every launch. Instead each thread claims
// the work-items that its core ran last time, and then helps the others.

#ifndef KFE_RUNTIME_DEVICE_CLAIMS_H
#define KFE_RUNTIME_DEVICE_CLAIMS_H

#include "kfe/abi.h"
#include "runtime/device/DeviceList.h"

namespace kfe::runtime {

class Claims {
public:
  /// The most work-items that a launch may have for each compute unit.
  static constexpr uint64_t MaxItemsPerUnit = KFE_ITEMS_PER_CORE;

  /// Defines KFE_NEXT_ITEM if the device gains from it, and with it KFE_STREAM
  /// and KFE_CACHE_BYTES.
  static std::string prelude(const DeviceInfo &Info);

  Claims(cl_context Context, const DeviceInfo &Info);

  /// For KFE_PARAM_CLAIMS and KFE_PARAM_LAUNCH.
  cl_mem table() const { return Table.get(); }
  uint64_t nextLaunch() { return ++Launches; }

private:
  Owned<cl_mem> Table;
  uint64_t Launches = 0;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_CLAIMS_H
