// print<kfe-dependences>.

#ifndef KFE_PASS_ANALYSE_DEPENDENCE_PRINTER_H
#define KFE_PASS_ANALYSE_DEPENDENCE_PRINTER_H

#include "pass/support/Stage.h"

namespace kfe {

/// Prints the test's result for each write in each loop, against each access
/// to the same base.
struct DependencePrinterPass : Stage<DependencePrinterPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_DEPENDENCE_PRINTER_H
