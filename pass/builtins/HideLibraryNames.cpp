// C lets a program call something of its own `write`. The linker exports it,
// because libc has that name too, and then libkfe and the OpenCL driver call it
// in libc's place. A definition with libc's prototype is left alone: it may be
// meant as a replacement.

#include "pass/builtins/HideLibraryNames.h"
#include "pass/builtins/Builtins.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

PreservedAnalyses HideLibraryNamesPass::run(Module &M,
                                            ModuleAnalysisManager &) {
  // A shared library's names are its interface.
  if (M.getPICLevel() != PICLevel::NotPIC &&
      M.getPIELevel() == PIELevel::Default)
    return PreservedAnalyses::all();

  const Module &Library = openLibrary(M.getContext());
  for (const Function &Standard : Library) {
    GlobalValue *Own = M.getNamedValue(Standard.getName());
    if (Standard.isDeclaration() && Own && !Own->isDeclarationForLinker() &&
        !Own->hasLocalLinkage() &&
        Own->getValueType() != Standard.getValueType())
      Own->setVisibility(GlobalValue::HiddenVisibility);
  }
  return PreservedAnalyses::all();
}
