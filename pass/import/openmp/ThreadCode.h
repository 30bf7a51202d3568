// A function that each thread of a team runs, and what is known about it.

#ifndef KFE_PASS_IMPORT_OPENMP_THREADCODE_H
#define KFE_PASS_IMPORT_OPENMP_THREADCODE_H

#include "pass/import/openmp/Libomp.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/Error.h"

namespace kfe::openmp {

/// Marks a function whose worksharing loop is the host's copy of an import.
inline constexpr llvm::StringLiteral FallbackAttribute = "kfe.openmp.fallback";
/// Marks a function whose worksharing loop runs the teams of a kernel.
inline constexpr llvm::StringLiteral KernelAttribute = "kfe.openmp.kernel";

struct WorksharingLoop {
  llvm::Instruction *endOfPrologue() const {
    return Init->getParent()->getSinglePredecessor()->getTerminator();
  }

  /// The loop that has all the others.
  llvm::Loop &outermost() const { return Chunks ? *Chunks : *Iterations; }
  /// Where a thread goes on after its share.
  llvm::BasicBlock *exit() const;

  /// The first instruction of its block. Null for `taskloop` and `simd`.
  llvm::CallInst *Init = nullptr;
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

class ThreadCode {
public:
  ThreadCode(llvm::Function *F, llvm::FunctionAnalysisManager &FAM)
      : F(F), FAM(FAM) {}
  ThreadCode(const ThreadCode &) = delete;
  ThreadCode &operator=(const ThreadCode &) = delete;

  template <typename Analysis> typename Analysis::Result &get() const {
    return FAM.getResult<Analysis>(*F);
  }

  /// Runs function passes, even on an `optnone` function.
  template <typename... Passes> void run(Passes &&...Each) const {
    FAM.invalidate(*F, llvm::PreservedAnalyses::none());
    (FAM.invalidate(*F, Each.run(*F, FAM)), ...);
  }

  /// Inlines the calls that \p Wants, and what they call.
  void inlineCalls(llvm::function_ref<bool(llvm::CallBase &)> Wants =
                       [](llvm::CallBase &) { return true; });
  /// Puts scalars in registers. Until eraseLifetimeStarts(), a write of `undef`
  /// stands for each declaration.
  void simplify();
  void eraseLifetimeStarts() const;

  /// Fills in Loops, and returns the starts of those that have an unknown form.
  llvm::SmallVector<llvm::CallInst *> findLoops();
  /// Fills in Guards.
  void findGuards();

  /// Whether \p Block has the same effects in any team: it is in `single` or
  /// `master`, combines a reduction, or copies a `lastprivate`.
  bool isGuarded(const llvm::BasicBlock *Block,
                 std::optional<Guard::Kind> By = {}) const;

  /// The worksharing loop whose iterations run \p I, or null.
  WorksharingLoop *loopAround(const llvm::Instruction &I);

  llvm::Function *F;
  llvm::FunctionAnalysisManager &FAM;
  /// The functions that are inlined in F.
  llvm::SmallPtrSet<llvm::Function *, 8> Sources;
  std::vector<WorksharingLoop> Loops;
  llvm::SmallVector<Guard> Guards;
};

/// The functions with bodies that \p Root calls or refers to, transitively.
llvm::SetVector<llvm::Function *> reachableFrom(llvm::Function &Root);

/// The first instruction of \p Root, or of those functions, that \p Matches.
llvm::Instruction *
findReachable(llvm::Function &Root,
              llvm::function_ref<bool(llvm::Instruction &)> Matches);

/// Whether \p I calls code that KFE knows nothing of.
bool callsUnknownCode(const llvm::Instruction &I,
                      llvm::FunctionAnalysisManager &FAM);

/// The branch that decides whether \p L has another iteration, or null.
llvm::BranchInst *exitTest(const llvm::Loop &L);
/// The phi that this branch tests, or null.
llvm::PHINode *counterOf(const llvm::Loop &L);

/// What the scalar \p Variable holds at \p Point; a constant if that is known.
llvm::Value *readAt(llvm::Instruction &Point, llvm::AllocaInst &Variable);

/// Says why a step of the import cannot go on.
inline llvm::Error leave(const llvm::Twine &Cause) {
  return llvm::createStringError(Cause);
}

/// Fails if a thread's scalars could show which iterations of \p L it has run.
llvm::Error checkCarriedValues(ThreadCode &Code, WorksharingLoop &L);

/// Whether the results of \p L's atomics depend on the order that they run in.
bool atomicsShowOrder(const llvm::Loop &L);

struct ThreadMemory {
  /// Scratch space and partial results, of which any thread's will do.
  llvm::SmallPtrSet<const llvm::Value *, 8> Interchangeable;
  /// What loops use of a thread's own memory, besides that and constants.
  llvm::SmallVector<llvm::Instruction *> Kept;
};

/// Adds private arrays and array reductions to each loop's annotation.
ThreadMemory findPrivateMemory(ThreadCode &Code);

/// Replaces Clang's log-step sweeps for `inscan` by tentative loops with
/// running totals.
void makeRunningTotals(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Avoids the faults of Clang and libomp in the worksharing loops of \p F.
void repairHostRuns(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
/// Avoids one more. The import does not know the loops that this leaves.
void repairStrides(llvm::Function &F);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_THREADCODE_H
