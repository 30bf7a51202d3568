// How much host time a launch may spend on finding its extents and proving its
// iterations independent.

#ifndef KFE_RUNTIME_POLICY_INSPECTIONCOST_H
#define KFE_RUNTIME_POLICY_INSPECTIONCOST_H

#include <bit>
#include <cstdint>

namespace kfe::runtime {

/// A loose range is one that may reach outside its object. Returns the length
/// up to which taking it whole is cheaper than inspecting the launch.
inline uint64_t looseRangeLimit(uint64_t Work, bool SharesMemory) {
  uint64_t Free = SharesMemory ? 64 << 20 : 16 << 10;
  return Work > Free / 8 ? Work * (Work >> 60 ? 1 : 8) : Free;
}

/// Where no inspector can narrow it, a loose range is taken whole up to this
/// length too. A longer one keeps the loop on the host.
constexpr uint64_t MaxLooseBytes = uint64_t(256) << 20;

/// Whether to hash \p InputBytes of indices after inspection number \p Runs, so
/// that a later launch can reuse the result. A hash is wasted on a loop that
/// runs once or whose indices keep changing. So unless it is cheap beside the
/// launch's \p Work, it is taken only after runs 2, 4, 8 and so on.
inline bool isWorthHashing(uint64_t InputBytes, uint64_t Work, uint64_t Runs) {
  constexpr uint64_t WorkPerCheapByte = 128;
  return InputBytes <= Work / WorkPerCheapByte ||
         (Runs > 1 && std::has_single_bit(Runs));
}

/// Iterations that collide nearly always do so early, so the footprints of this
/// many are always worth comparing.
constexpr uint64_t FootprintSample = 1024;

/// Whether launches with \p Work in all are worth comparing the footprints of
/// all their \p Iterations.
inline bool repaysFootprints(uint64_t Work, uint64_t Iterations) {
  constexpr uint64_t WorkPerIteration = 512;
  return Iterations <= FootprintSample || Work / WorkPerIteration >= Iterations;
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_INSPECTIONCOST_H
