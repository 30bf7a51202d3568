// Questions about loads, stores and atomic updates.

#ifndef KFE_PASS_SUPPORT_MEMORYACCESSES_H
#define KFE_PASS_SUPPORT_MEMORYACCESSES_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instruction.h"

namespace kfe {

/// For a load, store or atomic update: the operand that says where it goes, or
/// its value. Null for any other instruction.
llvm::Use *addressUse(llvm::Instruction &I);
llvm::Value *addressOf(const llvm::Instruction &I);
unsigned addressOperand(const llvm::Instruction &I);

/// What a load, store or atomic update moves.
llvm::Type *accessedType(const llvm::Instruction &I);
uint64_t accessedBytes(const llvm::Instruction &I);

/// Whether \p I loads or stores a vector.
bool isVectorAccess(const llvm::Instruction &I);

/// Unlike mayWriteToMemory, false for calls and for atomic loads.
bool writesMemory(const llvm::Instruction &I);

/// Makes an atomic update an ordinary one.
void removeAtomicity(llvm::Instruction &I);

/// The loads, stores and atomic updates of \p Base, an argument or an alloca.
llvm::SmallVector<llvm::Instruction *> accessesOf(llvm::Value &Base);

/// Whether \p I loads from a `noalias` argument that its function never writes.
bool readsConstantArray(const llvm::Instruction &I);

/// The size of all accesses to \p Private, if they are alike and aligned; else
/// 0. Copies of such an array can be interleaved element by element.
uint64_t commonAccessBytes(llvm::AllocaInst &Private);

/// The pointer that getelementptrs lead back to.
llvm::Value *rootOf(llvm::Value *Pointer);

/// All that \p Pointer may point into. Nothing, if it is null.
llvm::SmallVector<const llvm::Value *, 2> objectsOf(const llvm::Value *Pointer);

/// The parts of an address that is a root, or one getelementptr of a root with
/// a single index.
struct FlatAddress {
  explicit FlatAddress(const llvm::Instruction &Access);

  llvm::Value *Root;
  llvm::Value *Index; ///< An i64.
  uint64_t Unit;      ///< The bytes that one step of the index covers.

  bool operator==(const FlatAddress &) const = default;
};

/// The accesses of \p L, whose addresses are flat.
llvm::MapVector<llvm::Value *, llvm::SmallVector<llvm::Instruction *>>
accessesByRoot(const llvm::Loop &L);

/// Whether integer arithmetic leads from \p V to an address.
bool entersAddress(const llvm::Value &V);

/// Whether \p I only informs the optimiser, and can be left out.
bool isHint(const llvm::Instruction &I);

/// A list, so that the loop may be changed on the way through it.
llvm::SmallVector<llvm::Instruction *> instructionsIn(const llvm::Loop &L);

bool containsArray(llvm::Type *T);

} // namespace kfe

#endif // KFE_PASS_SUPPORT_MEMORYACCESSES_H
