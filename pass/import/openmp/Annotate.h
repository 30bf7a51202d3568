// Turns a worksharing loop into an annotated nest.

#ifndef KFE_PASS_IMPORT_OPENMP_ANNOTATE_H
#define KFE_PASS_IMPORT_OPENMP_ANNOTATE_H

#include "pass/import/openmp/ThreadCode.h"
#include "llvm/IR/ValueHandle.h"

namespace kfe::openmp {

/// The call that addHostRun() leaves.
inline constexpr llvm::StringLiteral MarkerName = "kfe.openmp.threads";

/// A loop while its function is being simplified, which may delete it.
struct PendingLoop {
  llvm::WeakVH Counter;
  /// The first value of a counter that cannot overflow.
  llvm::WeakTrackingVH SignedStart;
  bool InChunks = false, MaySeeOrder = false;
  /// Whether it is inside another imported loop, which keeps its order unless
  /// extraction proves that it need not.
  bool IsNested = false;
  llvm::SmallVector<llvm::WeakTrackingVH> Divisions;
  /// The operands of the outermost loop's ID.
  llvm::SmallVector<llvm::Metadata *, 3> Properties;
};

/// A loop property. ThreadsProperty has a \p Text.
llvm::MDNode *property(llvm::LLVMContext &Context, llvm::StringRef Name,
                       llvm::StringRef Text = "");

/// \p Threads is the loop's ThreadsProperty, or null if it is nested.
PendingLoop beginAnnotation(WorksharingLoop &L, llvm::MDNode *Threads);

/// Has \p L count from 0 up to \p Count, and start at its lower bound. Returns
/// the sum of the two, which stands for its old counter.
llvm::Instruction *countFromZero(const WorksharingLoop &L, llvm::Value *Count,
                                 PendingLoop &Pending);

/// Makes the loop over chunks end after the first.
void runOneChunk(const WorksharingLoop &L);

/// Follows once libomp's calls are gone from the loops.
void finishAnnotations(
    ThreadCode &Code, llvm::ArrayRef<PendingLoop> Loops,
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> TeamSize);

/// For a host run of \p Outer: makes the loops that the import has annotated
/// inside it ordinary ones.
void eraseNestedAnnotations(llvm::Loop &Outer);

/// Leaves a call to \p Callee at \p Builder, which kfe-openmp-fallback makes
/// when the loop with the property \p Threads is about to run on the host. The
/// loop is then skipped, unless the call returns zero.
void addHostRun(llvm::IRBuilderBase &Builder, llvm::MDNode &Threads,
                llvm::Function &Callee,
                llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_ANNOTATE_H
