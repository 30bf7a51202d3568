// The table has the number of cores, and then for each work-item the last
// launch in which it was claimed. So it never has to be cleared.

#include "runtime/device/Claims.h"

using namespace kfe::runtime;

/// A core runs its own share upwards, and then takes from the ends of the
/// shares below. Linux keeps the core's number where `rdtscp` reads it.
constexpr std::string_view Source = R"cl(
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
static long kfe__claim(volatile global long *table, long launch) {
  uint cores = table[0], items = get_global_size(0), core;
#if defined(__clang__) && defined(__AVX__)
  __asm__ volatile("rdtscp" : "=c"(core) : : "rax", "rdx");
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
)cl";

std::string_view Claims::prelude(const DeviceInfo &Info) {
  return Info.IsCPU && !Info.IsGPU && Info.HasAtomics64 ? Source : "";
}

Claims::Claims(cl_context Context, const DeviceInfo &Info) {
  std::vector<uint64_t> Words(1 + Info.ComputeUnits * MaxItemsPerUnit);
  Words.front() = Info.ComputeUnits;
  Table = KFE_CL_CREATE(clCreateBuffer, Context,
                        CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                        Words.size() * sizeof(uint64_t), Words.data());
}
