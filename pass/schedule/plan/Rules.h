// The planners' rules that are not the same thing as one transformation. Like
// transformations, they can be switched off by name.

#ifndef KFE_PASS_SCHEDULE_PLAN_RULES_H
#define KFE_PASS_SCHEDULE_PLAN_RULES_H

#include "llvm/ADT/StringRef.h"

namespace kfe::schedule::rule {

/// Jam rows that share the vectors which an inner loop loads.
constexpr llvm::StringLiteral RegisterTiles = "register-tiles";
/// Jam rows whose strided accesses together cover squares.
constexpr llvm::StringLiteral TransposeBlocks = "transpose-blocks";
/// Jam rows that load each other's neighbours.
constexpr llvm::StringLiteral StencilRows = "stencil-rows";
/// Jam vectors to hide the latency of their accumulators.
constexpr llvm::StringLiteral InterleaveVectors = "interleave-vectors";
/// Move an inner loop that walks down columns outside a strip of them.
constexpr llvm::StringLiteral InterchangeStrips = "interchange-strips";
/// Jam iterations that have no lanes across them.
constexpr llvm::StringLiteral InterleaveIterations = "interleave-iterations";
/// Deal out small chunks in turn where iterations differ in length.
constexpr llvm::StringLiteral UnevenChunks = "uneven-chunks";
/// Accumulate a work-group's atomic updates in local memory.
constexpr llvm::StringLiteral LocalHistograms = "local-histograms";
/// Add a variant that spreads few iterations over more work-items.
constexpr llvm::StringLiteral FewIterations = "few-iterations";
/// Add a variant that splits each of very few iterations into several kernels.
constexpr llvm::StringLiteral SplitIterations = "split-iterations";

constexpr llvm::StringLiteral All[] = {
    RegisterTiles,     TransposeBlocks,      StencilRows,  InterleaveVectors,
    InterchangeStrips, InterleaveIterations, UnevenChunks, LocalHistograms,
    FewIterations,     SplitIterations};

} // namespace kfe::schedule::rule

#endif // KFE_PASS_SCHEDULE_PLAN_RULES_H
