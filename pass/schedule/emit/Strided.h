// Vector accesses whose lanes lie a fixed number of bytes apart.

#ifndef KFE_PASS_SCHEDULE_EMIT_STRIDED_H
#define KFE_PASS_SCHEDULE_EMIT_STRIDED_H

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

namespace kfe::schedule {

/// The operands of a strided load or store.
struct StridedAccess {
  explicit StridedAccess(llvm::VPIntrinsic &Call);

  llvm::Value *addressOf(llvm::IRBuilderBase &B, unsigned Lane) const;

  llvm::Value *Stored; ///< Null for a load.
  llvm::Value *First, *Stride;
  llvm::FixedVectorType *Vector;
  unsigned Lanes;
  int64_t Size; ///< Of an element. It is in bytes, as the stride is.
  llvm::Align Alignment;
};

/// Stores \p Stored and returns null; or, if it is null, loads a \p Vector.
/// Lanes that are not adjacent give an `llvm.experimental.vp.strided` call.
llvm::Value *accessStrided(llvm::IRBuilderBase &B, llvm::Type *Vector,
                           llvm::Value *Stored, llvm::Align Alignment,
                           llvm::Value *First, llvm::Value *Stride);

/// The same, with one scalar access for each lane.
llvm::Value *
accessEachLane(llvm::IRBuilderBase &B, llvm::Type *Vector, llvm::Value *Stored,
               llvm::Align Alignment,
               llvm::function_ref<llvm::Value *(unsigned)> AddressOf);

/// Returns \p I if it is a strided load or store, else null.
llvm::VPIntrinsic *asStrided(llvm::Instruction &I);

/// If \p To has the stride and type of \p From, and is a whole number of
/// elements from it: the bytes between their first lanes.
std::optional<int64_t> distance(const StridedAccess &From,
                                llvm::Instruction &To,
                                llvm::ScalarEvolution &SE);

/// Replaces strided accesses whose first lanes are adjacent, in order, with
/// contiguous accesses and a transposition in registers.
void transposeAccesses(llvm::ArrayRef<llvm::VPIntrinsic *> Rows);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_EMIT_STRIDED_H
