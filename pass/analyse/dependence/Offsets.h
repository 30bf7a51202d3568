// Byte offsets of addresses, in forms that can be compared. ScalarEvolution
// seldom sees through the extension of a 32-bit index by itself.

#ifndef KFE_PASS_ANALYSE_DEPENDENCE_OFFSETS_H
#define KFE_PASS_ANALYSE_DEPENDENCE_OFFSETS_H

#include "llvm/Analysis/ScalarEvolution.h"

namespace kfe {

/// The low 32 bits of the offset of \p Address from its base, in which
/// extensions and overflow make no difference. Where these differ, so do the
/// addresses.
const llvm::SCEV *lowOffset(llvm::Value &Address, llvm::ScalarEvolution &SE);

/// \p Address itself, which must not be poison, with extensions moved inside
/// the arithmetic that cannot overflow.
const llvm::SCEV *expandedAddress(llvm::Value &Address,
                                  llvm::ScalarEvolution &SE);

/// \p To less \p From, if that is a constant of at most 32 bits.
std::optional<int64_t> knownDistance(const llvm::SCEV *From,
                                     const llvm::SCEV *To,
                                     llvm::ScalarEvolution &SE);

/// Whether \p S can be computed in the preheader of \p L.
bool isKnownBefore(const llvm::SCEV *S, const llvm::Loop &L,
                   llvm::ScalarEvolution &SE);

/// \p S, if it steps through \p Inner alike in every iteration of the loop
/// around that.
const llvm::SCEVAddRecExpr *asRepeatedWalk(const llvm::SCEV *S,
                                           const llvm::Loop &Inner,
                                           llvm::ScalarEvolution &SE);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_DEPENDENCE_OFFSETS_H
