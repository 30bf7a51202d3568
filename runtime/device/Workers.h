// Finds the threads of a CPU driver that someone else has started.

#ifndef KFE_RUNTIME_DEVICE_WORKERS_H
#define KFE_RUNTIME_DEVICE_WORKERS_H

#include "runtime/device/Device.h"

namespace kfe::runtime {

/// Gives pocl's threads DriverThreadName. They lack it if pocl was loaded
/// before libkfe opened it, as Open MPI's hwloc does in MPI_Init.
void nameWorkers(const Device &Target);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_WORKERS_H
