// Interval arithmetic whose bounds are IR values, computed when the program
// runs. SCEVRanges and IndexRanges apply it to a loop's integers.

#ifndef KFE_PASS_ANALYSE_RANGES_INTERVALS_H
#define KFE_PASS_ANALYSE_RANGES_INTERVALS_H

#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

/// Inclusive signed bounds, in the width of the builder that made them.
struct Interval {
  llvm::Value *Low, *High;
};

/// Emits code before one instruction. Equal expressions give the same Value, so
/// that they can be compared. The code never traps and makes no poison.
class IntervalBuilder {
public:
  /// Bounds are twice as wide as the integers that they describe, so that one
  /// product cannot overflow. Host code has 128 bits, and kernels 64.
  explicit IntervalBuilder(llvm::Instruction &Before, unsigned BoundBits = 128);

  unsigned boundBits() const { return BoundBits; }

  llvm::Value *add(llvm::Value *A, llvm::Value *B);
  llvm::Value *subtract(llvm::Value *A, llvm::Value *B);
  llvm::Value *multiply(llvm::Value *A, llvm::Value *B);
  llvm::Value *shiftRight(llvm::Value *A, unsigned Bits);
  /// For A and B that fit an i64; a B below 1 counts as 1.
  llvm::Value *divide(llvm::Value *A, llvm::Value *B);
  llvm::Value *extend(llvm::Value *A, unsigned Bits, bool IsSigned = true);
  /// \p Number as a bound.
  llvm::Value *wide(int64_t Number);
  llvm::Value *min(llvm::Value *A, llvm::Value *B);
  llvm::Value *max(llvm::Value *A, llvm::Value *B);
  llvm::Value *isAtMost(llvm::Value *A, llvm::Value *B);

  Interval exactly(llvm::Value *A);
  Interval ofType(unsigned Bits, bool IsSigned = true);
  Interval of(const llvm::ConstantRange &Signed);
  Interval add(Interval A, Interval B);
  Interval multiply(Interval A, Interval B);
  /// For an A that is not negative and a B that is positive.
  Interval divide(Interval A, Interval B);
  Interval min(Interval A, Interval B);
  Interval max(Interval A, Interval B);
  Interval intersect(Interval A, Interval B);
  Interval unite(Interval A, Interval B);
  /// \p Usual if \p Test holds at the launch, else \p Otherwise.
  Interval choose(llvm::Value *Test, Interval Usual, Interval Otherwise);
  llvm::Value *contains(Interval Outer, Interval Inner);

  /// Whether a bound comes from the range of a wide type, and so is useless
  /// whatever the launch.
  bool isUnbounded(Interval A) const {
    return Unbounded.contains(A.Low) || Unbounded.contains(A.High);
  }

  llvm::IRBuilder<llvm::InstSimplifyFolder> IR;
  /// The range of each header phi so far, which is the same from every block.
  llvm::DenseMap<llvm::PHINode *, Interval> Carried;

private:
  llvm::Value *binary(llvm::Instruction::BinaryOps Opcode, llvm::Value *A,
                      llvm::Value *B);
  llvm::Value *extremum(llvm::Intrinsic::ID Which, llvm::Value *A,
                        llvm::Value *B);
  llvm::Value *unboundedIf(bool IsUnbounded, llvm::Value *V);

  unsigned BoundBits;
  llvm::DenseMap<std::tuple<unsigned, llvm::Value *, llvm::Value *>,
                 llvm::Value *>
      Made;
  llvm::SmallPtrSet<llvm::Value *, 32> Unbounded;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_RANGES_INTERVALS_H
