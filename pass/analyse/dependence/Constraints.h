// Solves for two iterations that touch the same bytes, within the bounds of
// their loops. Unlike the other tests, it sees that a triangle and its mirror
// image do not meet.

#ifndef KFE_PASS_ANALYSE_DEPENDENCE_CONSTRAINTS_H
#define KFE_PASS_ANALYSE_DEPENDENCE_CONSTRAINTS_H

#include "pass/analyse/ranges/IndexRanges.h"
#include <map>

namespace kfe {

struct Meeting {
  enum {
    /// Not if Holds is true at the launch.
    Never,
    /// They do, unless the loops are short or a guard keeps them apart.
    Likely,
    /// That depends on values which only a launch knows.
    Open,
    /// A subscript is not affine.
    Irregular
  } Kind;
  llvm::Value *Holds = nullptr;
  /// Whether the loop moves both accesses, but by different strides.
  bool StridesDiffer = false;
};

class ConstraintTest {
public:
  ConstraintTest(llvm::FunctionAnalysisManager &FAM, const CountedNest &Loops)
      : FAM(FAM), Loops(Loops),
        Math(*Loops.outermost().getLoopPreheader()->getTerminator()) {}

  /// Whether different iterations of \p L bring \p A and \p B together. Both
  /// have flat addresses with one root, which is invariant in \p L.
  Meeting test(llvm::Instruction &A, llvm::Instruction &B, llvm::Loop &L);

private:
  llvm::FunctionAnalysisManager &FAM;
  const CountedNest &Loops;
  IntervalBuilder Math;
  std::map<const llvm::BasicBlock *, IndexRanges> Views;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_DEPENDENCE_CONSTRAINTS_H
