// Reduces a loop's instructions to the few kinds that later stages know.

#ifndef KFE_PASS_ANALYSE_PLAINOPERATIONS_H
#define KFE_PASS_ANALYSE_PLAINOPERATIONS_H

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class Instruction;
class Loop;
class Type;
class Value;
} // namespace llvm

namespace kfe {

/// Rewrites memcpy, memmove and memset as loads and stores, and casts between
/// vectors and scalars lane by lane. Returns whether there were any.
bool expandBulkOperations(llvm::Function &F);

/// The scalariser gathers a vector accumulator's lanes in \p L's header. This
/// moves that to the exit, which alone wants them so.
void sinkVectorResults(llvm::Loop &L);

/// Makes an atomic update an ordinary one.
void removeAtomicity(llvm::Instruction &I);

/// Refuses the first call of \p F that no device can make.
llvm::Error checkCalls(llvm::Function &F);

/// Refuses the first other instruction of \p L that no device can run.
llvm::Error checkOperations(llvm::Loop &L);

/// For a load, store or atomic update: where it goes, or null for any other
/// instruction; which operand that is; and the type that it moves.
llvm::Value *addressOf(const llvm::Instruction &I);
unsigned addressOperand(const llvm::Instruction &I);
llvm::Type *accessedType(const llvm::Instruction &I);
uint64_t accessedBytes(const llvm::Instruction &I);

/// Unlike mayWriteToMemory, false for markers and for atomic loads.
bool writesMemory(const llvm::Instruction &I);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PLAINOPERATIONS_H
