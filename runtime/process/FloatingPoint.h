// The calling thread's floating-point environment.

#ifndef KFE_RUNTIME_PROCESS_FLOATINGPOINT_H
#define KFE_RUNTIME_PROCESS_FLOATINGPOINT_H

#include <pmmintrin.h>

namespace kfe::runtime {

/// Whether it rounds to nearest and traps on nothing, as every device does.
inline bool roundsAsDevices() {
  return (_mm_getcsr() & (_MM_ROUND_MASK | _MM_MASK_MASK)) ==
         (_MM_ROUND_NEAREST | _MM_MASK_MASK);
}

enum class Subnormals { Kept, Flushed, PartlyFlushed };

/// Results and operands are flushed to zero by separate switches.
inline Subnormals subnormalsOnHost() {
  constexpr unsigned Both = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
  unsigned Set = _mm_getcsr() & Both;
  return Set == 0      ? Subnormals::Kept
         : Set == Both ? Subnormals::Flushed
                       : Subnormals::PartlyFlushed;
}

/// SSE code runs at half speed while the upper halves of the AVX registers are
/// in use, as some libraries leave them.
inline void clearUpperHalves() {
  if (__builtin_cpu_supports("avx"))
    __asm__ volatile("vzeroupper");
}

/// While one lives, arithmetic does not trap, and its flags will be forgotten.
class HoldExceptions {
public:
  HoldExceptions() { _mm_setcsr(Saved | _MM_MASK_MASK); }
  HoldExceptions(const HoldExceptions &) = delete;
  ~HoldExceptions() { _mm_setcsr(Saved); }

private:
  unsigned Saved = _mm_getcsr();
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_FLOATINGPOINT_H
