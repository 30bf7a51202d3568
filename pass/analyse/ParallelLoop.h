// The result of analysis. Extraction reads this and nothing else.

#ifndef KFE_PASS_ANALYSE_PARALLELLOOP_H
#define KFE_PASS_ANALYSE_PARALLELLOOP_H

#include "pass/analyse/Nest.h"

namespace kfe {

/// Becomes a kfe_array.
struct Array {
  std::string Name;
  /// The pointer that its addresses derive from; null for the pool and table.
  llvm::Value *Root = nullptr;
  uint64_t Flags = 0;
  const ScratchSection *Reduction = nullptr;
};

struct Axis {
  llvm::Value *Stride, *Count;
};

/// Becomes a kfe_access. The values are i64s that are computed before the loop.
struct Access {
  /// The load, store or atomic update; or the Read or Write marker; or null for
  /// an `out` or `private` clause.
  llvm::Instruction *I = nullptr;
  unsigned ArrayIndex = 0;
  uint64_t Size = 0;
  /// The kfe_access_flags that hold for every launch, and those that depend on
  /// the launch.
  uint64_t Flags = 0;
  llvm::Value *LaunchFlags = nullptr;
  llvm::Value *Begin = nullptr, *End = nullptr, *Origin = nullptr;
  llvm::SmallVector<Axis, 3> Axes = {};
  /// How its extent is found, for remarks.
  enum { Exact, Bounded, Object, Clause, Inspector, Map } FoundBy = Exact;
  /// Whether the formula fails at launches where a narrow index wraps.
  bool MayWrap = false;
  /// An earlier access to the same address, at which the inspector records this
  /// one because it cannot tell whether this one happens.
  std::optional<unsigned> RecordedAt = {};
};

/// What floating-point arithmetic a loop has.
enum class RealArithmetic { None, FastMath, Strict };

/// All values belong to the scratch copy, which must outlive this.
struct ParallelLoop {
  ScratchLoop *Copy;
  Nest Loops;
  llvm::SmallVector<Array, 0> Arrays = {};
  llvm::SmallVector<Access, 0> Accesses = {};
  /// The blocks whose branches the inspector cannot follow.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> Unpredictable = {};
  /// For private arrays of run-time size, the bytes that each needs.
  llvm::MapVector<llvm::AllocaInst *, llvm::Value *> Sizes = {};
  /// A double: about how many scalar operations the whole launch does.
  llvm::Value *Work = nullptr;
  RealArithmetic Reals = RealArithmetic::None;
  /// Whether host and device give the same bits.
  bool IsExact = false;

  /// The block in which the host goes on after the loop.
  llvm::BasicBlock *hostExit() const;
};

/// Describes the loop, or gives a Refusal.
llvm::Expected<ParallelLoop> analyseLoop(ScratchLoop &Copy);
/// The same for a copy that is canonical already.
llvm::Expected<ParallelLoop> describeLoop(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PARALLELLOOP_H
