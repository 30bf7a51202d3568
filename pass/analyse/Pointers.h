// Rewrites a loop's pointers as offsets from the pointers that they derive
// from.

#ifndef KFE_PASS_ANALYSE_POINTERS_H
#define KFE_PASS_ANALYSE_POINTERS_H

#include "pass/analyse/Roots.h"
#include "pass/analyse/ScratchLoop.h"

namespace kfe {

/// Afterwards each access of the loop goes through one getelementptr of a root:
/// an invariant pointer, an alloca or a Loaded marker. Where a pointer was a
/// value, it is now the host's address, as an integer.
llvm::Error flattenPointers(ScratchLoop &Copy);

/// The parts of an access's address, once pointers are flat.
struct FlatAddress {
  explicit FlatAddress(const llvm::Instruction &Access);

  llvm::Value *Root;
  llvm::Value *Index; ///< An i64.
  uint64_t Unit;      ///< The bytes that one step of the index covers.

  bool operator==(const FlatAddress &) const = default;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_POINTERS_H
