// Uniformity analysis: how each value and block differs between neighbouring
// iterations. Unlike a ForwardSlice and LLVM's UniformityInfo, it gives the
// strides and the masks that vector code needs.

#ifndef KFE_PASS_SCHEDULE_ANALYSE_LANESHAPES_H
#define KFE_PASS_SCHEDULE_ANALYSE_LANESHAPES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include <optional>

namespace kfe::schedule {

struct Shape {
  enum Class { Uniform, Affine, Varying } Kind = Uniform;
  /// The difference between one lane and the next, if it is a constant. For a
  /// pointer it is in bytes.
  std::optional<int64_t> Stride = 0;
  /// The lanes do not wrap when read as signed, or as unsigned, numbers.
  bool SignedExact = true, UnsignedExact = true;

  static Shape varying() { return {Varying, std::nullopt, false, false}; }
  bool isUniform() const { return Kind == Uniform; }
  bool isAffine() const { return Kind == Affine; }
  bool operator==(const Shape &) const = default;
};

/// Marks an extension whose operand is known not to wrap between lanes.
constexpr llvm::StringLiteral ExactMetadata = "kfe.exact";

/// Describes lanes that run consecutive iterations of one level. Loops must be
/// in simplified and LCSSA form, each with one exit block.
class LaneShapes {
public:
  LaneShapes(llvm::Function &F, unsigned Level);

  llvm::Function &function() const { return F; }
  unsigned level() const { return Level; }
  const llvm::LoopInfo &loops() const { return Loops; }

  Shape of(const llvm::Value *V) const { return Shapes.lookup(V); }
  bool isUniform(const llvm::Value *V) const { return of(V).isUniform(); }

  /// Whether lanes may take different ways at some branch.
  bool diverges() const;
  bool diverges(const llvm::BasicBlock &Branching) const;
  bool diverges(const llvm::Loop &L) const {
    return DivergentLoops.contains(&L);
  }

  /// Whenever \p Block runs, it runs with the lanes that this block ran with.
  llvm::BasicBlock *maskOwner(const llvm::BasicBlock *Block) const {
    return Owners.lookup(Block);
  }
  bool isMasked(const llvm::BasicBlock *Block) const {
    return !maskOwner(Block)->isEntryBlock();
  }

  /// An earlier block that runs exactly when \p Block does, or null.
  llvm::BasicBlock *controlEquivalent(const llvm::BasicBlock *Block) const {
    return Equivalents.lookup(Block);
  }

  /// Whether different lanes may enter \p Block by different edges, or at
  /// different times.
  bool mixesLanes(const llvm::BasicBlock *Block) const {
    return Mixing.contains(Block);
  }

  /// Every block comes after those that lead to it, back edges aside.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Order; }

  void print(llvm::raw_ostream &OS) const;

private:
  llvm::BasicBlock *findControlEquivalent(llvm::BasicBlock &Block) const;
  llvm::BasicBlock *edgeOwner(llvm::BasicBlock *From) const;
  bool updateMask(llvm::BasicBlock &Block);
  Shape infer(const llvm::Instruction &I) const;
  Shape inferPhi(const llvm::PHINode &Phi) const;
  Shape inferArithmetic(const llvm::Instruction &I) const;
  Shape inferCast(const llvm::Instruction &I) const;
  Shape inferAddress(const llvm::Instruction &I) const;

  llvm::Function &F;
  unsigned Level;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  llvm::SmallVector<llvm::BasicBlock *, 0> Order;
  llvm::DenseMap<const llvm::Value *, Shape> Shapes;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BasicBlock *> Owners,
      Equivalents;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Mixing;
  llvm::SmallPtrSet<const llvm::Loop *, 4> DivergentLoops;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ANALYSE_LANESHAPES_H
