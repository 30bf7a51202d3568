// Finds the launches that can gain from time tiling.

#ifndef KFE_RUNTIME_TILING_SWEEPS_H
#define KFE_RUNTIME_TILING_SWEEPS_H

#include "runtime/plan/Layout.h"
#include "runtime/tiling/SplitTiling.h"

namespace kfe::runtime {

/// Describes a launch as a sweep if it is bound by memory, has more data than
/// \p Cores cores can cache, and moves through that data along level 0. Slices
/// are multiples of \p Grain iterations.
std::optional<Sweep> asSweep(const Plan &P, const Layout &Whole, uint64_t Work,
                             uint64_t Grain, uint64_t Cores);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TILING_SWEEPS_H
