// Runs LLVM's passes on device code.

#ifndef KFE_PASS_IR_OPTIMISER_H
#define KFE_PASS_IR_OPTIMISER_H

#include "llvm/IR/PassManager.h"
#include <memory>

namespace kfe {

/// Has analyses of its own, which know nothing of the host's target or its C
/// library. So no pass vectorises, or turns a loop into a library call.
class Optimiser {
public:
  Optimiser();
  ~Optimiser();

  /// Runs a function pipeline, written as for `opt -passes`.
  void run(llvm::Function &F, llvm::StringRef Pipeline);

  /// The result is valid until \p F is changed. Call forget() after that.
  template <typename Analysis>
  typename Analysis::Result &get(llvm::Function &F) {
    return functionAnalyses().getResult<Analysis>(F);
  }
  void forget(llvm::Function &F);
  llvm::FunctionAnalysisManager &functionAnalyses();

private:
  struct Managers;
  std::unique_ptr<Managers> Own;
};

} // namespace kfe

#endif // KFE_PASS_IR_OPTIMISER_H
