// Scalars that outlive an iteration: reductions and last values.

#ifndef KFE_PASS_ANALYSE_REDUCTIONS_RECURRENCES_H
#define KFE_PASS_ANALYSE_REDUCTIONS_RECURRENCES_H

#include "pass/analyse/loop/ScratchLoop.h"
#include "llvm/Analysis/IVDescriptors.h"

namespace kfe {

/// Header phis whose values from separate runs of iterations can be combined.
struct Recurrence {
  enum {
    Arithmetic, ///< `x = x op e`
    AllTrue,    ///< `x = x && e`, or a flag that is only cleared
    AnyTrue,    ///< `x = x || e`, or a flag that is only set
    Extremum,   ///< `if (e < x) x = e`, with any payloads assigned beside it
    Last        ///< a payload alone: the latest assignment wins
  } Kind;
  llvm::PHINode *Accumulator = nullptr;
  llvm::RecurKind Operation = llvm::RecurKind::None;
  /// For an Extremum, holds between a value that replaces and the one replaced.
  llvm::CmpInst::Predicate Replaces = llvm::CmpInst::BAD_ICMP_PREDICATE;
  /// For an Extremum: whether a NaN can replace it, and whether -0 and +0
  /// differ.
  bool TakesNaN = false, HeedsZeroSign = false;
  llvm::SmallVector<llvm::PHINode *, 2> Payloads = {};
  /// With payloads: the number of the iteration that assigned them, or -1.
  llvm::PHINode *Order = nullptr;
  /// If a NaN replaces the extremum, as in `x = x > e ? x : e`: whether one
  /// has. Such a result depends on the order of the iterations.
  llvm::PHINode *SawNaN = nullptr;

  /// SawNaN, Accumulator, Payloads and Order, where they exist.
  llvm::SmallVector<llvm::PHINode *> phis() const;
  /// Whether it may end on zeros of both signs, with no Order to choose by.
  bool hasSignedTies() const {
    return Kind == Extremum && !Order && HeedsZeroSign;
  }
};

/// Accounts for each of \p Carried, the header phis that are not inductions.
llvm::Expected<llvm::SmallVector<Recurrence, 0>>
findRecurrences(ScratchLoop &Copy, llvm::ArrayRef<llvm::PHINode *> Carried);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_REDUCTIONS_RECURRENCES_H
