// Legal IR: what the legalising passes leave, and all that the structuriser and
// the printer know. docs/backend.md lists its rules.

#ifndef KFE_BACKEND_LEGALIR_H
#define KFE_BACKEND_LEGALIR_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>

namespace kfe {

enum AddressSpace : unsigned {
  PrivateSpace,
  GlobalSpace,
  ConstantSpace,
  LocalSpace
};

/// The structuriser recurses once for each.
constexpr unsigned MaxLegalLoopDepth = 64;

llvm::StringRef addressSpaceName(unsigned Space);

bool isKernel(const llvm::Function &F);

/// Whether OpenCL C has a counterpart of \p T.
bool isLegalType(const llvm::Type *T);

/// Whether \p T is a vector of i1.
bool isMask(const llvm::Type *T);

/// 1 for a scalar.
unsigned laneCount(const llvm::Type *T);

/// OpenCL C's name for an arithmetic type, such as "uint4".
std::string arithmeticTypeName(const llvm::Type *T, bool Unsigned = false);

/// The scalar type that \p Pointer is first seen to access or be indexed by, or
/// i8. \p ThroughOffsets looks past getelementptr at the accesses alone.
llvm::Type *pointeeType(const llvm::Value *Pointer,
                        bool ThroughOffsets = false);

/// The widest scalar type that is accessed through \p Pointer, or i8.
llvm::Type *widestAccessedType(const llvm::Value *Pointer);

/// The bytes of the largest load or store through \p Pointer.
uint64_t largestAccess(const llvm::Value *Pointer,
                       const llvm::DataLayout &Layout);

/// Which of a built-in's overloads is meant. Integers in IR have no sign.
enum class Signature : char {
  Signed = 's',
  Unsigned = 'u',
  SignedToUnsigned = 'a',
  ReturnsSize = 'z',
  /// Takes the flags that name both local and global memory.
  Fence = 'f'
};

struct Builtin {
  llvm::StringRef Name;
  Signature Overload;
};

/// `mul_hi` of two ulongs, which the printer defines.
constexpr llvm::StringLiteral HighProduct = "HIGH_PRODUCT";

/// `kfe.distance_sums`, which the printer defines.
constexpr llvm::StringLiteral DistanceSums = "KFE_DISTANCE_SUMS";

/// Whether any lane of a mask is on. It takes the mask, and the same as an
/// integer with a byte for each lane. The printer defines it.
constexpr llvm::StringLiteral AnyLane = "KFE_ANY";

/// A hint to load a global pointer's cache line, which the printer defines.
constexpr llvm::StringLiteral Prefetch = "KFE_PREFETCH";

/// A store that passes the caches by, and how much those hold. The
/// printer defines them.
constexpr llvm::StringLiteral Stream = "KFE_STREAM",
                              CacheBytes = "KFE_CACHE_BYTES";

/// Whether \p I is a store that is printed as Stream.
bool isStreamed(const llvm::Instruction &I);

/// The next work-item in whose place this one runs, which the printer defines.
constexpr llvm::StringLiteral NextItem = "KFE_NEXT_ITEM";

/// A guess at a value that others update atomically; whether the device has its
/// own atomic addition for a floating-point operand; and that addition. The
/// printer defines them.
constexpr llvm::StringLiteral Peek = "KFE_PEEK", CanAdd = "KFE_CAN_ADD",
                              NativeAdd = "KFE_ADD";

/// How many work-items can pass 32-bit values without memory, or 1; and the
/// value of the one that is so many further on. The printer defines them.
constexpr llvm::StringLiteral SubGroupSize = "KFE_SUB_GROUP_SIZE",
                              ShuffleDown = "KFE_SHUFFLE_DOWN";

/// Calls an OpenCL C built-in. Fences and those that take a pointer have side
/// effects; the others are pure.
llvm::CallInst *callBuiltin(llvm::IRBuilderBase &B, Builtin Callee,
                            llvm::Type *Result,
                            llvm::ArrayRef<llvm::Value *> Arguments);

/// The built-in that \p V calls, if it is such a call.
std::optional<Builtin> calledBuiltin(const llvm::Value *V);

/// An error that names the place of \p Where: an instruction, or a global.
llvm::Error refuse(const llvm::Value &Where, const llvm::Twine &Cause);

} // namespace kfe

#endif // KFE_BACKEND_LEGALIR_H
