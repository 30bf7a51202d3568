// Runs part of an imported region on libomp's threads after all.

#ifndef KFE_PASS_IMPORT_OPENMP_THREADS_H
#define KFE_PASS_IMPORT_OPENMP_THREADS_H

#include "pass/import/openmp/Region.h"

namespace kfe::openmp {

struct Team {
  /// Starts the threads and waits for them.
  llvm::Function *Forker;
  /// Values of the region, which are there at the loop's endOfPrologue().
  llvm::SmallVector<llvm::Value *> Arguments;
  /// The threads' own start of each of the region's loops, or null.
  llvm::SmallVector<llvm::CallInst *, 2> Inits;
};

enum class Until { NextConstruct, EndOfRegion };

/// Makes a team that runs \p R from the start of \p L.
Team outlineTeam(Region &R, WorksharingLoop &L, Until End);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_THREADS_H
