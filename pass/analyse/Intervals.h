// Interval arithmetic whose bounds are IR values, computed at the launch.

#ifndef KFE_PASS_ANALYSE_INTERVALS_H
#define KFE_PASS_ANALYSE_INTERVALS_H

#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

/// Inclusive bounds. They are i128, so that 64-bit arithmetic cannot overflow.
struct Interval {
  llvm::Value *Low, *High;
};

/// Emits code before the loop. Equal expressions give the same Value, so that
/// they can be compared. Only what the launcher asks for ends up in the
/// program.
class IntervalBuilder {
public:
  explicit IntervalBuilder(llvm::Instruction &Before);

  llvm::Value *add(llvm::Value *A, llvm::Value *B);
  llvm::Value *subtract(llvm::Value *A, llvm::Value *B);
  llvm::Value *multiply(llvm::Value *A, llvm::Value *B);
  llvm::Value *shiftRight(llvm::Value *A, unsigned Bits);
  /// For A and B that fit an i64; a B below 1 counts as 1.
  llvm::Value *divide(llvm::Value *A, llvm::Value *B);
  llvm::Value *extend(llvm::Value *A, unsigned Bits, bool IsSigned = true);
  llvm::Value *wide(int64_t Number);
  llvm::Value *min(llvm::Value *A, llvm::Value *B);
  llvm::Value *max(llvm::Value *A, llvm::Value *B);
  llvm::Value *isAtMost(llvm::Value *A, llvm::Value *B);

  Interval exactly(llvm::Value *A);
  Interval ofType(unsigned Bits, bool IsSigned = true);
  Interval of(const llvm::ConstantRange &Signed);
  Interval add(Interval A, Interval B);
  Interval multiply(Interval A, Interval B);
  Interval intersect(Interval A, Interval B);
  Interval unite(Interval A, Interval B);
  /// \p Usual if \p Test holds at the launch, else \p Otherwise.
  Interval choose(llvm::Value *Test, Interval Usual, Interval Otherwise);
  llvm::Value *contains(Interval Outer, Interval Inner);

  /// Whether a bound comes from the range of a wide type, and so is useless
  /// whatever the launch.
  bool isVague(Interval A) const {
    return Vague.contains(A.Low) || Vague.contains(A.High);
  }

  llvm::IRBuilder<llvm::InstSimplifyFolder> IR;
  /// The range of each header phi so far, which is the same from every block.
  llvm::DenseMap<llvm::PHINode *, Interval> Carried;

private:
  llvm::Value *binary(llvm::Instruction::BinaryOps Opcode, llvm::Value *A,
                      llvm::Value *B);
  llvm::Value *extremum(llvm::Intrinsic::ID Which, llvm::Value *A,
                        llvm::Value *B);
  llvm::Value *vagueIf(bool IsVague, llvm::Value *V);

  llvm::DenseMap<std::tuple<unsigned, llvm::Value *, llvm::Value *>,
                 llvm::Value *>
      Made;
  llvm::SmallPtrSet<llvm::Value *, 32> Vague;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_INTERVALS_H
