// Imports OpenMP's worksharing loops from the calls that front ends make to
// libomp. docs/openmp.md explains the method.

#ifndef KFE_PASS_IMPORT_OPENMP_OPENMP_H
#define KFE_PASS_IMPORT_OPENMP_OPENMP_H

#include "pass/support/Stage.h"

namespace kfe {

/// Whether -kfe-openmp was given.
bool importsOpenMP();

/// Turns parallel regions into sequential code with annotated loops.
struct ImportOpenMPPass : Stage<ImportOpenMPPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// After extraction, gives each imported loop's host run back to libomp.
struct OpenMPFallbackPass : Stage<OpenMPFallbackPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_IMPORT_OPENMP_OPENMP_H
