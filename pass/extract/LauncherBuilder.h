// What the files that build a launcher share.

#ifndef KFE_PASS_EXTRACT_LAUNCHERBUILDER_H
#define KFE_PASS_EXTRACT_LAUNCHERBUILDER_H

#include "kfe/abi.h"
#include "pass/extract/Descriptor.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

class LauncherBuilder {
public:
  LauncherBuilder(const Extraction &Parts, llvm::StringRef Suffix);
  llvm::Function *buildSubmit();
  llvm::Function *buildGate(llvm::Function &Rest);

private:
  llvm::Value *copyOf(llvm::Value *V);
  llvm::Value *read(llvm::CallInst &Read);
  llvm::Value *temporary(llvm::Type *T);
  llvm::Value *record(llvm::ArrayRef<llvm::Value *> Fields);
  void when(llvm::Value *Test, llvm::function_ref<void()> Then);
  void leaveUnless(llvm::Value *Test, std::optional<kfe_host_cause> Cause = {});

  void checkCounts();
  llvm::Value *totalWork();
  void leaveIfSkipped(llvm::Value *Work);
  void submit();
  llvm::SmallVector<llvm::Value *> startingState(bool ForWorkItems);
  void reportFailure(llvm::Value *Final);
  void deliverResults(llvm::Value *Final);

  // LaunchTables.cpp
  /// Defines the loop's formula, and returns its inputs. The launch's results
  /// go to \p State.
  llvm::Value *describeLaunch(llvm::Value *State);

  // LaunchStages.cpp
  void allocateBuffers();
  void freeBuffers();
  void runPrelude(llvm::CallInst &Prelude);
  void restPrelude();
  void runRemainder(llvm::CallInst &Remainder);

  const Extraction &Parts;
  const ParallelLoop &Parallel;
  const Nest &Loops;
  llvm::GlobalVariable &Descriptor;
  llvm::IRBuilder<> Builder;
  llvm::Function *F;
  /// Set while building the gate.
  llvm::Function *Submit = nullptr;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Copies;
  /// Each has an address and a size.
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>, 1> Buffers;
};

} // namespace kfe

#endif // KFE_PASS_EXTRACT_LAUNCHERBUILDER_H
