#include "pass/analyse/dependence/Printer.h"
#include "pass/analyse/dependence/Dependence.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

static void printDependences(const Loop &L, ScalarEvolution &SE) {
  errs() << "loop '" << L.getName() << "' of '"
         << L.getHeader()->getParent()->getName() << "':\n";
  auto Accesses = filter_to_vector(instructionsIn(L), [&](Instruction *I) {
    return addressOf(*I) && L.isLoopInvariant(rootOf(addressOf(*I)));
  });
  for (Instruction *Write : Accesses)
    for (Instruction *Other : Accesses)
      if (writesMemory(*Write) &&
          rootOf(addressOf(*Write)) == rootOf(addressOf(*Other))) {
        errs() << *Write << '\n' << *Other << "\n    ";
        testDependence({*Write, L, SE}, {*Other, L, SE}, SE).print(errs());
      }
}

PreservedAnalyses DependencePrinterPass::run(Module &M,
                                             ModuleAnalysisManager &AM) {
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : M)
    if (!F.isDeclaration())
      for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
        printDependences(*L, FAM.getResult<ScalarEvolutionAnalysis>(F));
  return PreservedAnalyses::all();
}
