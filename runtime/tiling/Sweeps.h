// Finds the launches that are worth interleaving with their neighbours.

#ifndef KFE_RUNTIME_TILING_SWEEPS_H
#define KFE_RUNTIME_TILING_SWEEPS_H

#include "runtime/plan/Layout.h"
#include "runtime/tiling/Wavefront.h"

namespace kfe::runtime {

/// Describes a launch that does little to each byte of more data than \p Cores
/// cores can cache, and moves through it along level 0.
std::optional<Sweep> asSweep(const Plan &P, const Layout &Whole, uint64_t Work,
                             uint64_t Grain, uint64_t Cores);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TILING_SWEEPS_H
