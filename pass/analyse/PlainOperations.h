// Small questions about a loop's instructions, and above all its accesses.

#ifndef KFE_PASS_ANALYSE_PLAINOPERATIONS_H
#define KFE_PASS_ANALYSE_PLAINOPERATIONS_H

#include "llvm/ADT/SmallVector.h"
#include <cstdint>

namespace llvm {
class Instruction;
class Loop;
class Type;
class Value;
} // namespace llvm

namespace kfe {

/// Makes an atomic update an ordinary one.
void removeAtomicity(llvm::Instruction &I);

/// For a load, store or atomic update: where it goes, or null for any other
/// instruction; which operand that is; and the type that it moves.
llvm::Value *addressOf(const llvm::Instruction &I);
unsigned addressOperand(const llvm::Instruction &I);
llvm::Type *accessedType(const llvm::Instruction &I);
uint64_t accessedBytes(const llvm::Instruction &I);

/// Unlike mayWriteToMemory, false for markers and for atomic loads.
bool writesMemory(const llvm::Instruction &I);

/// Whether integer arithmetic leads from \p V to an address.
bool entersAddress(const llvm::Value &V);

/// All that \p Pointer may point into. Nothing, if it is null.
llvm::SmallVector<const llvm::Value *, 2> objectsOf(const llvm::Value *Pointer);

/// A list, so that the loop may be changed on the way through it.
llvm::SmallVector<llvm::Instruction *> instructionsIn(const llvm::Loop &L);

bool containsArray(llvm::Type *T);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PLAINOPERATIONS_H
