// Builds each variant once per process, from the disk cache if it can.

#ifndef KFE_RUNTIME_DEVICE_PROGRAMS_H
#define KFE_RUNTIME_DEVICE_PROGRAMS_H

#include "kfe/abi.h"
#include "runtime/device/BinaryCache.h"
#include "runtime/device/Compiler.h"
#include "runtime/device/Device.h"
#include <map>
#include <set>
#include <unordered_map>

namespace kfe::runtime {

/// All that a driver may specialise a kernel for when it is launched.
struct LaunchShape {
  explicit LaunchShape(const Geometry &G);
  auto operator<=>(const LaunchShape &) const = default;

  std::array<size_t, 3> GroupSize;
  bool IsSmallGrid = true;
};

/// How a program is going to be used.
struct Usage {
  auto operator<=>(const Usage &) const = default;

  bool FlushesSubnormals = false;
  /// Needed only where the driver has the fault CompilesAtLaunch.
  std::set<LaunchShape> Shapes = {};
  bool IsUnoptimised = false;
};

struct BuiltKernel {
  Owned<cl_kernel> Handle;
  uint64_t MaxGroupSize, PreferredMultiple, LocalMemoryBytes;
};

struct BuiltProgram {
  Owned<cl_program> Handle;
  /// In the variant's order.
  std::vector<BuiltKernel> Kernels;
  /// Why there is none, if the compiler rejected the source.
  std::string Failure;
};

class Programs {
public:
  using Kernels = std::span<const kfe_kernel>;

  Programs(Device &Target, const Settings &S);

  /// Throws Refusal if the driver's compiler rejects the variant.
  const BuiltProgram &get(const kfe_variant &Variant, const Usage &Use,
                          LoopRecord &For);

  /// Links \p Units. The result tells if the driver's compiler rejects them.
  const BuiltProgram &get(const Sources &Units, Kernels Wanted,
                          const Usage &Use, LoopRecord &For);

  /// Forgets the addresses of \p Program's variants: an unloaded library's may
  /// have been there.
  void forgetAddresses(const kfe_program &Program);

  /// Stores the binaries of programs that this process has compiled. Drivers
  /// finish compiling at the first run, so call this once the queue is empty.
  /// Says if there were new programs.
  bool saveNew();

private:
  struct Request {
    Sources Units;
    Kernels Wanted;
    std::string Options, Shapes;
  };

  BuiltProgram build(Request &What, LoopRecord &For);
  BuiltProgram fromBinary(const std::string &Binary, const Request &What);
  BuiltProgram fromBuilder(const Request &What, const std::string &Key);
  BuiltProgram fromSource(const Request &What);
  void createKernels(BuiltProgram &Program, Kernels Wanted);

  struct Unsaved {
    std::string Key;
    cl_program Program;
    LoopRecord *For;
  };

  Device &Target;
  BinaryCache Cache;
  std::string Options;
  std::map<Sources, std::map<Usage, BuiltProgram>> BySource;
  std::unordered_map<const kfe_variant *, std::map<Usage, const BuiltProgram *>>
      ByAddress;
  std::vector<Unsaved> ToSave;
  bool HasNew = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_PROGRAMS_H
