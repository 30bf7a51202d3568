// Tests, as a loop starts, that its nearby iterations keep to their own
// elements. It serves where strides and counts are known only then, and where
// an iteration covers a row, a column or a plane with inner loops.

#ifndef KFE_PASS_ANALYSE_DEPENDENCE_FOOTPRINTS_H
#define KFE_PASS_ANALYSE_DEPENDENCE_FOOTPRINTS_H

#include "llvm/Analysis/ScalarEvolution.h"

namespace kfe {

/// The bytes that some accesses touch in an iteration. Offsets are those of
/// lowOffset(), and do not change within the loop.
struct Footprint {
  const llvm::SCEV *First, *Stride;
  /// What each iteration of an inner loop adds.
  llvm::SmallVector<std::pair<const llvm::Loop *, const llvm::SCEV *>, 2> Steps;
  int64_t Bytes;
  bool IsWritten;
};

class FootprintTest {
public:
  /// \p L must be in simplified form.
  FootprintTest(const llvm::Loop &L, llvm::ScalarEvolution &SE)
      : L(&L), SE(&SE) {}

  bool canDescribe(llvm::Instruction &Access) const {
    return describe(Access).has_value();
  }

  /// Takes all of the loop's accesses to one array, which it can describe.
  /// Returns false if the test could hardly pass.
  bool add(llvm::ArrayRef<llvm::Instruction *> Accesses);

  bool isEmpty() const { return Pairs.empty(); }

  /// Emits an i1 in the preheader: whether no two of any \p Window successive
  /// iterations depend on each other. That is an i64.
  llvm::Value *emit(const llvm::SCEV *Window) const;

private:
  std::optional<Footprint> describe(llvm::Instruction &Access) const;
  bool absorb(Footprint &Into, const Footprint &Other) const;
  bool surelyMeet(const Footprint &Written, const Footprint &Other) const;

  const llvm::Loop *L;
  llvm::ScalarEvolution *SE;
  /// The first of each is written.
  llvm::SmallVector<std::pair<Footprint, Footprint>, 0> Pairs;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_DEPENDENCE_FOOTPRINTS_H
