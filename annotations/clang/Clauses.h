// Checks the arguments of clauses, and turns them into arguments of markers.

#ifndef KFE_ANNOTATIONS_CLANG_CLAUSES_H
#define KFE_ANNOTATIONS_CLANG_CLAUSES_H

#include "annotations/clang/ASTBuilder.h"
#include "annotations/clang/Scaffold.h"

namespace kfe {

using MarkerArguments = llvm::SmallVector<clang::Expr *, 12>;

// Each of these returns false or nothing after reporting an error.

/// Appends the SECTION of Markers.h.
bool appendSection(ASTBuilder &Builder, const Item &Memory,
                   MarkerArguments &Arguments);

/// Appends what follows SECTION in a reduction's marker.
bool appendReduction(ASTBuilder &Builder, const Item &Memory,
                     MarkerArguments &Arguments);

/// Appends the PLACE of Markers.h.
void appendPlace(ASTBuilder &Builder, clang::SourceLocation Location,
                 MarkerArguments &Arguments);

std::optional<uint64_t> positiveConstant(ASTBuilder &Builder,
                                         const Item &Argument);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_CLAUSES_H
