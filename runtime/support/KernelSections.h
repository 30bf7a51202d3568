// Reads the kernels that executables and libraries hold, without running them.

#ifndef KFE_RUNTIME_SUPPORT_KERNELSECTIONS_H
#define KFE_RUNTIME_SUPPORT_KERNELSECTIONS_H

#include "kfe/abi.h"
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace kfe::runtime {

struct StoredVariant {
  uint64_t Flags;
  std::shared_ptr<const std::string> Bundle;
  uint64_t Place;

  std::string source() const;
};

/// \p Bundle and all that follows it.
std::string_view bytesOf(const kfe_bundle &Bundle);

/// Its OpenCL C. Both throw FatalError if that is damaged.
std::string sourceOf(const kfe_variant &Variant);

/// Throws FatalError unless \p Path is a readable ELF file.
std::vector<StoredVariant> variantsIn(const char *Path);

/// Those of all files that the process has loaded.
std::vector<StoredVariant> loadedVariants();

/// The flags that say what a device needs to run them. The CPU shape may use
/// more, but can do without.
uint64_t needsOf(const std::vector<StoredVariant> &Variants);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_KERNELSECTIONS_H
