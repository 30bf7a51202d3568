// The parameters of an iteration function, and what it computes from them.

#ifndef KFE_PASS_EXTRACT_SIGNATURE_H
#define KFE_PASS_EXTRACT_SIGNATURE_H

#include "pass/extract/IterationBuilder.h"

namespace kfe {

/// Which scalars a body needs shows only once it has been built and tidied, so
/// until finish() they are placeholders.
class Signature {
public:
  /// Creates F with an entry block, which the caller terminates.
  Signature(const ParallelLoop &Parallel, const State &Carried,
            const llvm::Twine &Name);

  llvm::Value *index(unsigned Level) const { return F->getArg(Level); }
  llvm::Value *state(unsigned Field) const {
    return F->getArg(Parallel.Loops.Levels.size() + Field);
  }
  llvm::Value *array(unsigned Index) const { return Arrays.at(Index); }
  /// \p V, a value from before the loop, as the launch passes it.
  llvm::Value *scalar(llvm::Value *V);
  /// The same, but cheap integer arithmetic is redone from its operands: the
  /// scheduler can see that `n` and `n + 1` are related, and so can a reader.
  llvm::Value *invariant(llvm::Value *V);

  /// Adds a scalar for each private array of run-time size that F has.
  void passSizes();

  /// Replaces F by a function that takes the scalars too.
  Iteration finish();

  llvm::Function *F;

private:
  llvm::Value *placeholder(llvm::Value *V, const llvm::Twine &Name);
  llvm::BasicBlock::iterator entryEnd() const;

  const ParallelLoop &Parallel;
  const State &Carried;
  llvm::DenseMap<unsigned, llvm::Value *> Arrays;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Copies;
  llvm::SmallVector<std::pair<llvm::Value *, llvm::WeakVH>> Placeholders;
  llvm::SmallVector<std::pair<llvm::AllocaInst *, llvm::WeakVH>> Privates;
  /// The placeholder of each such array's size.
  llvm::DenseMap<llvm::Value *, llvm::AllocaInst *> Sized;
};

} // namespace kfe

#endif // KFE_PASS_EXTRACT_SIGNATURE_H
