// Builds kfe_loop::inspect.

#ifndef KFE_PASS_EXTRACT_INSPECTOR_INSPECTOR_H
#define KFE_PASS_EXTRACT_INSPECTOR_INSPECTOR_H

#include "pass/analyse/ParallelLoop.h"

namespace kfe {

struct Inspector {
  llvm::Function *F = nullptr;
  /// The scalar slots that it reads.
  llvm::SmallVector<unsigned> Slots;
  /// Its work, as a share of the loop's.
  unsigned Percent = 0;
};

/// Gives no function if no access is INSPECTED. Flags the accesses that the
/// inspector makes itself as ADDRESS_INPUT, and has \p Iteration round as the
/// host does wherever an address depends on that.
Inspector createInspector(ParallelLoop &Parallel, llvm::Function &Iteration,
                          const llvm::Twine &Name);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_INSPECTOR_INSPECTOR_H
