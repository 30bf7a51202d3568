// The program that takes tiles through several loops' kernels.

#ifndef KFE_RUNTIME_TILING_WAVEKERNEL_H
#define KFE_RUNTIME_TILING_WAVEKERNEL_H

#include "kfe/abi.h"
#include <span>
#include <string>
#include <vector>

namespace kfe::runtime {

/// The kernel takes a table of 64-bit words, then this many buffers.
constexpr size_t WaveBuffers = 24;
constexpr const char *WaveKernelName = "kfe_wave";

/// Whether \p Variant is one kernel that needs no memory but its arrays'.
bool canJoinWave(const kfe_variant &Variant);

/// The units to link. Each work-item runs one tile. The table holds:
/// - the number of sweeps, and the front's step;
/// - for each tile, the front's first position and its limit, and for each
///   sweep a Stretch and the table index of the sweep's call;
/// - each call: an index into \p Variants, then a word for each parameter, with
///   buffers given by number.
std::vector<std::string>
waveSources(std::span<const kfe_variant *const> Variants);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TILING_WAVEKERNEL_H
