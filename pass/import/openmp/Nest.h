// Rebuilds a worksharing loop as the nest of counted loops that the user wrote.

#ifndef KFE_PASS_IMPORT_OPENMP_NEST_H
#define KFE_PASS_IMPORT_OPENMP_NEST_H

#include "pass/import/openmp/ThreadCode.h"
#include "llvm/IR/ValueHandle.h"

namespace kfe::openmp {

/// for (Counter = 0; Counter < Count; ++Counter), where Test has the
/// comparison.
struct Level {
  llvm::PHINode *Counter;
  llvm::BranchInst *Test;
  llvm::BasicBlock *Preheader, *Latch;
};

/// Gives the loop of \p Blocks a new counter and a test against \p Count.
void countUpTo(Level &Blocks, llvm::Value *Count);

/// The divisions by which `collapse` gets the user's counters from \p L's. They
/// can be told from the user's own only before any simplification.
llvm::SmallVector<llvm::WeakTrackingVH> findCollapse(const WorksharingLoop &L);

/// Inlining would simplify the user's counter, `0 + x * 1`, to x, and so spoil
/// findCollapse. Shields prevent that.
void shieldCounters(llvm::Function &F);
void removeShields(llvm::Function &F);

/// Undoes `collapse`, and returns the levels, outermost first. \p Condition
/// becomes null, or the test that they cover the same iterations.
llvm::SmallVector<Level, 3>
uncollapse(const Level &Flat, llvm::Loop &L,
           llvm::ArrayRef<llvm::WeakTrackingVH> Divisions,
           llvm::Value *&Condition);

/// Moves what \p L's header phis carry into allocas, except for \p Kept, so
/// that the loop's edges can be changed. \p Exit is a dedicated exit.
void demoteCarriedValues(llvm::Loop &L, llvm::BasicBlock &Exit,
                         const llvm::PHINode *Kept);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_NEST_H
