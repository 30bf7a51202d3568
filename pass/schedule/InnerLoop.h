// Inner loops whose iterations are independent, by annotation or by proof.

#ifndef KFE_PASS_SCHEDULE_INNERLOOP_H
#define KFE_PASS_SCHEDULE_INNERLOOP_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe::schedule {

struct InnerReduction {
  llvm::PHINode *Phi;
  /// An opcode, or Instruction::Call for the minimum or maximum \p Extreme.
  unsigned Opcode = 0;
  llvm::Intrinsic::ID Extreme = llvm::Intrinsic::not_intrinsic;
  /// For `if (e < x) x = e` and its kin: how e compares with x.
  llvm::CmpInst::Predicate Replaces = llvm::CmpInst::BAD_FCMP_PREDICATE;
  /// A floating-point sum whose terms must be added in their order.
  bool IsOrdered = false;

  /// What extra lanes start from, given the loop's starting value.
  llvm::Value *neutral(llvm::Value *Start) const;
  llvm::Value *fold(llvm::IRBuilderBase &B, llvm::Value *Left,
                    llvm::Value *Right) const;
};

/// Two accesses that move through one array in step, as through two of its
/// rows. One writes, and only a run can tell how far apart they are.
struct Gap {
  const llvm::SCEV *Bytes;
  uint64_t Step, AccessSize;

  bool operator==(const Gap &) const = default;
};

/// A counted loop that carries only counters and reductions.
struct InnerLoop {
  llvm::Loop *L;
  const llvm::SCEV *Count; ///< An i64, and at least 1.
  llvm::SmallVector<llvm::PHINode *, 2> Counters;
  llvm::SmallVector<InnerReduction, 2> Reductions;
  /// The iterations are independent only if no access crosses these.
  llvm::SmallVector<Gap, 0> Gaps;

  llvm::Value *startOf(const llvm::PHINode *Phi) const {
    return Phi->getIncomingValueForBlock(L->getLoopPreheader());
  }
  llvm::Value *nextOf(const llvm::PHINode *Phi) const {
    return Phi->getIncomingValueForBlock(L->getLoopLatch());
  }
  bool hasOrderedSum() const;

  /// Emits the test of the gaps, in the preheader.
  llvm::Value *areGapsWide(llvm::ScalarEvolution &SE) const;

  /// The value of \p Counter in iteration \p Index. \p Outer gives what stands
  /// for a value from outside the loop.
  llvm::Value *
  counterAt(llvm::IRBuilderBase &B, llvm::PHINode *Counter, llvm::Value *Index,
            llvm::function_ref<llvm::Value *(llvm::Value *)> Outer) const;

  /// Makes the loop's copy under \p Copy run iteration \p Index and no other.
  void runOnly(llvm::Value *Index,
               llvm::function_ref<llvm::Value *(llvm::Value *)> Copy) const;
};

/// \p L must be in a function that was prepared for disjoint arrays.
std::optional<InnerLoop> analyseInnerLoop(llvm::Loop &L,
                                          llvm::ScalarEvolution &SE,
                                          unsigned MaxGaps = 0);

bool isAnnotated(const llvm::Loop &L);

/// Adds to \p Inner the gaps on which the answer rests.
bool hasIndependentAccesses(InnerLoop &Inner, llvm::ScalarEvolution &SE);

/// The offset of \p Access, which is in \p L, from its base, in bytes.
const llvm::SCEV *offsetOf(llvm::Instruction &Access, const llvm::Loop &L,
                           llvm::ScalarEvolution &SE);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_INNERLOOP_H
