// Known faults of drivers, and the macros that avoid them.
// docs/implementations.md tells more of each.

#ifndef KFE_RUNTIME_DEVICE_QUIRKS_H
#define KFE_RUNTIME_DEVICE_QUIRKS_H

#include "kfe/abi.h"
#include <string>

namespace kfe::runtime {

struct Quirks {
  /// Once a work-item has taken 65,535 steps, every loop ends after one more.
  bool CutsLoopsShort = false;
  /// What a loop's last step loads reads as zero after the loop.
  bool LosesLoopValues = false;
  /// It miscompiles floating-point zeros, and constants that meet a widened
  /// integer.
  bool FoldsWrongly = false;
  /// Its `tgamma` is inaccurate, and its `fma` gives zeros the wrong sign.
  bool HasFaultyMath = false;
  /// In some math functions, one lane's argument changes another's result.
  bool MixesLanes = false;
  /// Its loop vectoriser reorders floating-point sums, or makes accesses larger
  /// than a private array, whose other stores are then lost.
  bool VectorisesWrongly = false;
  /// It miscomputes the integers of odd widths that its optimiser makes.
  bool CannotOptimise = false;
  /// Optimised, a kernel with barriers in a loop may confuse its work-items.
  /// Either way, a loop that directly follows a barrier may be skipped.
  bool MisplacesBarriers = false;
  /// No fault: a kernel on a CPU reaches all of the process, through any
  /// buffer.
  bool FollowsHostPointers = false;
  /// It counts warnings on standard error, even with -w.
  bool PrintsWarnings = false;
  /// No fault: it reports a plain load of what others update atomically.
  bool ReportsRaces = false;
  /// It is on another machine, yet claims to share the host's memory, and its
  /// rectangular transfers ignore the host's row pitch.
  bool IsRemote = false;
  /// It compiles again for each shape of launch, on threads of its own. That
  /// replaces signal handlers, starts a linker and leaks.
  bool CompilesAtLaunch = false;
  /// No fault: loading its library starts no thread and leaves no file open.
  bool LoadsQuietly = false;

  static Quirks of(std::string_view Platform, std::string_view Device,
                   std::string_view Versions);

  /// The text to put before each program.
  std::string prelude() const;
  /// The name under which to launch \p Kernel. With CutsLoopsShort it takes one
  /// more argument: a buffer whose first byte it sets if a loop may have been
  /// cut.
  std::string entryPoint(const kfe_kernel &Kernel) const;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_QUIRKS_H
