// Bounds a scalar evolution over all iterations of the loops in it.

#ifndef KFE_PASS_ANALYSE_RANGES_SCEVRANGES_H
#define KFE_PASS_ANALYSE_RANGES_SCEVRANGES_H

#include "pass/analyse/ranges/Intervals.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include <functional>

namespace kfe {

/// `Dividend / Divisor` or its remainder, however the IR spells it.
struct Division {
  const llvm::SCEV *Dividend, *Divisor;
  bool IsRemainder;
};
std::optional<Division> asDivision(llvm::Value *V, llvm::ScalarEvolution &SE);

/// Emits bounds, and collects the conditions under which they are right.
class SCEVRanges {
public:
  /// The parts of expressions that the client bounds itself, such as what is
  /// invariant in a loop. The second gives nothing where the first is false.
  using LeafTest = llvm::function_ref<bool(const llvm::SCEV *)>;
  using LeafBounds = std::function<std::optional<Interval>(const llvm::SCEV *)>;

  /// Whether \p S may be passed to the functions below.
  static bool canBound(const llvm::SCEV *S, llvm::ScalarEvolution &SE,
                       unsigned BoundBits, LeafTest IsLeaf);

  SCEVRanges(IntervalBuilder &Math, llvm::ScalarEvolution &SE,
             LeafBounds OfLeaf)
      : Math(Math), SE(SE), OfLeaf(std::move(OfLeaf)),
        Holds(Math.IR.getTrue()) {}

  /// Bounds \p S read as a signed number, and requires that it does not wrap.
  Interval of(const llvm::SCEV *S);
  /// The same, and requires that it is not negative.
  Interval ofNonNegative(const llvm::SCEV *S);
  /// Requires that \p D has just one quotient, and returns it.
  llvm::Value *onlyQuotient(const Division &D);

  void require(llvm::Value *Condition);
  /// An i1: whether all that has been required holds. If not, the bounds mean
  /// nothing.
  llvm::Value *conditions() const { return Holds; }

private:
  Interval congruent(const llvm::SCEV *S);
  Interval compute(const llvm::SCEV *S);
  Interval fitting(Interval X, unsigned Bits);
  Interval product(Interval X, Interval Y);
  Interval zeroExtension(const llvm::SCEV *Narrow);
  Interval extremum(const llvm::SCEV &Choice);
  Interval quotient(const Division &D);
  Interval remainder(const Division &D);
  Interval backedgesOf(const llvm::Loop &L);

  IntervalBuilder &Math;
  llvm::ScalarEvolution &SE;
  LeafBounds OfLeaf;
  llvm::Value *Holds;
  llvm::DenseMap<const llvm::SCEV *, Interval> Known;
  llvm::DenseMap<std::pair<const llvm::SCEV *, const llvm::SCEV *>,
                 llvm::Value *>
      OnlyQuotients;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_RANGES_SCEVRANGES_H
