// The stages of KFE. pass/Pipeline.cpp explains their order.

#ifndef KFE_PASS_PASSES_H
#define KFE_PASS_PASSES_H

#include "llvm/IR/PassManager.h"

namespace kfe {

/// The one function that iteration functions call and that has a body.
constexpr llvm::StringLiteral PoolLookupName = "kfe.locate";

/// A stage runs on `optnone` functions too.
template <typename Derived> struct Stage : llvm::PassInfoMixin<Derived> {
  static bool isRequired() { return true; }
};

/// Gives each parallel loop an iteration function and a launcher.
struct ExtractPass : Stage<ExtractPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// Lowers data directives, and makes the host wait for the device only where
/// it may touch the results.
struct PlaceTransfersPass : Stage<PlaceTransfersPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// Turns each iteration function into kernels shaped for CPUs and GPUs.
struct SchedulePass : Stage<SchedulePass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// Moves the kernels out, optimises them, and embeds them as OpenCL C.
struct EmbedPass : Stage<EmbedPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// Keeps a program's own `write`, and the like, from the libraries that it
/// loads.
struct HideNamesakesPass : Stage<HideNamesakesPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// Keeps a program's own `operator new` and `malloc` from serving libkfe and
/// the driver.
struct DivertAllocatorPass : Stage<DivertAllocatorPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_PASSES_H
