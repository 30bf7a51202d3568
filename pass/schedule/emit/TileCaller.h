// Calls to tile functions, and the reduction state that they carry.
//
// A tile function is an iteration function that runs a block of iterations
// from the indices it is given. Its state may be in vectors, and repeated.

#ifndef KFE_PASS_SCHEDULE_EMIT_TILECALLER_H
#define KFE_PASS_SCHEDULE_EMIT_TILECALLER_H

#include "pass/ir/Emitter.h"

namespace kfe::schedule {

class KernelBuilder;

using Values = llvm::SmallVector<llvm::Value *, 4>;

/// Keeps the state of one tile function in variables, and calls it.
class TileCaller {
public:
  using LiveIns = std::function<llvm::Value *(const llvm::Argument &)>;

  /// Every lane starts from \p Start. \p LiveIn supplies arrays and scalars.
  TileCaller(Emitter &B, llvm::Function &Tile,
             llvm::ArrayRef<llvm::Value *> Start, LiveIns LiveIn);
  /// The same for a kernel's own tile, which is lowered first.
  TileCaller(KernelBuilder &Kernel, llvm::Function &Tile);

  void call(llvm::ArrayRef<llvm::Value *> Indices,
            llvm::ArrayRef<llvm::Value *> Extras = {});

  /// Calls \p Other, which has the tile's parameters, and returns its result.
  llvm::Value *evaluate(llvm::Function &Other,
                        llvm::ArrayRef<llvm::Value *> Indices,
                        llvm::ArrayRef<llvm::Value *> Extras);

  llvm::Value *field(unsigned Number) { return B.read(State[Number]); }

  /// The states of all lanes folded into one, in a fixed order.
  Values total();

private:
  Emitter &B;
  llvm::Function &Tile;
  LiveIns LiveIn;
  unsigned FieldCount;
  llvm::SmallVector<llvm::AllocaInst *> State;
};

/// The state that each work-item of \p Kernel starts from.
Values startingState(KernelBuilder &Kernel);

/// Folds two states of \p Iteration into one.
Values combine(Emitter &B, llvm::Function &Iteration,
               llvm::ArrayRef<llvm::Value *> Left,
               llvm::ArrayRef<llvm::Value *> Right);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_EMIT_TILECALLER_H
