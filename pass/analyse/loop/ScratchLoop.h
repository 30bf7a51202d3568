// A copy of one loop in a function of its own. Analysis reshapes the copy
// freely, so a refusal leaves the user's loop as it was.

#ifndef KFE_PASS_ANALYSE_LOOP_SCRATCHLOOP_H
#define KFE_PASS_ANALYSE_LOOP_SCRATCHLOOP_H

#include "pass/analyse/loop/HostLoops.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/ValueMapper.h"
#include <deque>

namespace kfe {

/// A section whose bounds are values of the scratch function.
struct ScratchSection {
  std::string Name = {};
  /// Null for a reduction that no clause states.
  llvm::Value *Bytes = nullptr;
  /// The pointer that the loop itself uses for it, and its first byte, once
  /// they are known. For a private one they are the same.
  llvm::Value *Base = nullptr, *Begin = nullptr;
  std::optional<Direction> Way = {};
  const ReductionClause *Reduction = nullptr;
  /// The same section in the host function.
  const Section *OnHost = nullptr;
  /// For a private one: whether its copy starts with what it needs, and whether
  /// its accesses already go to a variable of the scratch function.
  bool IsInitialised = false, IsRedirected = false;
  bool isPrivate() const { return !Way && !Reduction; }
};

/// The function's entry block leads to the loop, and each exit edge to a block
/// with an Exit marker. Each private variable that the host leaves alone has
/// a fresh alloca.
class ScratchLoop {
public:
  ScratchLoop(const HostLoop &Host, llvm::FunctionAnalysisManager &FAM);
  /// Another copy of a canonical one, without its clauses.
  ScratchLoop(const ScratchLoop &Canonical, llvm::ValueToValueMapTy &Map);
  ScratchLoop(const ScratchLoop &) = delete;
  ScratchLoop &operator=(const ScratchLoop &) = delete;
  ~ScratchLoop();

  template <typename Analysis> typename Analysis::Result &get() const {
    return FAM.getResult<Analysis>(*F);
  }
  void invalidate() const {
    FAM.invalidate(*F, llvm::PreservedAnalyses::none());
  }
  /// The copy of the annotated loop, or null if it has been folded away.
  llvm::Loop *loop() const;
  /// The section that a ClauseBase marker stands for.
  ScratchSection &sectionOf(const llvm::CallInst &Clause);
  /// New private memory, aligned for any type.
  llvm::AllocaInst *addVariable(uint64_t Bytes, const llvm::Twine &Name);
  /// The same for a size that is known from \p From on.
  llvm::AllocaInst *addVariable(llvm::Value &Bytes, llvm::Instruction &From,
                                const llvm::Twine &Name);
  /// A function for the launcher to call. It is erased if none does.
  llvm::Function *addHostFunction(llvm::StringRef Name,
                                  llvm::FunctionType *Type);
  /// A point before \p All, in the body of the innermost parallel loop that
  /// has them.
  llvm::Instruction *
  startOfIteration(llvm::ArrayRef<llvm::Instruction *> All) const;
  /// Whether no `if` in \p L keeps \p I from running.
  bool isUnconditional(const llvm::Instruction &I, const llvm::Loop &L) const;

  const HostLoop &Host;
  llvm::FunctionAnalysisManager &FAM;
  llvm::Function *F = nullptr;
  /// The host's value for each of F's arguments.
  llvm::SmallVector<llvm::WeakTrackingVH> LiveIns;
  /// The host's edge for each Exit marker.
  llvm::SmallVector<llvm::Loop::Edge> Exits;
  /// One for each ClauseBase marker.
  llvm::SmallVector<ScratchSection, 0> Sections;
  /// The clauses of the reductions that analysis has found.
  std::deque<ReductionClause> Tallies;
  llvm::Value *Condition = nullptr, *InOrder = nullptr;
  /// Whether the body, with what it calls, catches exceptions.
  bool Catches = false;
  /// Whether a failed check can end the loop and let the program see how far it
  /// has come.
  bool MayStop = false;
  /// For running totals: the loop that finds where each block starts.
  std::unique_ptr<ScratchLoop> Totals;
  /// Whether blocks change the order of its floating-point arithmetic.
  bool Regroups = false;

private:
  llvm::SmallVector<llvm::Function *, 1> HostFunctions;
};

/// The call with which \p Block ends, if that does not return.
llvm::CallInst *failureIn(llvm::BasicBlock &Block);

/// Whether \p Block is a failed check, or is never reached.
bool isDeadEnd(llvm::BasicBlock &Block);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_SCRATCHLOOP_H
