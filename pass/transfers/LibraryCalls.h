// What KFE knows of the C and C++ libraries' use of the program's memory.

#ifndef KFE_PASS_TRANSFERS_LIBRARYCALLS_H
#define KFE_PASS_TRANSFERS_LIBRARYCALLS_H

#include "pass/transfers/RuntimeCalls.h"
#include <optional>

namespace llvm {
class TargetLibraryInfo;
} // namespace llvm

namespace kfe::transfers {

/// What \p Call frees, if it is free, delete, realloc or munmap.
std::optional<Release> releaseBy(const llvm::CallBase &Call,
                                 const llvm::TargetLibraryInfo &Library);

/// If \p Call returns a new block: the arguments whose product is its size.
llvm::SmallVector<llvm::Value *, 2>
allocationBy(const llvm::CallBase &Call,
             const llvm::TargetLibraryInfo &Library);

/// Whether \p Call uses none of the program's memory: mathematics, and asking
/// about OpenMP's teams.
bool isHarmless(const llvm::CallBase &Call,
                const llvm::TargetLibraryInfo &Library);

/// Whether \p Call is to the standard library of C, C++ or Fortran.
bool isStandardCall(const llvm::CallBase &Call,
                    const llvm::TargetLibraryInfo &Library);

/// Whether \p F can give memory a second address.
bool mapsMemory(const llvm::Function &F);

bool isConstantData(const llvm::Value *Pointer);

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_LIBRARYCALLS_H
