// Whether two accesses to one array can meet in different iterations of a loop.
//
// The test works on scalar evolutions, and not on integer sets as isl or LLVM's
// DependenceAnalysis do. Real subscripts such as `i * n + j` have strides that
// only a run knows. Footprints.h takes over where the answer depends on them.

#ifndef KFE_PASS_ANALYSE_DEPENDENCE_DEPENDENCE_H
#define KFE_PASS_ANALYSE_DEPENDENCE_DEPENDENCE_H

#include "llvm/Analysis/ScalarEvolution.h"

namespace kfe {

/// The bytes that an access touches, as seen from a loop around it.
struct Subscript {
  Subscript(llvm::Instruction &Access, const llvm::Loop &L,
            llvm::ScalarEvolution &SE);

  /// Whether it touches one place in each iteration, and so does not also move
  /// with an inner loop.
  bool isSimple() const { return First; }

  const llvm::Loop *L;
  uint64_t Bytes;
  /// From the array's base.
  const llvm::SCEV *Offset;
  /// What each iteration of L adds to Offset, or null if that varies.
  const llvm::SCEV *Stride = nullptr;
  /// If it is simple, its offset in the first iteration.
  const llvm::SCEV *First = nullptr;
};

struct Dependence {
  enum {
    /// Proved: they meet within one iteration at most.
    Independent,
    /// Refuted: iterations that are Distance apart meet, if both run them.
    Carried,
    Unknown
  } Kind = Unknown;
  /// How many iterations after the first access the second one touches the
  /// same bytes; the nearest if there are several. It may be negative.
  int64_t Distance = 0;

  void print(llvm::raw_ostream &Out) const;
};

/// The two may be in different loops with the same count. Iterations with the
/// same number then count as one, as they would if the loops were fused.
Dependence testDependence(const Subscript &A, const Subscript &B,
                          llvm::ScalarEvolution &SE);

/// Whether the iterations of \p L keep to their own elements of the one array
/// that all \p Accesses go to.
bool proveIndependence(llvm::ArrayRef<llvm::Instruction *> Accesses,
                       const llvm::Loop &L, llvm::ScalarEvolution &SE);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_DEPENDENCE_DEPENDENCE_H
