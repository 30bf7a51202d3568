// The 128-bit products of modular arithmetic and hashing.

#ifndef KFE_PASS_SCHEDULE_WIDEPRODUCTS_H
#define KFE_PASS_SCHEDULE_WIDEPRODUCTS_H

#include "llvm/IR/Function.h"

namespace kfe::schedule {

/// Computes the halves of such a product apart, which lanes can do, if they are
/// only used apart.
void splitWideProducts(llvm::Function &F);

/// If \p Tile has such products, writes its scalar 64-bit selects with masks.
void maskRandomSelects(llvm::Function &Tile);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_WIDEPRODUCTS_H
