// Imports OpenMP's worksharing loops from the calls that front ends make to
// libomp. docs/openmp.md explains the method.

#ifndef KFE_PASS_IMPORT_OPENMP_OPENMP_H
#define KFE_PASS_IMPORT_OPENMP_OPENMP_H

#include "pass/support/Stage.h"

namespace kfe {

/// Under -kfe-openmp, marks the functions of \p M that have OpenMP constructs
/// for an import in another process. Returns whether there are any.
bool requestOpenMPImport(llvm::Module &M);

/// Turns parallel regions into sequential code with annotated loops.
struct ImportOpenMPPass : Stage<ImportOpenMPPass> {
  explicit ImportOpenMPPass(bool OnlyOnRequest = false)
      : OnlyOnRequest(OnlyOnRequest) {}
  /// Whether it takes -kfe-openmp, now or when a function was compiled.
  bool OnlyOnRequest;
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// After extraction, gives each imported loop's host run back to libomp.
struct OpenMPFallbackPass : Stage<OpenMPFallbackPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_IMPORT_OPENMP_OPENMP_H
