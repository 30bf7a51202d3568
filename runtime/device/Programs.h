// Builds each variant once per process, from the disk cache if it can.

#ifndef KFE_RUNTIME_DEVICE_PROGRAMS_H
#define KFE_RUNTIME_DEVICE_PROGRAMS_H

#include "kfe/abi.h"
#include "runtime/device/BinaryCache.h"
#include "runtime/device/Builders.h"
#include "runtime/device/Device.h"
#include "runtime/policy/Account.h"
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
  /// Whether the user has been told that another variant runs in its place.
  mutable bool IsReported = false;
};

class Programs {
public:
  using Kernels = std::span<const kfe_kernel>;

  Programs(Device &Target, const Settings &S);

  /// Null if it is not built yet. The result tells if the driver's compiler
  /// rejects the variant.
  const BuiltProgram *get(const kfe_variant &Variant, const Usage &Use,
                          Urgency Need, LoopRecord &For);

  /// The same for \p Units, which it links.
  const BuiltProgram *get(const Sources &Units, Kernels Wanted,
                          const Usage &Use, Urgency Need, LoopRecord &For);

  /// Forgets the addresses of \p Program's variants: an unloaded library's may
  /// have been there.
  void forgetAddresses(const kfe_program &Program);

  /// Stores the binaries of programs that this process has compiled. Drivers
  /// finish compiling at the first run, so call this once the queue is empty.
  /// Says if there were new programs.
  bool saveNew();

private:
  struct Entry {
    BuildRequest Request;
    std::future<BuildReply> Pending;
    std::optional<BuiltProgram> Program;
  };

  BuildRequest requestFor(const Sources &Units, const Usage &Use) const;
  Entry &find(const Sources &Units, Kernels Wanted, const Usage &Use,
              LoopRecord &For);
  const BuiltProgram *advance(Entry &E, Kernels Wanted, Urgency Need,
                              LoopRecord &For);
  void finishBuild(Entry &E, Kernels Wanted, LoopRecord &For);
  BuiltProgram fromBinary(const std::string &Binary, const BuildRequest &What,
                          Kernels Wanted);
  BuiltProgram fromSource(const BuildRequest &What, Kernels Wanted);
  void createKernels(BuiltProgram &Program, Kernels Wanted);

  struct Unsaved {
    std::string Key;
    cl_program Program;
    LoopRecord *For;
  };

  Device &Target;
  BinaryCache Cache;
  Builders Hurrying, Yielding;
  std::map<Sources, std::map<Usage, Entry>> BySource;
  std::unordered_map<const kfe_variant *, std::map<Usage, Entry *>> ByAddress;
  std::vector<Unsaved> ToSave;
  bool HasNew = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_PROGRAMS_H
