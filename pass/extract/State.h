// The scalars that a work-item carries from one iteration to the next.

#ifndef KFE_PASS_EXTRACT_STATE_H
#define KFE_PASS_EXTRACT_STATE_H

#include "pass/analyse/ParallelLoop.h"
#include "pass/ir/Record.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

struct StateField {
  /// The header phi, or null for a field that iterations pass on or fail in.
  llvm::PHINode *Phi;
  llvm::Type *Stored;
  unsigned Slot;
  /// What each work-item starts from, or null for the value before the loop.
  llvm::Constant *Start;
  /// Whether a result other than zero has the host run the loop again.
  bool IsOrderFlag = false;
};

/// An extremum with signed ties has a field after its own, which combining sets
/// if the winners are zeros of both signs.
///
/// A failed check is a reduction too, in the last fields. If the checks have
/// handlers, the first of those holds the least `iteration * Failures.size() +
/// site`, or all ones, and the others what varies of that site's operands. If
/// not, there is one order flag.
class State {
public:
  explicit State(const ParallelLoop &Parallel);

  /// `{fields} combine(fields..., fields...)`, for kernels.
  llvm::Function *createDeviceCombine(const llvm::Twine &Name) const;
  /// kfe_loop::combine.
  llvm::Function *createHostCombine(const llvm::Twine &Name) const;

  /// Whether the host must run the loop again if a check fails.
  bool abandonsAtChecks() const {
    return !Failures.empty() && Failures.front()->arg_empty();
  }
  /// Whether \p Operand of a Fail marker needs a field.
  bool varies(llvm::Value *Operand) const {
    return !Parallel.Loops.outermost().isLoopInvariant(Operand);
  }

  llvm::Type *resultType() const;
  /// kfe_loop::order_flags.
  llvm::SmallVector<uint8_t> orderFlags() const;

  llvm::SmallVector<StateField, 0> Fields;
  /// The Fail markers.
  llvm::SmallVector<llvm::CallInst *> Failures;
  /// The index of the first field that is for them.
  unsigned FailureField = 0;
  unsigned Slots = 0;

private:
  using Values = llvm::SmallVector<llvm::Value *>;
  Values combine(llvm::IRBuilderBase &Builder, Values A, Values B) const;

  const ParallelLoop &Parallel;
};

/// The type in which a value of type \p T crosses to the device.
llvm::Type *storedType(llvm::Type *T);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_STATE_H
