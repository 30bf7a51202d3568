// The calls through which the Clang plugin speaks to AnnotatePass.
//
// A plugin cannot reach Clang's code generator, but it can add calls to the
// AST. Each marker below is a function that is never defined. Its integer
// arguments are i64, and its strings are constant globals. Markers are no
// interface: other front ends write annotated IR.

#ifndef KFE_ANNOTATIONS_MARKERS_H
#define KFE_ANNOTATIONS_MARKERS_H

#include "llvm/ADT/StringRef.h"

namespace kfe::marker {

inline constexpr llvm::StringLiteral Prefix = "kfe.marker.";

// A parallel loop. `id` is unique in the function. Body starts each iteration,
// and the others come before the loop. SECTION stands for the arguments (name,
// base, start, count, element size), and PLACE for (file, line, column).

/// (id, PLACE, source text, kernel name, group x, y, z, is tentative, uses
/// maps); 0 is no group size.
inline constexpr llvm::StringLiteral Loop = "kfe.marker.loop";
/// (id)
inline constexpr llvm::StringLiteral Body = "kfe.marker.body";
/// (id, condition)
inline constexpr llvm::StringLiteral If = "kfe.marker.if";
/// (id, SECTION, Direction)
inline constexpr llvm::StringLiteral Data = "kfe.marker.data";
/// (id, SECTION)
inline constexpr llvm::StringLiteral Private = "kfe.marker.private";
/// (id, SECTION, ReductionOperator, is float, bits, is signed, is scalar). The
/// bits of a floating-point type are its llvm::APFloat::Semantics.
inline constexpr llvm::StringLiteral Reduction = "kfe.marker.reduction";

/// (), at the start of the body of each loop under `serial`.
inline constexpr llvm::StringLiteral Serial = "kfe.marker.serial";

/// (region, SECTION, Direction, action, PLACE). `region` is 0, or the number of
/// a `data` region, whose sections wait for Open because a bound may throw.
inline constexpr llvm::StringLiteral Directive = "kfe.marker.directive";
/// (guard, region), where `guard` is the address of a variable.
inline constexpr llvm::StringLiteral Open = "kfe.marker.open";
/// (guard), as that variable's cleanup.
inline constexpr llvm::StringLiteral Leave = "kfe.marker.leave";

/// (SECTION, is part of an object, Direction, action, PLACE), for OpenMP and
/// OpenACC.
inline constexpr llvm::StringLiteral Map = "kfe.marker.map";
/// (), at each construct of theirs that uses a device.
inline constexpr llvm::StringLiteral Target = "kfe.marker.target";

// Private copies.

/// (pointer, bytes), where `pointer` is the address of a variable.
inline constexpr llvm::StringLiteral Allocate = "kfe.marker.allocate";
/// (pointer), as that variable's cleanup.
inline constexpr llvm::StringLiteral Free = "kfe.marker.free";
/// (to, from, bytes)
inline constexpr llvm::StringLiteral Copy = "kfe.marker.copy";

// An atomic update. The statement between AtomicBegin and AtomicEnd works on
// the variable `copy`, and may run again.

/// (copy, target, operation, operand). `operation` is an AtomicRMWInst::BinOp,
/// whose right side is in the variable `operand`, or BAD_BINOP.
inline constexpr llvm::StringLiteral AtomicBegin = "kfe.marker.atomic.begin";
/// (copy)
inline constexpr llvm::StringLiteral AtomicEnd = "kfe.marker.atomic.end";

/// Variables and fields carry their names in `annotate` attributes that start
/// with this.
inline constexpr llvm::StringLiteral NamePrefix = "kfe.name:";

/// The flags of a compile unit that exists only because KFE asked for source
/// locations.
inline constexpr llvm::StringLiteral LocationsOnly = "kfe.locations";

} // namespace kfe::marker

#endif // KFE_ANNOTATIONS_MARKERS_H
