// A working copy of a parallel region, and what has been found out about it.

#ifndef KFE_PASS_IMPORT_OPENMP_REGION_H
#define KFE_PASS_IMPORT_OPENMP_REGION_H

#include "pass/import/openmp/Libomp.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/Error.h"

namespace kfe::openmp {

/// Marks a function whose worksharing loop is the host's copy of an import.
inline constexpr llvm::StringLiteral FallbackAttribute = "kfe.openmp.fallback";

using BlockSet = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

struct WorksharingLoop {
  llvm::Instruction *endOfPrologue() const {
    return Init->getParent()->getSinglePredecessor()->getTerminator();
  }

  llvm::CallInst *Init = nullptr; ///< The first instruction of its block.
  llvm::CallInst *Next = nullptr; ///< Null with a static schedule.
  llvm::Loop *Chunks = nullptr;   ///< The loop over a thread's chunks, if any.
  llvm::Loop *Iterations = nullptr;
  llvm::PHINode *Counter = nullptr;
  /// The variables through which libomp answers.
  llvm::Value *IsLast = nullptr, *Lower = nullptr, *Upper = nullptr,
              *Stride = nullptr;
  /// The blocks from Init up to the next construct: what a thread runs if the
  /// loop is left to libomp.
  BlockSet Reach;
  LoopAnnotation Annotation;
  /// Whether an iteration might see what its thread has done before.
  bool MaySeeOrder = false;
};

/// Code that not every thread runs.
struct Guard {
  enum Kind { OneThread, Reduction, LastIteration } Of;
  llvm::BasicBlockEdge Entry;
};

/// The copy takes the outlined function's parameters, and then the value of
/// each Push. All that it calls is inlined, and its scalars are in registers.
class Region {
public:
  Region(llvm::CallInst &Fork, llvm::FunctionAnalysisManager &FAM);
  Region(const Region &) = delete;
  Region &operator=(const Region &) = delete;
  ~Region();

  template <typename Analysis> typename Analysis::Result &get() const {
    return FAM.getResult<Analysis>(*F);
  }

  /// Whether \p Block has the same effects in any team: it is in `single` or
  /// `master`, combines a reduction, or copies a `lastprivate`.
  bool isGuarded(const llvm::BasicBlock *Block,
                 std::optional<Guard::Kind> By = {}) const;

  /// The worksharing loop whose iterations run \p I, or null.
  WorksharingLoop *loopAround(const llvm::Instruction &I);

  /// Runs the copy, inlined, in place of the fork.
  void replaceFork();

  llvm::CallInst &Fork;
  llvm::SmallVector<llvm::CallInst *, 2> Pushes;
  llvm::FunctionAnalysisManager &FAM;
  llvm::Function *F;
  /// The functions that are inlined in the copy, the outlined one included.
  llvm::SmallPtrSet<llvm::Function *, 8> Sources;
  std::vector<WorksharingLoop> Loops;
  llvm::SmallVector<Guard> Guards;
};

/// Runs function passes, even on an `optnone` function.
template <typename... Passes>
void runPasses(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
               Passes &&...Each) {
  FAM.invalidate(F, llvm::PreservedAnalyses::none());
  (FAM.invalidate(F, Each.run(F, FAM)), ...);
}

/// The functions with bodies that \p Root calls or refers to, transitively.
llvm::SetVector<llvm::Function *> reachableFrom(llvm::Function &Root);

/// \p Start, and what can be reached from it through blocks that \p Enters.
BlockSet blocksFrom(llvm::BasicBlock &Start,
                    llvm::function_ref<bool(llvm::BasicBlock *)> Enters);

/// The branch that decides whether \p L has another iteration, or null.
llvm::BranchInst *exitTest(const llvm::Loop &L);

/// Says why a region stays with libomp: \p Cause completes "because ...".
llvm::Error leave(const llvm::Twine &Cause, const llvm::Twine &Fix);

/// Removes the writes of `undef` that stand for declarations in the copy.
void eraseLifetimeStarts(llvm::Function &F);

/// Fills in Region::Guards.
void findGuards(Region &R);

/// Whether \p I does more than write the thread's own variables.
bool hasSharedEffects(llvm::Instruction &I, Region &R);

/// Whether the results of \p L's atomics depend on the order that they run in.
bool atomicsShowOrder(const llvm::Loop &L);

/// Avoids the faults of Clang and libomp in the worksharing loops of \p F.
void repairHostRuns(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

// The steps of an import, in order. Those that can fail change only the copy.

/// Fails if \p F, or what it calls, has a construct other than \p Allowed.
llvm::Error checkConstructs(llvm::Function &F, llvm::ArrayRef<Entry> Allowed);

/// Fills in Region::Loops.
llvm::Error findLoops(Region &R);

/// Fills in Region::Guards, and fails if the size of the team could show in the
/// region's effects.
llvm::Error checkTeamIndependence(Region &R);

/// Fails if a thread's private scalars could show which work it has done.
llvm::Error checkThreadState(Region &R);

/// Adds private arrays and array reductions to each loop's annotation.
llvm::Error findPrivateMemory(Region &R);

/// Makes a function that runs \p L on libomp's threads, and returns the loop
/// property that asks for it.
llvm::MDNode *addFallback(Region &R, WorksharingLoop &L);

/// Lets libomp take over the rest of a region that has no use for the device.
void addHandovers(Region &R);

/// Makes the region sequential, and each worksharing loop an annotated nest.
/// Each of \p Properties goes into the ID of the corresponding loop.
void annotateLoops(Region &R, llvm::ArrayRef<llvm::MDNode *> Properties);

/// Whether one team can stand for those that a `teams` region asks for.
bool canRunAsOneTeam(Region &R);

/// Makes a `teams` region sequential, but for the parallel regions in it.
void runAsOneTeam(Region &R);

/// The `thread_limit` of a `teams` region, or zero.
llvm::Value *threadLimitOf(const Region &R);

/// Keeps \p Fork, which was in such a region, within its limit.
void limitThreads(llvm::CallInst &Fork, llvm::Value *Limit);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_REGION_H
