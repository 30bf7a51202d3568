// Whole-body vectorisation, and the transformations of vector code.

#ifndef KFE_PASS_SCHEDULE_VECTORISE_TRANSFORMATIONS_H
#define KFE_PASS_SCHEDULE_VECTORISE_TRANSFORMATIONS_H

#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

/// Runs `lanes` consecutive iterations of `level` at once, one to a lane.
extern const Transformation Vectorise;

/// Turns 32-bit divisions whose lanes have the same divisor into products.
extern const Transformation ShareDivisors;

/// Adds up a reduction's bytes, or their absolute differences, eight at a time.
extern const Transformation SumBytes;

/// Does arithmetic on bytes in 16 bits, where C promoted it to 32 and the
/// result provably fits, so that a register holds twice the lanes.
extern const Transformation NarrowIntegers;

/// Runs twice as many iterations of `level`, the even ones in one vector and
/// the odd ones in another, if all that it loads and stores in lanes is bytes.
extern const Transformation PairBytes;

/// Asks for the cache lines of a later tile along `level`, where a processor
/// would not foresee them. With `rows`, the level is a pass over one row of
/// many, and a tile with much to compute asks for those that follow. So does
/// each row of a sparse matrix.
extern const Transformation Prefetch;

/// Writes past the caches to arrays that the lanes across `level` only fill, if
/// the launch is too large for them. Its iterations become an Extra parameter.
extern const Transformation StreamStores;

/// Makes accesses whose lanes are a few elements apart, such as the fields of a
/// struct, with whole vectors and shuffles.
extern const Transformation InterleaveAccesses;

/// Moves a run of adjacent elements in each lane, such as a struct or a piece
/// of a row, as one vector, and transposes the vectors in registers.
extern const Transformation TransposeRuns;

/// Whether vectorise would apply at the level that \p Shapes describes.
bool canVectorise(const LaneShapes &Shapes, const Target &Device);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_VECTORISE_TRANSFORMATIONS_H
