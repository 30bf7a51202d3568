// Keeps what KFE's analysis needs and Clang's code generator would drop.

#ifndef KFE_ANNOTATIONS_CLANG_PRESERVE_H
#define KFE_ANNOTATIONS_CLANG_PRESERVE_H

#include "llvm/ADT/ArrayRef.h"

namespace clang {
class FunctionDecl;
class Stmt;
} // namespace clang

namespace kfe {

/// Has the names of \p Function's variables, and of the fields that it uses,
/// reach the IR.
void preserveNames(clang::FunctionDecl &Function);

/// Has the bodies of all that \p Loops call reach the IR, with the names in
/// them where it is not too late. Needs the whole translation unit.
void preserveCallees(llvm::ArrayRef<clang::Stmt *> Loops, bool IsOptimising);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_PRESERVE_H
