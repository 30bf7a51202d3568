// A driver's faults are avoided by defining the macros that the backend leaves
// in each program for that purpose; docs/backend.md lists them. No name in a
// program starts with kfe__.

#include "runtime/device/Quirks.h"

using namespace kfe::runtime;

Quirks Quirks::of(std::string_view Platform, std::string_view Device,
                  std::string_view Versions) {
  bool IsRusticl = Platform == "rusticl";
  bool IsLLVMPipe = IsRusticl && Device.starts_with("llvmpipe");
  bool IsPocl = Platform == "Portable Computing Language";
  bool IsRemote = Versions.find("pocl-remote") != Versions.npos;
  return {.CutsLoopsShort = IsLLVMPipe,
          .LosesLoopValues = IsLLVMPipe,
          .FoldsWrongly = IsRusticl,
          .HasFaultyMath = IsRusticl,
          .MixesLanes = IsPocl,
          .VectorisesWrongly = IsPocl || Platform == "Intel(R) OpenCL",
          .CannotOptimise = Platform == "Oclgrind",
          .MisplacesBarriers = IsPocl,
          .FollowsHostPointers = IsPocl,
          .PrintsWarnings = Platform == "Oclgrind",
          .ReportsRaces = Platform == "Oclgrind",
          .IsRemote = IsRemote,
          .CompilesAtLaunch = IsPocl && !IsRemote,
          .LoadsQuietly = IsPocl};
}

constexpr std::string_view NoWarnings = R"cl(
#pragma clang diagnostic ignored "-Weverything"
)cl";

constexpr std::string_view NoPeeking = "#define KFE_PEEK(address) 0\n";

/// Kernels bring their own vectors, so little is lost.
constexpr std::string_view NoLoopVectoriser = R"cl(
#define KFE_IN_ORDER _Pragma("clang loop vectorize(disable) interleave_count(1)")
#define KFE_FOR(start, test, step) KFE_IN_ORDER for (start; test; step)
#define KFE_DO KFE_IN_ORDER do
#define KFE_WHILE while
#define KFE_BREAK break
)cl";

/// Keeps a loop's header from being the first block after a barrier.
constexpr std::string_view StoreAfterBarriers = R"cl(
#define barrier(flags) { barrier(flags); volatile char kfe__apart = 0; }
)cl";

/// Makes the top of each loop its only exit, so that whatever outlives the loop
/// has gone round it in a variable.
constexpr std::string_view ExitsAtTop = R"cl(
#define KFE_FOR(start, test, step) \
  for (bool kfe__go = 1; kfe__go; kfe__go = 0) \
    for (start; kfe__go && (test); kfe__go ? (void)(step) : (void)0)
#define KFE_DO for (bool kfe__go = 1; kfe__go;) do
#define KFE_WHILE(test) while (kfe__go = kfe__go && (test), 0)
#define KFE_BREAK { kfe__go = 0; continue; }
)cl";

/// Adds to a value's bits a zero that the driver cannot foresee.
constexpr std::string_view OpaqueValues = R"cl(
#define KFE_HIDE(type, bits) \
  static __attribute__((overloadable)) type kfe__opaque(type x) { \
    return as_##type(as_##bits(x) + (uint)get_global_offset(0)); \
  }
#define KFE_HIDE_ALL(type, bits) \
  KFE_HIDE(type, bits) KFE_HIDE(type##2, bits##2) KFE_HIDE(type##4, bits##4) \
  KFE_HIDE(type##8, bits##8) KFE_HIDE(type##16, bits##16)
KFE_HIDE_ALL(int, uint) KFE_HIDE_ALL(uint, uint) KFE_HIDE_ALL(float, uint)
KFE_HIDE_ALL(long, ulong) KFE_HIDE_ALL(ulong, ulong)
#ifdef cl_khr_fp64
KFE_HIDE_ALL(double, ulong)
#endif
#define KFE_OPAQUE kfe__opaque
)cl";

/// The driver's `tgamma` is good between 1 and 2, and a recurrence leads there.
/// The scale keeps the quotient from becoming subnormal on the way.
constexpr std::string_view MendedMath = R"cl(
#pragma OPENCL FP_CONTRACT OFF
static __attribute__((overloadable)) float kfe__tgamma(float x) {
  if (x == 0)
    return copysign(INFINITY, x);
  if (!(fabs(x) < 50) || (x < 0 && x == floor(x)))
    return tgamma(x);
  float scale = x < -1 ? 0x1p64f : 1, factor = scale;
  while (x > 2)
    factor *= --x;
  while (x < 1)
    factor /= x++;
  return factor * tgamma(x) / scale;
}
static __attribute__((overloadable)) float kfe__fma(float x, float y, float z) {
  return x == 0 || y == 0 ? x * y + z : fma(x, y, z);
}
#define KFE_BY_HALVES(type) \
  static __attribute__((overloadable)) type kfe__tgamma(type x) { \
    return (type)(kfe__tgamma(x.lo), kfe__tgamma(x.hi)); \
  } \
  static __attribute__((overloadable)) type kfe__fma(type x, type y, type z) { \
    return (type)(kfe__fma(x.lo, y.lo, z.lo), kfe__fma(x.hi, y.hi, z.hi)); \
  }
KFE_BY_HALVES(float2) KFE_BY_HALVES(float4)
KFE_BY_HALVES(float8) KFE_BY_HALVES(float16)
#ifndef cl_khr_fp64
#define tgamma kfe__tgamma
#define fma kfe__fma
#endif
)cl";

