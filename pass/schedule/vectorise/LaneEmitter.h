// Emits single instructions for all lanes at once.

#ifndef KFE_PASS_SCHEDULE_VECTORISE_LANEEMITTER_H
#define KFE_PASS_SCHEDULE_VECTORISE_LANEEMITTER_H

#include "pass/ir/Emitter.h"
#include "pass/schedule/analyse/LaneShapes.h"

namespace kfe::schedule {

/// The forms in which a value is kept. A uniform value has only First, a
/// varying one only Lanes, and an affine one all three; unused forms die later.
enum class Facet { First, Step, Lanes };

/// Every facet lives in a variable until SROA runs, so blocks may be emitted
/// under any guard.
class LaneEmitter : public Emitter {
public:
  LaneEmitter(const LaneShapes &Shapes, unsigned Lanes, llvm::Function &Wide);

  llvm::SmallVector<Facet, 3> facetsOf(const llvm::Value *V) const;
  llvm::Type *typeOf(const llvm::Value *V, Facet Form) const;
  llvm::Value *get(llvm::Value *V, Facet Form);
  void set(llvm::Value *V, Facet Form, llvm::Value *Contents);

  llvm::Value *lanes(llvm::Value *V) { return get(V, Facet::Lanes); }
  llvm::Value *first(llvm::Value *V) { return get(V, Facet::First); }

  /// Emits \p I, which is no phi or terminator, for the lanes in \p Mask. Null
  /// means all lanes. Unless \p I is speculatable, some lane must be active.
  void emit(llvm::Instruction &I, llvm::Value *Mask);

private:
  llvm::Type *vectorOf(llvm::Type *Element) const {
    return llvm::FixedVectorType::get(Element, Lanes);
  }
  /// The lanes' numbers times \p Stride.
  llvm::Value *ramp(llvm::Type *Element, int64_t Stride);
  llvm::Value *emitScalar(llvm::Instruction &I);
  llvm::Value *emitStep(llvm::Instruction &I);
  llvm::Value *emitVector(llvm::Instruction &I, llvm::Value *Mask);
  llvm::Value *emitLeast(llvm::Value *V, llvm::Value *Mask);
  llvm::Value *emitCall(llvm::CallInst &Call);

  // Memory, in LaneMemory.cpp. Each returns the loaded lanes, or null.
  llvm::Value *emitPrivateArray(llvm::AllocaInst &Private);
  llvm::Value *emitAccess(llvm::Instruction &I, llvm::Value *Mask);
  llvm::Value *emitPrivateAccess(llvm::Instruction &I, llvm::Value *Mask);
  llvm::Value *emitAffineAccess(llvm::Instruction &I);
  llvm::Value *emitScattered(llvm::Instruction &I, llvm::Value *Mask);
  llvm::Value *emitAtomic(llvm::AtomicRMWInst &I, llvm::Value *Mask);

  /// Lane \p Lane's address for an access to \p Address, or, if null, all.
  llvm::Value *addressOf(llvm::Value *Address, llvm::Value *Lane);
  llvm::Value *laneOf(llvm::Value *V, llvm::Value *Lane);

  const LaneShapes &Shapes;
  unsigned Lanes;
  llvm::DenseMap<std::pair<llvm::Value *, Facet>, llvm::AllocaInst *> Variables;

  struct PrivateArray {
    llvm::AllocaInst *Memory;
    /// The lanes' elements alternate in units of this many bytes, or, if it is
    /// zero, each lane's whole array follows the last.
    uint64_t Interleave;
    uint64_t LaneBytes;
  };
  llvm::DenseMap<llvm::Value *, PrivateArray> Privates;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_VECTORISE_LANEEMITTER_H
