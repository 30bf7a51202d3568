// Variables of a region's own, which take the place of the user's there.

#ifndef KFE_ANNOTATIONS_CLANG_PRIVATECOPIES_H
#define KFE_ANNOTATIONS_CLANG_PRIVATECOPIES_H

#include "annotations/clang/MapMarkers.h"
#include "annotations/clang/Scaffold.h"
#include "llvm/ADT/SetVector.h"

namespace kfe {

/// The variable that \p Item is, or is an element or section of; or null.
clang::VarDecl *variableOf(clang::Expr *Item);

/// The variables that \p Region uses for more than to read them. With
/// \p ThroughPointers, a pointer stands for what it points to.
llvm::SmallSetVector<clang::VarDecl *, 8>
writtenVariables(clang::Stmt *Region, bool ThroughPointers = false);

/// \p Written as the argument of a clause of `#pragma kfe parallel`.
std::optional<Item> asItem(MapMarkers &Around, ClauseKind Clause,
                           clang::Expr *Written);

struct PrivateCopy {
  clang::VarDecl *Original, *Own;
  /// The memory that it has, for a `private` clause.
  Item Memory;
};

/// Appends a copy of \p Listed to \p Declarations, or reports an error. Its
/// bounds are evaluated in \p Around.
std::optional<PrivateCopy>
declareCopy(MapMarkers &Around, clang::Expr *Listed, bool IsInitialised,
            llvm::SmallVectorImpl<clang::Stmt *> &Declarations);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_PRIVATECOPIES_H