/// Halves a vector until no part has a lane that would spoil the others.
constexpr std::string_view SeparateLanes = R"cl(
#define KFE_DEFINE(name, type, value) \
  static __attribute__((overloadable)) type name(type x, type y) { \
    return value; \
  }
#define KFE_HALVE(name, type, call, spoils) KFE_DEFINE(name, type, \
  spoils ? (type)(name(x.lo, y.lo), name(x.hi, y.hi)) : call)
#define KFE_MEND_TYPE(name, real, call, spoils) KFE_DEFINE(name, real, call) \
  KFE_HALVE(name, real##2, call, spoils) KFE_HALVE(name, real##4, call, spoils) \
  KFE_HALVE(name, real##8, call, spoils) KFE_HALVE(name, real##16, call, spoils)
#ifdef cl_khr_fp64
#define KFE_MEND(name, call, floats, doubles) \
  KFE_MEND_TYPE(name, float, call, floats) \
  KFE_MEND_TYPE(name, double, call, doubles)
KFE_MEND(kfe__sin, sin(x), any(fabs(x) >= 0x1p23f), 0)
KFE_MEND(kfe__cos, cos(x), any(fabs(x) >= 0x1p23f), 0)
KFE_MEND(kfe__tan, tan(x), any(fabs(x) >= 0x1p23f), 0)
KFE_MEND(kfe__pow, pow(x, y), 0, any(!isnormal(x)))
KFE_MEND(kfe__fmod, fmod(x, y), 0, 1)
KFE_MEND(kfe__remainder, remainder(x, y), 0, 1)
#undef sin
#undef cos
#undef tan
#undef pow
#undef fmod
#undef remainder
#define sin(x) kfe__sin(x, 0)
#define cos(x) kfe__cos(x, 0)
#define tan(x) kfe__tan(x, 0)
#define pow kfe__pow
#define fmod kfe__fmod
#define remainder kfe__remainder
#endif
)cl";

/// Gives each kernel a wrapper that runs a short loop after it. All of a
/// work-item's loops share one budget of steps, so the short loop is cut if any
/// before it was.
///
/// Its length comes from a table and a work-item's ID for a second reason: the
/// driver passes both as hidden arguments, and prints a warning unless their
/// first use is outside all branches.
constexpr std::string_view Canary = R"cl(
constant uint kfe__lengths[] = {2, 3};
#define KFE_WITH_FLAG(...) (__VA_ARGS__, global char *kfe__cut)
#define KFE_ENTRY(name, parameters, arguments) \
  kernel void kfe__watched_##name KFE_WITH_FLAG parameters { \
    volatile uint kfe__length = kfe__lengths[get_global_id(0) % 2]; \
    volatile uint kfe__steps = 0; \
    name arguments; \
    for (; kfe__steps < kfe__length; kfe__steps++) {} \
    if (kfe__steps < 2) *kfe__cut = 1; \
  }
)cl";

std::string Quirks::prelude() const {
  std::string Text;
  for (auto [IsNeeded, Remedy] : {std::pair(PrintsWarnings, NoWarnings),
                                  {ReportsRaces, NoPeeking},
                                  {VectorisesWrongly, NoLoopVectoriser},
                                  {MisplacesBarriers, StoreAfterBarriers},
                                  {LosesLoopValues, ExitsAtTop},
                                  {FoldsWrongly, OpaqueValues},
                                  {HasFaultyMath, MendedMath},
                                  {MixesLanes, SeparateLanes},
                                  {CutsLoopsShort, Canary}})
    if (IsNeeded)
      Text += Remedy;
  return Text;
}

std::string Quirks::entryPoint(const kfe_kernel &Kernel) const {
  return (CutsLoopsShort ? "kfe__watched_" : "") + std::string(Kernel.name);
}
