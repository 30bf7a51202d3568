// Calls that stand for things that IR has no instruction for. They exist only
// in the scratch copy of a loop, where they survive LLVM's simplifications.

#ifndef KFE_PASS_ANALYSE_LOOP_MARKERS_H
#define KFE_PASS_ANALYSE_LOOP_MARKERS_H

#include "llvm/IR/IRBuilder.h"

namespace kfe {

enum class Marker {
  /// (address, ReadFlags): what memory holds when the loop starts.
  Read,
  /// (address, old, new): the launcher stores a promoted scalar, if it changed.
  Write,
  /// (edge, live-outs...): the loop is left by that exit edge.
  Exit,
  /// (clause, base, begin): where that clause's section is.
  ClauseBase,
  /// (host address): a pointer that the loop loaded or computed.
  Loaded,
  /// (): the position of this iteration in the whole parallel nest.
  IterationNumber,
  /// (access, index): where the inspector records a SPECULATED access.
  Probe,
  /// (address): the same address, as a root of its own. With a second operand,
  /// only one iteration writes through it.
  Member,
  /// (handler, operands...): a check has failed. Without a handler, the host
  /// must run the whole loop to see what comes of that.
  Fail,
  /// (test, kfe_host_cause): the launch needs that to hold.
  Require,
  /// (variable, bytes): only so much of that private memory is used.
  Size,

  // For a loop that runs in stages.

  /// (bytes, number): memory that the launcher allocates. Without operands, it
  /// is the next stage's.
  Buffer,
  /// (buffer, is needed): the launch of ScratchLoop::Totals, which fills that.
  Prelude,
  /// (address, bytes, is written): what another stage uses.
  Reserve,
  /// (function, arguments...): the launcher calls that after the launch.
  Remainder,
  /// (number): one of the values that it returns.
  Result
};

enum ReadFlags : unsigned {
  /// The loop may never make the read, so the address may be invalid.
  ReadIsGuarded = 1,
  /// The loop writes the same array, but only after the read.
  ReadPrecedesWrites = 2,
  /// The value only bounds addresses; the kernel does its own reading.
  ReadOnlyBounds = 4
};

llvm::CallInst *createMarker(llvm::IRBuilderBase &Builder, Marker Kind,
                             llvm::Type *Result,
                             llvm::ArrayRef<llvm::Value *> Operands,
                             const llvm::Twine &Name = "");

/// \p V, if it is a marker of that kind.
llvm::CallInst *asMarker(llvm::Value *V, Marker Kind);
bool isMarker(const llvm::Value *V);
llvm::SmallVector<llvm::CallInst *> findMarkers(llvm::Function &F, Marker Kind);

uint64_t constantOperand(const llvm::CallInst &Call, unsigned Index);

void eraseMarkerDeclarations(llvm::Module &M);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_MARKERS_H
