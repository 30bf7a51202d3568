// Builds each variant once per process, from the disk cache if it can.

#ifndef KFE_RUNTIME_DEVICE_PROGRAMS_H
#define KFE_RUNTIME_DEVICE_PROGRAMS_H

#include "kfe/abi.h"
#include "runtime/device/BinaryCache.h"
#include "runtime/device/Device.h"
#include <unordered_map>

namespace kfe::runtime {

struct BuiltKernel {
  Owned<cl_kernel> Handle;
  uint64_t MaxGroupSize, PreferredMultiple, LocalMemoryBytes;
};

struct BuiltProgram {
  Owned<cl_program> Handle;
  /// In the variant's order.
  std::vector<BuiltKernel> Kernels;
  /// The compiler's complaint, if it rejected the source.
  std::string Failure;
};

class Programs {
public:
  Programs(Device &Target, const Settings &S);

  /// Throws Refusal if the driver's compiler rejects the variant.
  const BuiltProgram &get(const kfe_variant &Variant, LoopRecord &For);

  /// Forgets the addresses of \p Program's variants: an unloaded library's may
  /// have been there.
  void forgetAddresses(const kfe_program &Program);

  /// Stores new programs' binaries. Drivers finish compiling at the first run,
  /// so call this once the queue is empty. Says if there were new programs.
  bool saveNew();

private:
  BuiltProgram build(const kfe_variant &Variant, LoopRecord &For);
  BuiltProgram fromBinary(const std::string &Binary,
                          const kfe_variant &Variant);
  BuiltProgram fromSource(const char *Source, const kfe_variant &Variant);
  void createKernels(BuiltProgram &Program, const kfe_variant &Variant);

  struct Unsaved {
    std::string Key;
    cl_program Program;
    LoopRecord *For;
  };

  Device &Target;
  BinaryCache Cache;
  std::string Options;
  std::unordered_map<std::string, BuiltProgram> BySource;
  std::unordered_map<const kfe_variant *, const BuiltProgram *> ByAddress;
  std::vector<Unsaved> ToSave;
  bool HasNew = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_PROGRAMS_H
