// A working copy of a parallel region, and the steps that import it whole.
// Those that can fail change only the copy.

#ifndef KFE_PASS_IMPORT_OPENMP_REGION_H
#define KFE_PASS_IMPORT_OPENMP_REGION_H

#include "pass/import/openmp/ThreadCode.h"

namespace kfe::openmp {

/// The copy takes the outlined function's parameters, and then the value of
/// each Push. All that it calls is inlined, and its scalars are in registers.
class Region : public ThreadCode {
public:
  Region(llvm::CallInst &Fork, llvm::FunctionAnalysisManager &FAM);
  ~Region();

  /// What the copy's parameters stand for, after the two thread IDs.
  llvm::SmallVector<llvm::Value *> arguments() const;
  /// Erases the fork and its Push calls.
  void eraseFork();
  /// Runs the copy, inlined, in place of the fork.
  void replaceFork();

  llvm::CallInst &Fork;
  llvm::SmallVector<llvm::CallInst *, 2> Pushes;
};

/// Whether \p I does more than write the thread's own variables.
bool hasSharedEffects(llvm::Instruction &I, Region &R);

/// Fails if \p F, or what it calls, has a construct other than \p Allowed.
llvm::Error checkConstructs(llvm::Function &F, llvm::ArrayRef<Entry> Allowed);

/// Fails if the size of the team could show in the region's effects.
llvm::Error checkTeamIndependence(Region &R);

/// Fails if a thread's private scalars could show which work it has done.
llvm::Error checkThreadState(Region &R);

/// Makes a function that runs \p L on libomp's threads, and returns the loop
/// property that asks for it.
llvm::MDNode *addFallback(Region &R, WorksharingLoop &L);

/// Lets libomp take over the rest of a region that has no use for the device.
void addHandovers(Region &R);

/// Makes the region sequential, and each worksharing loop an annotated nest.
/// Each of \p Properties goes into the ID of the corresponding loop. Without
/// them, the region is inside another's loop.
void annotateLoops(Region &R, llvm::ArrayRef<llvm::MDNode *> Properties);

/// Replaces the calls that start and end constructs by what they do in a team
/// of one thread.
void eraseLibraryCalls(llvm::Function &F);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_REGION_H
