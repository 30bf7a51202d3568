// What one instruction of host code means for data that is on the device.

#ifndef KFE_PASS_TRANSFERS_EFFECTS_H
#define KFE_PASS_TRANSFERS_EFFECTS_H

#include "pass/transfers/LibraryUses.h"
#include "pass/transfers/RuntimeCalls.h"
#include "llvm/ADT/DenseMap.h"
#include <optional>

namespace llvm {
class TargetLibraryInfo;
} // namespace llvm

namespace kfe::transfers {

struct Effect {
  enum {
    /// Uses no memory that a launch can reach, apart from what is listed.
    Listed,
    /// May use any memory.
    Unknown,
    /// Runs code that KFE cannot see, or lets another thread run.
    Unseen,
    /// Calls Callee, or has Library do so. Its body tells the rest.
    Call,
    /// Calls a launcher.
    Launch,
    /// Has libkfe bring everything back.
    HostRun
  } Kind = Listed;
  llvm::SmallVector<Touch, 2> Touches = {};
  llvm::SmallVector<Release, 1> Releases = {};
  llvm::Function *Callee = nullptr;
  /// For an allocation, the factors of its size. The allocator has written to
  /// the block, so the device's copy of it, if it has one, is stale.
  llvm::SmallVector<llvm::Value *, 2> NewBlockSize = {};
  /// It takes room from the stack, or gives room back.
  bool MovesStack = false;
  /// It needs nothing back unless it throws.
  bool MayUnwind = false;
  std::optional<LibraryUse> Library = {};

  bool needsCode() const {
    return Kind == Unknown || Kind == Unseen || Kind == Call ||
           !Touches.empty() || !Releases.empty() || !NewBlockSize.empty() ||
           MayUnwind || MovesStack || Library;
  }
};

/// A launcher whose callers have not had their transfers placed.
bool isNewLauncher(const llvm::Function &F);

/// Whether a copy of \p F could run in its place.
bool isCopyable(const llvm::Function &F);

/// The function that \p Call surely runs, if a copy of it could run instead.
llvm::Function *copyableCallee(const llvm::CallBase &Call);

/// The parallel region that \p Call starts, if a copy of it could run instead.
llvm::Function *forkedRegion(const llvm::CallBase &Call);

/// Whether another thread of the team may have launched when \p I is over.
bool joinsTeam(const llvm::Instruction &I);

/// The size of a variable, if \p Object is one and that is known.
std::optional<uint64_t> sizeOfVariable(const llvm::Value &Object,
                                       const llvm::DataLayout &Layout);

class Effects {
public:
  Effects(llvm::Function &F, const llvm::TargetLibraryInfo &Library);

  Effect of(llvm::Instruction &I);
  /// Whether \p I applies one of OpenMP's maps, or runs code of the program's
  /// that could do so unseen.
  bool mayMap(llvm::Instruction &I);

  /// The stack changes behind libkfe's back, so the device's copy of the new
  /// frame's variables, if it has one, is stale.
  llvm::SmallVector<Touch, 0> ofEntry();

private:
  bool isOutOfReach(const llvm::Value *Pointer);
  void addTouch(Effect &E, llvm::Value *Pointer, llvm::Value *Bytes,
                kfe_touch_kind Kind);
  Effect ofAccess(llvm::Instruction &I);
  Effect ofCall(llvm::CallBase &Call);
  Effect ofIntrinsic(llvm::CallBase &Call);
  Effect ofReturn();
  Effect endOf(llvm::Value &Variable);
  llvm::Value *constant(uint64_t Value) const;

  llvm::Function &F;
  const llvm::TargetLibraryInfo &Library;
  llvm::DenseMap<const llvm::Value *, bool> Escapes;
  /// The arguments and allocas that a launch may reach, and that last until the
  /// function returns.
  llvm::SmallVector<llvm::Value *> FrameVariables;
  bool HasDynamicVariable = false;
};

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_EFFECTS_H
