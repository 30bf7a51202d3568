// Bounds the integers of a parallel loop in terms of values that are known at
// the launch. Unlike SCEVRanges it follows the IR itself, so it can use the
// guards around an access, and bound what has no scalar evolution.

#ifndef KFE_PASS_ANALYSE_RANGES_INDEXRANGES_H
#define KFE_PASS_ANALYSE_RANGES_INDEXRANGES_H

#include "pass/analyse/loop/CountedLoop.h"
#include "pass/analyse/ranges/Intervals.h"
#include "pass/support/Conditions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PointerUnion.h"
#include "llvm/IR/IntrinsicInst.h"

namespace kfe {

/// The iteration number of a counted loop, or the signed value of an
/// instruction that is not affine.
using Unknown = llvm::PointerUnion<llvm::Loop *, llvm::Instruction *>;
using Terms = llvm::SmallMapVector<Unknown, llvm::Value *, 4>;

/// Constant + sum(coefficient * unknown), in i64 values from before the loop.
/// It equals the integer that it describes in that integer's own width.
struct AffineForm {
  llvm::Value *Constant;
  Terms Scaled;
  /// An i1, false if at this launch a narrow integer wraps, and so the form is
  /// wrong.
  llvm::Value *Holds;
  /// Whether it also equals the integer's sign extension to 64 bits.
  bool IsSignExtended;
};

/// Describes integers as seen from one block, with the conditions that lead
/// there taken into account.
class IndexRanges {
public:
  IndexRanges(llvm::FunctionAnalysisManager &FAM, const CountedNest &Loops,
              IntervalBuilder &Math, const llvm::BasicBlock &Block,
              unsigned Depth = 0);

  AffineForm formOf(llvm::Value *V);
  /// The form of \p V's extension to 64 bits.
  AffineForm extended(llvm::Value *V, bool IsSigned);
  AffineForm add(AffineForm A, const AffineForm &B);
  AffineForm scale(AffineForm A, llvm::Value *Factor);
  /// The values that \p V can have, read as signed.
  Interval rangeOf(llvm::Value *V);
  Interval rangeOf(Unknown Which);
  /// The same, narrowed by the guards on it.
  Interval guardedRangeOf(Unknown Which);

  /// A clamped integer, as what was clamped plus how far that may have moved.
  struct Unclamped {
    AffineForm Form;
    Interval Shift;
  };
  std::optional<Unclamped> unclamp(llvm::Value *V);

private:
  /// How far to follow operands.
  static constexpr unsigned MaxDepth = 48;

  /// A guard's bound on a sum of terms, such as `x + k` in `x + k < width`.
  struct Fact {
    Terms Sum;
    Interval Range;
  };

  void assume(const Conditions &Known);
  void assume(llvm::CmpInst::Predicate Predicate, llvm::Value *Subject,
              llvm::Value *Other);
  void assumeTripsLeft(llvm::Value &Trips);

  AffineForm unknown(llvm::Instruction &I);

  AffineForm formOfArithmetic(llvm::Instruction &I);
  AffineForm formOfCounter(llvm::PHINode &Phi);
  AffineForm formOfInstruction(llvm::Instruction &I);

  llvm::Value *factorOf(const Terms &Part, const Terms &Whole);
  Interval rangeOf(Terms Sum, bool UseJointFacts);
  Interval rangeOf(const Terms &Sum);

  Interval unsignedRangeOf(llvm::Value *V);
  Interval rangeOfChoice(llvm::Instruction &Choice);
  Interval rangeOfCounter(llvm::PHINode &Phi);
  Interval rangeOfCarried(llvm::PHINode &Phi);
  Interval rangeOfAtomicCounter(llvm::AtomicRMWInst &Update);
  Interval rangeOfMinMax(llvm::MinMaxIntrinsic &Call);
  Interval rangeOfOperation(llvm::Instruction &I);

  template <typename Analysis> const typename Analysis::Result &get() const {
    return FAM.getResult<Analysis>(*Loops.outermost().getHeader()->getParent());
  }

  llvm::FunctionAnalysisManager &FAM;
  const CountedNest &Loops;
  IntervalBuilder &Math;
  const llvm::BasicBlock &Block;
  llvm::SmallVector<Fact, 0> Facts;
  llvm::DenseMap<llvm::Value *, AffineForm> Forms;
  llvm::DenseMap<llvm::Instruction *, Interval> Ranges;
  /// How deep the current question has led, in instructions and in choices.
  unsigned Depth, Choices = 0;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_RANGES_INDEXRANGES_H
