// Builds each variant once per process, from the disk cache if it can.

#ifndef KFE_RUNTIME_DEVICE_PROGRAMS_H
#define KFE_RUNTIME_DEVICE_PROGRAMS_H

#include "kfe/abi.h"
#include "runtime/device/BinaryCache.h"
#include "runtime/device/Device.h"
#include <map>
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
  using Sources = std::vector<std::string>;
  using Kernels = std::span<const kfe_kernel>;

  Programs(Device &Target, const Settings &S);

  /// Throws Refusal if the driver's compiler rejects the variant.
  const BuiltProgram &get(const kfe_variant &Variant, LoopRecord &For);

  /// Links \p Units. The result tells if the driver's compiler rejects them.
  const BuiltProgram &get(const Sources &Units, Kernels Wanted,
                          LoopRecord &For);

  /// Forgets the addresses of \p Program's variants: an unloaded library's may
  /// have been there.
  void forgetAddresses(const kfe_program &Program);

  /// Stores new programs' binaries. Drivers finish compiling at the first run,
  /// so call this once the queue is empty. Says if there were new programs.
  bool saveNew();

private:
  BuiltProgram build(Sources Units, Kernels Wanted, LoopRecord &For);
  BuiltProgram fromBinary(const std::string &Binary, Kernels Wanted);
  BuiltProgram fromSource(const Sources &Units, Kernels Wanted);
  cl_int compile(const Sources &Units, Owned<cl_program> &Result);
  void createKernels(BuiltProgram &Program, Kernels Wanted);

  struct Unsaved {
    std::string Key;
    cl_program Program;
    LoopRecord *For;
  };

  Device &Target;
  BinaryCache Cache;
  std::string Options;
  std::map<Sources, BuiltProgram> BySource;
  std::unordered_map<const kfe_variant *, const BuiltProgram *> ByAddress;
  std::vector<Unsaved> ToSave;
  bool HasNew = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_PROGRAMS_H
