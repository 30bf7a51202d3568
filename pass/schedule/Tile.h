// Calls to tile functions, and the reduction state that they carry.
//
// A tile function is an iteration function that runs a block of iterations
// from the indices it is given. Its state may be in vectors, and repeated.

#ifndef KFE_PASS_SCHEDULE_TILE_H
#define KFE_PASS_SCHEDULE_TILE_H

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

/// Folds the states of a work-group with a tree in local memory, and gives the
/// total to all. The group has \p Size items, and at most \p Capacity.
Values foldAcrossGroup(Emitter &B, llvm::Function &Iteration, const Values &Own,
                       llvm::Value *Item, llvm::Value *Size, uint64_t Capacity);

/// Stores a work-group's state among the launch's partial states. Its items
/// either have one each, or all have the same.
void storeGroupState(KernelBuilder &Kernel, const Values &Own);
void storeCommonState(KernelBuilder &Kernel, const Values &State);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TILE_H
