// Reads and writes iteration functions, which docs/kernel-ir.md describes.

#ifndef KFE_PASS_IR_ITERATION_H
#define KFE_PASS_IR_ITERATION_H

#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IRBuilder.h"
#include <optional>

namespace kfe {

/// What an iteration function says about its loop.
struct IterationInfo {
  llvm::StringRef Name;
  llvm::StringRef File = {};
  unsigned Line = 0;
  llvm::StringRef Source = {}; ///< The loop's first line.
  /// The launch's totals, with those that the function does not take.
  unsigned ArrayCount = 0, SlotCount = 0;
  llvm::GlobalVariable *Program = nullptr;
  /// Folds two states into one. Null if there is no state.
  llvm::Function *Combine = nullptr;
};

/// Also true of the functions that the scheduler derives from one.
bool isIteration(const llvm::Function &F);
/// Of a kernel, it gives the place and the program.
IterationInfo infoOf(const llvm::Function &F);
void writeInfo(llvm::Function &F, const IterationInfo &Info);
/// Gives \p Kernel the place and the program of \p Iteration.
void inheritInfo(llvm::Function &Kernel, const llvm::Function &Iteration);
/// Makes \p F an ordinary function.
void eraseInfo(llvm::Function &F);

/// Whether `opt` has run one of the scheduler's transformations on \p F. It may
/// then run several iterations, or only some, so it cannot be scheduled.
bool isTransformed(const llvm::Function &F);
void setTransformed(llvm::Function &F);

// Parameters.

/// What a parameter is for. Only the scheduler's own functions have Extra
/// parameters, whose values their caller supplies.
enum class Role { Index, State, Array, Scalar, Extra };

/// The level, slot, array or extra that \p A stands for, if it has that role.
std::optional<unsigned> numberIn(Role Wanted, const llvm::Argument &A);
void setRole(llvm::Argument &A, Role Kind, unsigned Number);
llvm::SmallVector<llvm::Argument *> parametersIn(Role Wanted,
                                                 llvm::Function &F);

llvm::Argument *indexOf(llvm::Function &F, unsigned Level);
unsigned levelCount(llvm::Function &F);

/// The iterations of \p Index's level, if they are the same at every launch.
std::optional<uint64_t> constantCountOf(const llvm::Argument &Index);
void setConstantCount(llvm::Argument &Index, uint64_t Count);

/// Whether \p Array is a parameter that shares the pool's buffer.
bool isPooled(const llvm::Value &Array);
void setPooled(llvm::Argument &Array);

/// Whether an input may be the output too, even where arrays count as disjoint.
bool mayBeInPlace(const llvm::Value &Array);
void setMayBeInPlace(llvm::Argument &Array);

/// Whether one of its accesses has KFE_ACCESS_MAY_COINCIDE.
bool mayCoincide(const llvm::Value &Array);
void setMayCoincide(llvm::Argument &Array);

/// Whether it is taken to meet other arrays only where all indices are equal.
bool isPointwise(const llvm::Value &Array);
void setPointwise(llvm::Argument &Array);

/// The bytes of \p Array, if it is a small constant table; else none.
std::string contentsOf(const llvm::Value &Array);
void setContents(llvm::Argument &Array, llvm::ArrayRef<uint8_t> Bytes);

/// Each iteration of the first Levels has Bytes of a buffer that only the
/// kernels of one variant see.
struct CarriedLayout {
  unsigned Levels;
  uint64_t Bytes;
};

std::optional<CarriedLayout> carriedLayoutOf(const llvm::Argument &Array);
/// Makes \p Array an array that is none of the launch's.
void setCarriedLayout(llvm::Argument &Array, CarriedLayout Layout);

/// The level whose count \p Scalar is, if it has no slot for that reason.
std::optional<unsigned> levelCountedBy(const llvm::Argument &Scalar);
void setCountOfLevel(llvm::Argument &Scalar, unsigned Level);

/// How the work-items' copies of an array are folded into it.
struct SectionReduction {
  enum Kind {
    Add,
    Mul,
    SMin,
    SMax,
    UMin,
    UMax,
    FMin,
    FMax,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr
  } Operator;
  llvm::Type *Element;

  bool operator==(const SectionReduction &) const = default;
};

bool isSectionReduction(const llvm::Value &Array);
bool hasSectionReduction(llvm::Function &F);
/// Nothing if \p Array has none, or a malformed one.
std::optional<SectionReduction> sectionReductionOf(const llvm::Argument &Array);
void setSectionReduction(llvm::Argument &Array, SectionReduction Reduction);
void eraseSectionReduction(llvm::Argument &Array);

// The body.

/// Says that the inner loop of \p Backedge has independent iterations.
void setIndependent(llvm::BranchInst &Backedge);
bool isMarkedIndependent(const llvm::Loop &Inner);

/// Says that the inner loop of \p Backedge runs the threads of a team, which do
/// not race in any memory. They may share private arrays.
void setThreadLoop(llvm::BranchInst &Backedge);
bool isThreadLoop(const llvm::Loop &Inner);
/// Says that \p Private is such an array. One without the mark may be too.
void setTeamVariable(llvm::AllocaInst &Private);
bool isTeamVariable(const llvm::AllocaInst &Private);

/// Says that the scheduler may move \p Array to global memory if it is large.
void setPrivateArray(llvm::AllocaInst &Array);

/// For a private array of run-time size: the slot that says how many of each
/// KFE_MAX_PRIVATE_BYTES of it are used.
std::optional<unsigned> sizeSlotOf(const llvm::AllocaInst &Private);
void setSizeSlot(llvm::AllocaInst &Private, unsigned Slot);
/// Moves such arrays of a host function to the heap. \p ReadSlot gives a size.
void allocateSizedArrays(
    llvm::Function &F,
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, unsigned)>
        ReadSlot);

/// Which of the launch's accesses \p I is.
std::optional<unsigned> accessIndexOf(const llvm::Instruction &I);
void setAccessIndex(llvm::Instruction &I, unsigned Index);

/// Whether an inspector cannot tell which way \p Branch goes.
bool isUnpredictable(const llvm::Instruction &Branch);
void setUnpredictable(llvm::Instruction &Branch);

/// The values that \p F returns as its new state.
llvm::SmallVector<llvm::Value *> returnedState(llvm::Function &F);
/// What a function with the state \p Fields returns.
llvm::Type *stateType(llvm::LLVMContext &Context,
                      llvm::ArrayRef<llvm::Type *> Fields);
/// Ends the current block by returning \p State.
void returnState(llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> State);

} // namespace kfe

#endif // KFE_PASS_IR_ITERATION_H
