// The table has the number of cores, and then for each work-item the last
// launch in which it was claimed. So it never has to be cleared.

#include "runtime/device/Claims.h"
#include <algorithm>

using namespace kfe::runtime;

/// A core runs its own share upwards, and then takes from the ends of the
/// shares below. Linux keeps the core's number where `rdtscp` reads it. A claim
/// follows each work-item, so it is also the fence for streamed stores.
constexpr std::string_view Source = R"cl(
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
static long kfe__claim(volatile global long *table, long launch) {
  uint cores = table[0], items = get_global_size(0), core;
#if defined(__clang__) && defined(__AVX__)
  __asm__ volatile("sfence; rdtscp" : "=c"(core) : : "rax", "rdx", "memory");
  core = (core & 4095) % cores;
#else
  core = get_global_id(0) * cores / items;
#endif
  uint begin = core * items / cores, own = (core + 1) * items / cores - begin;
  for (uint step = 0; step < items; step++) {
    uint item = step < own ? begin + step : (begin + own + items - 1 - step) % items;
    if (table[1 + item] != launch && atom_xchg(table + 1 + item, launch) != launch)
      return item;
  }
  return items;
}
#define KFE_NEXT_ITEM(claims, launch, last) \
  kfe__claim((global long *)(claims), launch)
#if defined(__clang__) && defined(__AVX__) && !defined(KFE_NO_EXTENSIONS)
#define KFE_STREAM(place, value) __builtin_nontemporal_store(value, &(place))
#endif
)cl";

/// Drivers report one cache, of which a large processor has several.
static uint64_t cacheBytesOf(const DeviceInfo &Info) {
  constexpr uint64_t Least = 16 << 20, PerUnit = 4 << 20;
  return std::max({Info.CacheBytes, Least, PerUnit * Info.ComputeUnits});
}

std::string Claims::prelude(const DeviceInfo &Info) {
  if (!Info.IsCPU || Info.IsGPU || !Info.HasAtomics64)
    return "";
  return std::string(Source) + "#define KFE_CACHE_BYTES() " +
         std::to_string(cacheBytesOf(Info)) + "UL\n";
}

Claims::Claims(cl_context Context, const DeviceInfo &Info) {
  std::vector<uint64_t> Words(1 + Info.ComputeUnits * MaxItemsPerUnit);
  Words.front() = Info.ComputeUnits;
  Table = KFE_CL_CREATE(clCreateBuffer, Context,
                        CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                        Words.size() * sizeof(uint64_t), Words.data());
}
