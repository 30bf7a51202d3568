// Puts a launch in front of the user's loop.

#ifndef KFE_PASS_EXTRACT_HOSTEDIT_H
#define KFE_PASS_EXTRACT_HOSTEDIT_H

#include "kfe/abi.h"
#include "pass/analyse/loop/HostLoops.h"
#include "llvm/IR/ValueHandle.h"

namespace kfe {

/// A change to make once every loop has been analysed. Until then a function
/// must stay as it is, because another loop may inline it.
struct HostEdit {
  explicit HostEdit(const HostLoop &Loop)
      : Entry(Loop.Sequential->getLoopPreheader()->getTerminator()),
        Place(Loop.Sequential->getStartLoc()),
        Condition(Loop.Clauses.Condition) {
    Loop.Sequential->getUniqueExitBlocks(Ends);
  }

  /// With a launcher: `if (!launcher(live-ins, &live-outs)) loop;`. Without
  /// one, tells libkfe that the loop is about to run on the host.
  void apply() const;

  /// The branch into the loop.
  llvm::Instruction *Entry;
  llvm::DebugLoc Place;
  llvm::Value *Condition;
  llvm::SmallVector<llvm::BasicBlock *> Ends;

  llvm::Function *Launcher = nullptr;
  llvm::SmallVector<llvm::WeakTrackingVH> LiveIns;
  /// Where the host goes on after a launch. Its phis are the live-outs.
  llvm::BasicBlock *Exit = nullptr;

  /// One for each launch. A fused one has none, as it has no host run.
  llvm::SmallVector<llvm::GlobalVariable *, 2> Descriptors;
  kfe_host_cause Cause = KFE_HOST_REFUSED;
};

} // namespace kfe

#endif // KFE_PASS_EXTRACT_HOSTEDIT_H
