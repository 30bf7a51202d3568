// Recognises the C and C++ allocators. LLVM's MemoryBuiltins goes by attributes
// that only its own pipeline adds.

#ifndef KFE_PASS_SUPPORT_HEAP_H
#define KFE_PASS_SUPPORT_HEAP_H

#include "llvm/IR/IRBuilder.h"

namespace kfe {

bool allocatesBlock(const llvm::Value &V);
bool freesBlock(const llvm::Value &V);

/// Whether \p U is the cast by which flang tests a pointer for null.
bool isNullTest(const llvm::User *U);

/// The size, as an i64, of an alloca or of what a call allocates.
llvm::Value *bytesOf(llvm::Instruction &Allocation,
                     llvm::IRBuilderBase &Builder);

} // namespace kfe

#endif // KFE_PASS_SUPPORT_HEAP_H
