// The order of KFE's stages, and their names.

#ifndef KFE_PASS_PIPELINE_H
#define KFE_PASS_PIPELINE_H

#include "llvm/IR/PassManager.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace kfe {

/// What runs before LLVM's own pipeline for \p Level.
void addEarlyStages(llvm::ModulePassManager &Passes,
                    llvm::OptimizationLevel Level);

/// What runs after it.
void addLateStages(llvm::ModulePassManager &Passes);

/// Adds one stage, or all of them for "kfe". Returns false for other names.
bool addPassNamed(llvm::StringRef Name, llvm::ModulePassManager &Passes);

} // namespace kfe

#endif // KFE_PASS_PIPELINE_H
