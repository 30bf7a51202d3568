// Bounds of integer expressions over a box of iterations, computed at run time.

#ifndef KFE_PASS_SCHEDULE_INTERVALS_H
#define KFE_PASS_SCHEDULE_INTERVALS_H

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe::schedule {

/// Inclusive i64 bounds.
struct Interval {
  llvm::Value *Low, *High;
};

/// `Dividend / Divisor` or its remainder, however the IR spells it.
struct Division {
  const llvm::SCEV *Dividend, *Divisor;
  bool IsRemainder;
};
std::optional<Division> asDivision(llvm::Value *V, llvm::ScalarEvolution &SE);

/// Whether Intervals can bound \p S: it depends only on parameters and on
/// counters of inner loops.
bool isBoundable(const llvm::SCEV *S, llvm::ScalarEvolution &SE);

/// Emits the bounds, and collects the conditions under which they hold.
class Intervals {
public:
  using Parameters = std::function<Interval(llvm::Argument &)>;

  Intervals(llvm::IRBuilderBase &B, llvm::ScalarEvolution &SE,
            Parameters BoundsOf)
      : B(B), SE(SE), BoundsOf(std::move(BoundsOf)), Holds(B.getTrue()) {}

  /// Bounds \p S read as a signed number, and requires that it does not wrap.
  Interval of(const llvm::SCEV *S);

  /// The quotient, which is required to be the same throughout the box.
  llvm::Value *quotient(const Division &D);

  void require(llvm::Value *Condition) {
    Holds = B.CreateAnd(Condition, Holds);
  }
  void requireNonNegative(Interval X) { require(B.CreateIsNotNeg(X.Low)); }
  llvm::Value *conditions() const { return Holds; }

private:
  Interval congruent(const llvm::SCEV *S);
  Interval repeatsOf(const llvm::Loop &L);
  Interval compute(const llvm::SCEV *S);
  Interval divide(const Division &D);
  Interval fitting(Interval X, unsigned Bits);
  Interval sum(Interval X, Interval Y);
  Interval product(Interval X, Interval Y);
  Interval extreme(const llvm::SCEVMinMaxExpr &S);

  llvm::IRBuilderBase &B;
  llvm::ScalarEvolution &SE;
  Parameters BoundsOf;
  llvm::Value *Holds;
  llvm::DenseMap<const llvm::SCEV *, Interval> Known;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_INTERVALS_H
