// Counters, and how often a loop runs. ScalarEvolution finds the counters, but
// cannot count with a run-time step or say whether a given launch wraps.

#ifndef KFE_PASS_ANALYSE_LOOP_COUNTEDLOOP_H
#define KFE_PASS_ANALYSE_LOOP_COUNTEDLOOP_H

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe {

/// A header phi that moves by the same step in every iteration.
struct Induction {
  llvm::PHINode *Phi;
  llvm::Value *Start, *Step;
  /// The reading of its bits in which it never wraps.
  enum { Signed, Unsigned, Neither } StaysIn;
};

std::optional<Induction> findInduction(llvm::PHINode &Phi, const llvm::Loop &L,
                                       llvm::ScalarEvolution &Evolution);

/// The value of \p Counter in iteration \p Index, given its start and step.
llvm::Value *inductionAt(llvm::IRBuilderBase &Builder, const Induction &Counter,
                         llvm::Value *Start, llvm::Value *Step,
                         llvm::Value *Index);

/// A loop that compares a counter with a bound in every iteration.
struct CountedLoop {
  llvm::Loop *L;
  llvm::BranchInst *Test;
  /// How often the body runs, as an i64 computed before the outermost loop. If
  /// the loop has other exits, it is an upper bound.
  llvm::Value *Count;
  /// An i1, false if the counter wraps or never gets there; Count is then void.
  llvm::Value *IsFinite;
  /// The counter, if IsFinite vouches that it does not wrap as unsigned.
  const llvm::SCEV *UnsignedCounter;

  bool testsAtEnd() const { return Test->getParent() == L->getLoopLatch(); }
  llvm::BasicBlock *bodySuccessor() const {
    return Test->getSuccessor(!L->contains(Test->getSuccessor(0)));
  }
  /// Whether \p Block runs only in the Count iterations that pass the test.
  bool isInBody(const llvm::BasicBlock &Block,
                const llvm::DominatorTree &Dominators) const;
  /// Whether nothing but the test, or a failed assertion, leaves the loop.
  bool hasOneExit() const;
};

/// Succeeds if \p L's count is the same throughout the outermost loop.
std::optional<CountedLoop> countLoop(llvm::Loop &L,
                                     llvm::ScalarEvolution &Evolution,
                                     const llvm::DominatorTree &Dominators);

/// The counted loops and the counters of a parallel loop.
struct CountedNest {
  /// The loops that become the kernel's indices, outermost first.
  llvm::SmallVector<CountedLoop, 3> Levels;
  /// Those, and each inner loop whose count is the same in every iteration.
  llvm::MapVector<llvm::Loop *, CountedLoop> Counted;
  llvm::MapVector<const llvm::PHINode *, Induction> Inductions;

  llvm::Loop &outermost() const { return *Levels.front().L; }
  /// What changes from one iteration of the levels to another.
  llvm::SmallVector<llvm::Value *> levelPhis() const;
  const Induction *inductionOf(const llvm::PHINode &Phi) const {
    const auto *Found = Inductions.find(&Phi);
    return Found == Inductions.end() ? nullptr : &Found->second;
  }
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_COUNTEDLOOP_H
