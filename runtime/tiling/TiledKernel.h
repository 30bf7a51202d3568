// The source of the kernel that runs a time tile through several loops'
// kernels.

#ifndef KFE_RUNTIME_TILING_TILEDKERNEL_H
#define KFE_RUNTIME_TILING_TILEDKERNEL_H

#include "kfe/abi.h"
#include <span>
#include <string>
#include <vector>

namespace kfe::runtime {

/// The kernel takes a table of 64-bit words, then this many buffers.
constexpr size_t TiledKernelBuffers = 24;
constexpr const char *TiledKernelName = "kfe_time_tiles";

/// Whether \p Variant is one kernel that needs no memory but its arrays'.
bool canTimeTile(const kfe_variant &Variant);

/// The units to link. Each work-item runs one tile. The table holds:
/// - the number of sweeps, and the front's step;
/// - for each tile, the front's first position and its limit, and for each
///   sweep a TilePart and the table index of the sweep's call;
/// - each call: an index into \p Variants, then a word for each parameter, with
///   buffers given by number.
std::vector<std::string>
tiledKernelSources(std::span<const kfe_variant *const> Variants);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TILING_TILEDKERNEL_H
