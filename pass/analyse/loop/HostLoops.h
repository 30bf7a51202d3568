// Finds the annotated loops of a function.

#ifndef KFE_PASS_ANALYSE_LOOP_HOSTLOOPS_H
#define KFE_PASS_ANALYSE_LOOP_HOSTLOOPS_H

#include "annotations/Annotations.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"

namespace kfe {

// Properties in the ID of a loop that comes from OpenMP.

/// Every such loop has it. It ties the loop to the code for its host runs.
inline constexpr llvm::StringLiteral ThreadsProperty = "openmp.threads";
/// Its iterations are teams or threads, which OpenMP never orders.
inline constexpr llvm::StringLiteral ConcurrentProperty = "openmp.concurrent";
/// Its iterations may update the same elements, which are one thread's own or
/// under a lock.
inline constexpr llvm::StringLiteral TalliesProperty = "openmp.tallies";

/// A parallel loop that only tentative ones are around, in simplified and LCSSA
/// form.
struct HostLoop {
  llvm::Loop *Sequential;
  /// Its clauses. Those on scalars are listed by name below instead, and the
  /// privates include those of the parallel loops inside it.
  LoopAnnotation Clauses;
  llvm::StringSet<> PrivateScalars, ReducedScalars;

  bool has(llvm::StringRef Property) const {
    return llvm::findOptionMDForLoop(Sequential, Property);
  }
  /// Whether it comes from OpenMP.
  bool isImported() const { return has(ThreadsProperty); }
  /// Whether it is known to be in a `target` region, or one of its kind.
  bool isInTarget() const {
    return Clauses.UsesMaps ||
           (isImported() &&
            function().getName().starts_with("__omp_offloading_"));
  }
  /// Whether nobody has asserted that its iterations are independent.
  bool needsProof() const {
    return Clauses.IsTentative || (isImported() && !has(ConcurrentProperty));
  }
  llvm::Function &function() const {
    return *Sequential->getHeader()->getParent();
  }
};

/// Promotes \p F's scalars to registers, and takes the clause calls out of it.
/// The loops are in preorder, and valid for as long as \p F's cached LoopInfo
/// is.
std::vector<HostLoop> takeHostLoops(llvm::Function &F,
                                    llvm::FunctionAnalysisManager &FAM);

/// Whether the loop, inside another parallel loop, may run in parallel too.
bool isParallelWhenNested(const llvm::Loop &L);

/// \p L, or the loop around it, that runs the threads of a team inside the loop
/// over the teams. Null if there is none.
llvm::Loop *threadLoopAround(llvm::Loop *L);

/// Whether \p F has a `private` clause on memory that is not its own, which
/// inlining \p F would lose.
bool privatisesOuterMemory(const llvm::Function &F);

/// Removes every trace of KFE's annotations from \p F's loops.
void eraseLoopAnnotations(llvm::Function &F, llvm::LoopInfo &Loops);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_HOSTLOOPS_H
