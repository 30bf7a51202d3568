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
  /// Whether a result other than zero says that the iterations' order mattered.
  bool IsOrderFlag = false;
};

/// An extremum with signed ties has a field after its own, which combining sets
/// if the winners are zeros of both signs.
///
/// A failed assertion is a reduction too: the last field holds the least
/// `iteration * Failures.size() + site`, or all ones if none has failed.
class State {
public:
  explicit State(const ParallelLoop &Parallel);

  /// `{fields} combine(fields..., fields...)`, for kernels.
  llvm::Function *createDeviceCombine(const llvm::Twine &Name) const;
  /// kfe_loop::combine.
  llvm::Function *createHostCombine(const llvm::Twine &Name) const;

  llvm::Type *resultType() const;
  /// kfe_loop::order_flags.
  llvm::SmallVector<uint8_t> orderFlags() const;

  llvm::SmallVector<StateField, 0> Fields;
  llvm::SmallVector<llvm::CallInst *> Failures;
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
