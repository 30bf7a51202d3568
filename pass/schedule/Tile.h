// Calls to tile functions, and the reduction state that they carry.
//
// A tile function is an iteration function that runs a block of iterations
// from the indices it is given. Its state may be in vectors, and repeated.

#ifndef KFE_PASS_SCHEDULE_TILE_H
#define KFE_PASS_SCHEDULE_TILE_H

#include "pass/schedule/Emitter.h"

namespace kfe {

class KernelBuilder;

using Values = llvm::SmallVector<llvm::Value *, 4>;

/// Keeps the state of one tile function in variables, and calls it.
class TileCaller {
public:
  using LiveIns = std::function<llvm::Value *(const llvm::Argument &)>;

  /// Every lane starts from \p Start. \p LiveIn supplies arrays and scalars.
  TileCaller(Emitter &B, llvm::Function &Tile,
             llvm::ArrayRef<llvm::Value *> Start, LiveIns LiveIn);
  TileCaller(KernelBuilder &Kernel, llvm::Function &Tile);

  void call(llvm::ArrayRef<llvm::Value *> Indices,
            llvm::ArrayRef<llvm::Value *> Extras = {});

  /// The states of all lanes folded into one, in a fixed order.
  Values total();

private:
  Emitter &B;
  llvm::Function &Tile;
  LiveIns LiveIn;
  unsigned FieldCount;
  llvm::SmallVector<llvm::AllocaInst *> State;
};

/// Folds two states of \p Iteration into one.
Values combine(Emitter &B, llvm::Function &Iteration,
               llvm::ArrayRef<llvm::Value *> Left,
               llvm::ArrayRef<llvm::Value *> Right);

/// Folds the states of a work-group's work-items with a tree in local memory,
/// and stores the result among the launch's partial states.
void storeGroupState(KernelBuilder &Kernel, Values Own);

} // namespace kfe

#endif // KFE_PASS_SCHEDULE_TILE_H
