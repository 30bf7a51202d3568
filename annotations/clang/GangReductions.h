// The `reduction` clause of a compute construct that is not also a loop.

#ifndef KFE_ANNOTATIONS_CLANG_GANGREDUCTIONS_H
#define KFE_ANNOTATIONS_CLANG_GANGREDUCTIONS_H

#include "annotations/clang/MapMarkers.h"

namespace kfe {

/// The one gang reduces in \p Listed itself. This sets its value aside, and
/// folds that in again after \p Region.
void reduceOverGang(MapMarkers &Around, clang::Expr *Listed,
                    ReductionOperator Operator, clang::Stmt *Region);

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_GANGREDUCTIONS_H
