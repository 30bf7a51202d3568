// What the calls to libomp mean.

#ifndef KFE_PASS_IMPORT_OPENMP_LIBOMP_H
#define KFE_PASS_IMPORT_OPENMP_LIBOMP_H

#include "annotations/Annotations.h"
#include "kfe/abi.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/IRBuilder.h"

namespace kfe::openmp {

enum class Entry {
  None,       ///< Not a call to libomp.
  Fork,       ///< (ident, count, outlined, captures...)
  ForkTeams,  ///< Likewise.
  Push,       ///< (ident, thread, ...): a clause of the next fork.
  ThreadID,   ///< (ident): the `thread` that the others take.
  StaticInit, ///< (ident, thread, schedule, &last, &lower, &upper, &stride...)
  DispatchInit, ///< (ident, thread, schedule, lower, upper, ...)
  DispatchNext, ///< (ident, thread, &last, &lower, &upper, &stride)
  EndLoop,
  Barrier,
  OneThread, ///< `single` or `master`: true in the thread that is to run it.
  Reduce,    ///< (ident, thread, count, size, &list...): 1 means "combine".
  EndBlock,  ///< Ends OneThread or Reduce.
  TeamSize,  ///< omp_get_num_threads()
  Query,     ///< Any other question that has one answer throughout a loop.
  Lock,      ///< (ident, thread, lock...): starts `critical`.
  Unlock,    ///< (ident, thread, lock)
  /// flang's `distribute parallel do`: as StaticInit, with one more bound.
  CombinedInit,
  Other ///< Anything else, all of which depends on threads.
};

enum Operand : unsigned {
  OutlinedOperand = 2,
  FirstCaptureOperand = 3,
  ScheduleOperand = 2,
  LockOperand = 2,
  ReductionListOperand = 4
};

/// An outlined function's captures follow its two thread IDs.
constexpr unsigned FirstCaptureParameter = 2;

Entry entryOf(const llvm::Value &V);

inline bool startsLoop(Entry Kind) {
  return Kind == Entry::StaticInit || Kind == Entry::DispatchInit;
}

llvm::SmallVector<llvm::CallInst *> callsTo(llvm::Function &F, Entry Kind);

/// The name, as C has it, of the `omp_` function that \p V calls; or nothing.
llvm::StringRef routineOf(const llvm::Value &V);

/// Whether a front end has made \p F out of a parallel or `teams` region.
bool isOutlined(const llvm::Function &F);

/// Whether a front end has made \p F out of a `target` region.
bool isTargetRegion(const llvm::Function &F);

/// An ident_t for the place of \p Call.
llvm::Constant *identAt(llvm::CallInst &Call);

void eraseUnusedThreadIDs(llvm::Function &F);

/// Without its modifiers.
llvm::omp::OMPScheduleType scheduleOf(const llvm::CallInst &Init);

/// Whether \p Init starts `distribute`, which shares a loop among teams.
bool isDistribute(const llvm::CallInst &Init);

/// Whether \p Init has a static schedule with a chunk size.
bool isChunked(const llvm::CallInst &Init);

/// Whether \p Init may promise that one thread runs certain iterations in
/// order. How a loop is split without a chunk size is not the program's to
/// know.
bool keepsChunksInOrder(const llvm::CallInst &Init);

/// If \p I tells a thread its share of a loop: the reads of whether the share
/// has the last iteration.
llvm::SmallVector<llvm::LoadInst *, 1> askedIfLast(llvm::Instruction &I);

/// The call that takes the list that \p ListEntry is part of, if any.
llvm::CallInst *reduceTaking(llvm::Value *ListEntry);

/// The number of iterations that \p Init is given.
llvm::Value *countOf(llvm::CallInst &Init, llvm::IRBuilderBase &Builder);

/// Has the team's first thread tell libkfe whenever \p Init starts its loop.
void reportRuns(llvm::CallInst &Init, llvm::GlobalVariable &Descriptor,
                kfe_host_cause Cause);

llvm::Value *askThreadID(llvm::IRBuilderBase &Builder, llvm::Value *Ident);

/// Calls an `omp_` function that takes nothing and returns an int.
llvm::Value *ask(llvm::IRBuilderBase &Builder, llvm::StringRef Routine);

/// Starts a parallel region with at most \p Threads threads, unless that is
/// null.
llvm::CallInst *fork(llvm::IRBuilderBase &Builder, llvm::Value *Ident,
                     llvm::Function &Outlined,
                     llvm::ArrayRef<llvm::Value *> Captures,
                     llvm::Value *Threads);

/// The function that \p Fork runs, if its body is final and fits the call.
llvm::Function *outlinedBy(const llvm::CallInst &Fork);

/// The Push calls that \p Fork consumes.
llvm::SmallVector<llvm::CallInst *, 2> pushesFor(llvm::CallInst &Fork);

/// The place of the directive behind \p Call, and a name for its kernel.
LoopAnnotation identify(const llvm::CallInst &Call);

/// The construct that \p Call is part of, in the user's terms.
std::string describe(const llvm::CallBase &Call);

} // namespace kfe::openmp

#endif // KFE_PASS_IMPORT_OPENMP_LIBOMP_H
