// What OpenCL C 1.2 lacks, from an extension where the driver has one. The
// runtime defines KFE_NO_EXTENSIONS if the driver rejects those.

#include "backend/LegalIR.h"
#include "backend/print/Printer.h"

using namespace llvm;

namespace kfe {

/// OpenCL's own `prefetch` does nothing in pocl.
constexpr StringLiteral PrefetchSource = R"(
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define KFE_PREFETCH(address) __builtin_prefetch(address)
#else
#define KFE_PREFETCH(address) (void)0
#endif
)";

/// pocl's mul_hi takes four multiplications where the processor needs one. The
/// empty statement keeps the driver from vectorising it, which only loses.
constexpr StringLiteral HighProductSource = R"(
#if defined(__SIZEOF_INT128__) && (defined(__x86_64__) || defined(__aarch64__))
static ulong HIGH_PRODUCT(ulong a, ulong b) {
  ulong high = (unsigned __int128)a * b >> 64;
  __asm__("" : "+r"(high));
  return high;
}
#else
#define HIGH_PRODUCT mul_hi
#endif
)";

constexpr StringLiteral DistanceSumsSource = R"(
static uint4 KFE_DISTANCE_SUMS(uchar16 a, uchar16 b) {
#if defined(__clang__) && defined(__SSE2__) && !defined(KFE_NO_EXTENSIONS)
  typedef char bytes __attribute__((vector_size(16)));
  return as_uint4(__builtin_ia32_psadbw128((bytes)a, (bytes)b));
#else
  uint16 each = convert_uint16(max(a, b) - min(a, b));
  return each.lo.lo + each.lo.hi + each.hi.lo + each.hi.hi;
#endif
}
)";

/// The built-in becomes one instruction that gathers the lanes' signs.
constexpr StringLiteral AnyLaneSource = R"(
#if defined(__x86_64__) && __clang_major__ >= 14 && !defined(KFE_NO_EXTENSIONS)
#define KFE_ANY(mask, word) (__builtin_reduce_or((mask) < 0) != 0)
#else
#define KFE_ANY(mask, word) ((word) != 0)
#endif
)";

/// Unless the runtime knows better, each work-item does its own work.
constexpr StringLiteral NextItemSource = R"(
#ifndef KFE_NEXT_ITEM
#define KFE_NEXT_ITEM(claims, launch, last) \
  (long)((last) < 0 ? get_global_id(0) : get_global_size(0))
#endif
)";

/// Such stores need a fence, so only the runtime switches them on.
constexpr StringLiteral StreamSource = R"(
#ifndef KFE_STREAM
#define KFE_STREAM(place, value) ((place) = (value))
#endif
)";

constexpr StringLiteral CacheBytesSource = R"(
#ifndef KFE_CACHE_BYTES
#define KFE_CACHE_BYTES() ULONG_MAX
#endif
)";

/// A stale value costs only one more try.
constexpr StringLiteral PeekSource = R"(
#ifndef KFE_PEEK
#define KFE_PEEK(address) (*(address))
#endif
)";

/// NVIDIA's addition flushes subnormal floats, which cannot matter beside a
/// large operand.
constexpr StringLiteral AddSource = R"(
#if (defined(__NV_CL_C_VERSION) || defined(__NVPTX__)) && !defined(KFE_NO_EXTENSIONS)
#define KFE_CAN_ADD(x) (sizeof(x) == 8 || fabs(x) >= 0x1p-100f)
#define KFE_ADD_WITH(type, code, kind) \
  static __attribute__((overloadable)) type KFE_ADD(volatile global type *to, type x) { \
    __asm__ volatile("atom.global.add." code " %0, [%1], %2;" \
                     : "=" kind(x) : "l"(to), kind(x) : "memory"); \
    return x; \
  }
KFE_ADD_WITH(float, "f32", "f")
KFE_ADD_WITH(double, "f64", "d")
#else
#define KFE_CAN_ADD(x) 0
#define KFE_ADD(to, x) (x)
#endif
)";

/// Some compilers define cl_intel_subgroups for a device without it, so the
/// runtime tells.
constexpr StringLiteral ShuffleSource = R"(
#if (defined(__NV_CL_C_VERSION) || defined(__NVPTX__)) && !defined(KFE_NO_EXTENSIONS)
#define KFE_SUB_GROUP_SIZE() 32
static uint KFE_SHUFFLE_DOWN(uint x, uint by) {
  __asm__ volatile("shfl.sync.down.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(by));
  return x;
}
#elif defined(KFE_INTEL_SUB_GROUPS) && !defined(KFE_NO_EXTENSIONS)
#define KFE_SUB_GROUP_SIZE() \
  (int)(get_local_size(0) % get_max_sub_group_size() ? 1 : get_max_sub_group_size())
#define KFE_SHUFFLE_DOWN(x, by) intel_sub_group_shuffle_down(x, x, by)
#else
#define KFE_SUB_GROUP_SIZE() 1
#define KFE_SHUFFLE_DOWN(x, by) (x)
#endif
)";

std::string defineOwnBuiltins(const StringSet<> &Used) {
  constexpr std::pair<StringLiteral, StringLiteral> All[] = {
      {HighProduct, HighProductSource},
      {DistanceSums, DistanceSumsSource},
      {AnyLane, AnyLaneSource},
      {Prefetch, PrefetchSource},
      {NextItem, NextItemSource},
      {Stream, StreamSource},
      {CacheBytes, CacheBytesSource},
      {Peek, PeekSource},
      {CanAdd, AddSource},
      {SubGroupSize, ShuffleSource}};
  std::string Text;
  for (auto [Name, Definition] : All)
    if (Used.contains(Name))
      Text += Definition;
  return Text;
}

} // namespace kfe
