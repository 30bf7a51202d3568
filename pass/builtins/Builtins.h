// The C library functions that a loop's body may call.

#ifndef KFE_PASS_BUILTINS_BUILTINS_H
#define KFE_PASS_BUILTINS_BUILTINS_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class CallInst;
class Function;
class LLVMContext;
class Module;
class Value;
} // namespace llvm

namespace kfe {

/// What a function of the library calls in a case that it does not cover.
inline constexpr llvm::StringLiteral HostOnlyName = "kfe.host_only";

/// Reads only the library's prototypes; a body is read when it is asked for.
llvm::Module &openLibrary(llvm::LLVMContext &Context);

/// Whether KFE has a device form of \p Declaration.
bool isLibraryFunction(const llvm::Function &Declaration);

/// If \p Call is to a library function that KFE has a device form of, replaces
/// it with instructions, intrinsics and `kfe.math.*` calls, and returns true.
/// That may split blocks and add allocas. A result that the function returns
/// through a pointer becomes a plain store.
bool expandLibraryCall(llvm::CallInst &Call);

/// If \p V is a call that returns where glibc keeps its pointer to one of
/// <ctype.h>'s tables, the size of that table's entries; else 0. The pointer is
/// to entry 0, and the entries run from -128 to 255.
unsigned characterTableEntryBytes(const llvm::Value &V);

} // namespace kfe

#endif // KFE_PASS_BUILTINS_BUILTINS_H
