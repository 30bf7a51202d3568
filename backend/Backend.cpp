#include "backend/Backend.h"

#include "backend/legalise/Passes.h"
#include "backend/print/Printer.h"

using namespace llvm;

namespace kfe {

Expected<OpenCLProgram> translateToOpenCL(Module &Kernels, Dialect Style) {
  for (const legalise::Pass &Pass : legalise::pipeline())
    if (Error Failure = Pass.Run(Kernels))
      return Failure;
  return printProgram(Kernels, Style);
}

} // namespace kfe
