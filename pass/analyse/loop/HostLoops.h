// Finds the annotated loops of a function.

#ifndef KFE_PASS_ANALYSE_LOOP_HOSTLOOPS_H
#define KFE_PASS_ANALYSE_LOOP_HOSTLOOPS_H

#include "annotations/Annotations.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"

namespace kfe {

/// In the ID of an imported loop, names the function that runs it on threads.
inline constexpr llvm::StringLiteral ThreadsProperty = "openmp.threads";

/// An outermost parallel loop, in simplified and LCSSA form.
struct HostLoop {
  llvm::Loop *Sequential;
  /// Its clauses. Those on scalars are listed by name below instead, and the
  /// privates include those of the parallel loops inside it.
  LoopAnnotation Clauses;
  llvm::StringSet<> PrivateScalars, ReducedScalars;

  /// Whether it comes from OpenMP, which does not assert that its iterations
  /// are independent.
  bool isImported() const {
    return llvm::findOptionMDForLoop(Sequential, ThreadsProperty);
  }
  llvm::Function &function() const {
    return *Sequential->getHeader()->getParent();
  }
};

/// Promotes \p F's scalars to registers, and takes the clause calls out of it.
/// The loops are valid for as long as \p F's cached LoopInfo is.
std::vector<HostLoop> takeHostLoops(llvm::Function &F,
                                    llvm::FunctionAnalysisManager &FAM);

/// Whether the loop, inside another parallel loop, may run in parallel too.
bool isParallelWhenNested(const llvm::Loop &L);

/// Whether \p F has a `private` clause on memory that is not its own, which
/// inlining \p F would lose.
bool privatisesOuterMemory(const llvm::Function &F);

/// Removes every trace of KFE's annotations from \p F's loops.
void eraseLoopAnnotations(llvm::Function &F, llvm::LoopInfo &Loops);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_HOSTLOOPS_H
