// Has a driver compile OpenCL C, in this process or in kfe-build.

#ifndef KFE_RUNTIME_DEVICE_COMPILER_H
#define KFE_RUNTIME_DEVICE_COMPILER_H

#include "runtime/device/DeviceList.h"

namespace kfe::runtime {

/// The translation units of one program.
using Sources = std::vector<std::string>;

struct Compiled {
  Owned<cl_program> Handle;
  /// The compiler's first complaint, if it rejected the source.
  std::optional<std::string> Complaint;
};

Owned<cl_context> createContext(const DeviceInfo &Device);

Compiled compile(cl_context Context, cl_device_id Device, const Sources &Units,
                 const std::string &Options);

/// Empty if the driver has none to give.
std::string binaryOf(cl_program Program);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_COMPILER_H
