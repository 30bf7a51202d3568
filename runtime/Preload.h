// Loads the driver's library while the program sets up its data, if its last
// run used that driver. Loading is most of the time that it takes to open pocl.

#ifndef KFE_RUNTIME_PRELOAD_H
#define KFE_RUNTIME_PRELOAD_H

#include "runtime/device/DeviceList.h"

namespace kfe::runtime {

/// Call this as the program starts. It does not wait for the library.
void preloadDriver();
/// A process must neither fork nor exit with a library half loaded.
void awaitPreload();

/// Tells the program's next run that this one has opened \p Device.
void noteDriverUsed(const DeviceInfo &Device);
/// Call this as the program ends.
void forgetUnusedDriver();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PRELOAD_H
