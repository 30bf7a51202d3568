// Gives each cycle a single entry, which a C loop needs.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/structure/Statement.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"

using namespace llvm;

namespace kfe::legalise {

Error makeReducible(Module &M) {
  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass([] { return CycleAnalysis(); });
  Analyses.registerPass([] { return DominatorTreeAnalysis(); });
  Analyses.registerPass([] { return LoopAnalysis(); });
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    Analyses.invalidate(F, FixIrreduciblePass().run(F, Analyses));
    const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
    for (const BasicBlock &Block : F)
      if (Loops.getLoopDepth(&Block) > MaxLoopDepth)
        return refuse(Block.back(),
                      formatv("loops nest over {0} deep", MaxLoopDepth));
  }
  return Error::success();
}

} // namespace kfe::legalise
