// Inner loops whose iterations are independent, by annotation or by proof.

#ifndef KFE_PASS_SCHEDULE_ANALYSE_INNERLOOP_H
#define KFE_PASS_SCHEDULE_ANALYSE_INNERLOOP_H

#include "pass/analyse/dependence/Footprints.h"
#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe::schedule {

struct InnerReduction {
  llvm::PHINode *Phi;
  /// None if it has Replaces instead.
  llvm::RecurKind Kind;
  /// For `if (e < x) x = e` and its kin: how e compares with x.
  llvm::CmpInst::Predicate Replaces = llvm::CmpInst::BAD_FCMP_PREDICATE;
  /// A floating-point sum whose terms must be added in their order.
  bool IsOrdered = false;

  /// What extra lanes start from, given the loop's starting value.
  llvm::Value *neutral(llvm::Value *Start) const;
  llvm::Value *fold(llvm::IRBuilderBase &B, llvm::Value *Left,
                    llvm::Value *Right) const;
};

/// A counted loop that carries only counters and reductions.
struct InnerLoop {
  llvm::Loop *L;
  const llvm::SCEV *Count; ///< An i64, and at least 1.
  llvm::SmallVector<llvm::PHINode *, 2> Counters;
  llvm::SmallVector<InnerReduction, 2> Reductions;
  /// The private arrays of which each iteration needs its own.
  llvm::SmallVector<llvm::AllocaInst *, 2> Scratch;
  /// The iterations are independent only if this passes.
  FootprintTest Footprints;
  /// And only if each keeps to its own row of these arrays.
  llvm::SmallVector<llvm::Value *, 2> Irregular = {};

  llvm::Value *startOf(const llvm::PHINode *Phi) const {
    return Phi->getIncomingValueForBlock(L->getLoopPreheader());
  }
  llvm::Value *nextOf(const llvm::PHINode *Phi) const {
    return Phi->getIncomingValueForBlock(L->getLoopLatch());
  }
  bool hasOrderedSum() const;
  bool needsTest() const { return !Irregular.empty() || !Footprints.isEmpty(); }

  /// Returns whether the loop carries nothing but counters and the reductions
  /// that this finds, and only those reductions leave it.
  bool findReductions();

  /// If the loop has one reduction, of integers, and the loops around it only
  /// carry that on: the header phi of the outermost of those. Else null.
  llvm::PHINode *outerReduction() const;

  /// The value of \p Counter in iteration \p Index. \p Outer gives what stands
  /// for a value from outside the loop.
  llvm::Value *
  counterAt(llvm::IRBuilderBase &B, llvm::PHINode *Counter, llvm::Value *Index,
            llvm::function_ref<llvm::Value *(llvm::Value *)> Outer) const;

  /// Makes the loop run iteration \p Index and no other.
  void runOnly(llvm::Value *Index) const;
};

/// Finds the count and the counters alone.
std::optional<InnerLoop> countInnerLoop(llvm::Loop &L,
                                        llvm::ScalarEvolution &SE);

/// Whether independence may rest on a test as the loop starts.
enum class Proof { Static, Tested };

/// \p L must be in a function that was prepared for disjoint or pointwise
/// arrays.
std::optional<InnerLoop> analyseInnerLoop(llvm::Loop &L,
                                          llvm::ScalarEvolution &SE,
                                          Proof Allowed = Proof::Static);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ANALYSE_INNERLOOP_H
