// Whether each iteration writes what it reads of a private array.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_COVERAGE_H
#define KFE_PASS_ANALYSE_CANONICALISE_COVERAGE_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace kfe {

/// Whether an iteration of \p L may read one of the \p Bytes at \p Variable
/// that it has not written. It sees only pointers that derive from \p Variable,
/// and counts passing one to a call, or storing it, as such a read.
bool mayReadUnwritten(llvm::Loop &L, llvm::Value &Variable, llvm::Value &Bytes,
                      llvm::FunctionAnalysisManager &FAM);

/// Bytes that every iteration fills, and reads only where it has written them.
struct Scratch {
  /// The same in every iteration. Begin is an offset from the root.
  const llvm::SCEV *Begin, *Bytes;
  llvm::SmallSetVector<llvm::Instruction *, 8> Accesses = {};
  /// Those that come after the filling, and may lie elsewhere.
  llvm::SmallVector<llvm::Instruction *> Unproven = {};
};

/// Gives an answer only if \p L has no other use for \p Root.
std::optional<Scratch> findScratch(llvm::Loop &L, llvm::Value &Root,
                                   llvm::FunctionAnalysisManager &FAM);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_COVERAGE_H
