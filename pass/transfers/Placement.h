// Places the calls to libkfe in one function.

#ifndef KFE_PASS_TRANSFERS_PLACEMENT_H
#define KFE_PASS_TRANSFERS_PLACEMENT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/PassManager.h"

namespace kfe::transfers {

/// The version of a function that may be called while data is on the device,
/// and that may leave it there.
struct ResidentVersion {
  /// Null if there is none, and the call needs everything back on the host.
  llvm::Function *Body = nullptr;
  /// The original will do, since it uses no memory that a launch can reach.
  bool IsQuiet = false;
  bool MayLeaveData = true;
  /// Data may get to the device while it runs, by its own launches or by other
  /// threads'. If not, the original will do while nothing is there.
  bool MayGainData = true;
};

/// What placing transfers in a function needs to know of the rest of the
/// module.
class Callees {
public:
  virtual ~Callees() = default;
  /// Whether OpenMP's mapped data stays on the device while unseen code runs.
  virtual bool followsMaps() const = 0;
  /// Whether some arrays stay then because that code cannot reach them.
  virtual bool hidesArrays() const = 0;
  virtual bool mayLaunch(const llvm::Function &F) const = 0;
  virtual ResidentVersion residentVersion(llvm::Function &F) = 0;
  /// Calls \p F while nothing is on the device, and else its resident version.
  virtual llvm::Function *eitherVersion(llvm::Function &F) = 0;
  /// Tells the user why results come back at \p I.
  virtual void explain(const llvm::Instruction &I, const llvm::Twine &Why) = 0;
};

/// With \p IsResident, makes \p F a resident version. Without, \p F is entered
/// and left with everything on the host, but for mapped data.
ResidentVersion placeTransfers(llvm::Function &F, bool IsResident,
                               Callees &Others,
                               llvm::FunctionAnalysisManager &FAM);

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_PLACEMENT_H
