// -kfe-print-analysis.

#ifndef KFE_PASS_ANALYSE_PRINTER_H
#define KFE_PASS_ANALYSE_PRINTER_H

#include "pass/analyse/ParallelLoop.h"

namespace kfe {

/// Prints the levels, the recurrences, and each array with its accesses.
void print(const ParallelLoop &Parallel, llvm::raw_ostream &Out);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PRINTER_H
