// The C backend: kernel IR in, OpenCL C 1.2 out.

#ifndef KFE_BACKEND_BACKEND_H
#define KFE_BACKEND_BACKEND_H

#include "llvm/Support/Error.h"
#include <cstdint>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace kfe {

enum class Dialect : std::uint8_t {
  /// For people to read.
  Plain,
  /// The same, with macros through which the runtime avoids drivers' faults.
  Hooked
};

struct OpenCLProgram {
  std::string Source;
  /// Each kernel's name in Source, in the module's order.
  std::vector<std::string> KernelNames;
  bool NeedsDouble = false;
  bool NeedsAtomics64 = false;
};

/// Legalises \p Kernels in place and prints them. What OpenCL C cannot express
/// is an error that gives the place and the cause.
llvm::Expected<OpenCLProgram> translateToOpenCL(llvm::Module &Kernels,
                                                Dialect Style);

} // namespace kfe

#endif // KFE_BACKEND_BACKEND_H
