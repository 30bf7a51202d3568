// The transformations of scalar code, and of loops in any code.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMATIONS_H
#define KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMATIONS_H

#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

// Preparation.

/// Computes subscripts in 64 bits, if the body has nested loops.
extern const Transformation WidenIndices;

/// Gives a private array to the inner loops whose iterations each fill it
/// afresh, and marks the start of its lifetime there.
extern const Transformation ScopePrivateArrays;

/// Rotates inner loops, hoists their invariants and gives the normal form. With
/// `disjoint`, the result is right only if no written array overlaps another.
extern const Transformation Normalise;

/// Unrolls the short loops of constant length. With `nests`, it goes further
/// where private arrays may become registers.
extern const Transformation UnrollShortLoops;

/// Makes one loop of two that together run through adjacent elements.
extern const Transformation CoalesceLoops;

/// Works on a private copy of the row that an iteration of `level` rewrites in
/// an irregular order. The Extra parameters are its first offset and its bytes.
extern const Transformation StageRows;

/// Works on a private copy of each row that belongs to an iteration of `level`,
/// and that a loop goes through again and again. Its Precondition is that the
/// rows fit.
extern const Transformation HoistRows;

/// Unrolls the loops in which each lane along `level` walks its own row.
extern const Transformation UnrollRowWalks;

/// Makes one store of two to the same place on both sides of a branch.
extern const Transformation MergeStores;

/// Removes the accesses that are redundant if an array's rows do not overlap,
/// which is its Precondition.
extern const Transformation SeparateRows;

// Arithmetic.

/// Puts a branch back around a call such as `sin` that a select may discard, so
/// that lanes skip the call when none of them needs it.
extern const Transformation GuardMath;

/// Computes `exp`, `log`, `pow`, `sin`, `cos` and `tanh` by short series.
extern const Transformation ExpandMath;

/// Computes the halves of a 128-bit product apart, which lanes can do.
extern const Transformation SplitWideProducts;

/// Writes the 64-bit selects of modular arithmetic with masks, so that they do
/// not become branches. Only for the CPU shape.
extern const Transformation MaskSelects;

// Accumulation into arrays.

/// Makes a section reduction of each array that only takes atomic updates of
/// one operator.
extern const Transformation PrivatiseAtomics;

/// Rewrites each load, addition and store on a section reduction as one atomic
/// update, which lanes do one after another.
extern const Transformation FuseSectionUpdates;

/// Makes the updates of integer section reductions atomic ones of the array
/// itself, which spares the copies of a section that is large and hardly used.
extern const Transformation UpdateSectionsInPlace;

// The boundary between parallel levels and inner loops.

/// Makes an inner loop of the last level, if it is too short to fill a vector.
extern const Transformation DemoteShortLevel;

/// Makes a level of an independent inner loop that is the whole body. With
/// `eager`, also where that takes a test at the launch, or private arrays, or
/// where lanes would do better within the loop.
extern const Transformation PromoteInnerLoop;

/// Fuses the loops that write a row's columns, and makes a level of them, if a
/// contraction results.
extern const Transformation PromoteColumnLoops;

// Tiles.

/// Removes the bounds checks, clamps and wrap-arounds that matter to lanes
/// along `level`. The function and its InteriorTest take a box of iterations as
/// Extra parameters: the first index of each level, and then the last of each.
extern const Transformation PeelBoundaries;

/// Makes it harmless to run a recent iteration of `level` again. If that needs
/// an Extra parameter, it is the first index that has not yet run.
extern const Transformation AllowRepeats;

/// Interleaves `copies` runs of the function, each `step` iterations of `level`
/// after the last. What does not depend on the level is done once.
extern const Transformation UnrollAndJam;

/// Interleaves a few iterations of each loop whose inner loop goes through the
/// same private array every time. The result is only for vectorise.
extern const Transformation JamInnerLoops;

/// Removes the loads that repeat an earlier one, as jammed copies' often do.
extern const Transformation ShareLoads;

/// Makes the one inner loop run at most `depth` iterations in a call, so that
/// the caller can block it for the cache. Vectors that all iterations of the
/// level `pack` load alike are copied to a contiguous panel. Numbers that those
/// of the level `columns` compute alike are kept in another.
extern const Transformation BlockInnerLoop;

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_TRANSFORMATIONS_H
