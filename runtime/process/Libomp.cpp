#include "runtime/process/Libomp.h"
#include "kfe/abi.h"
#include <atomic>
#include <dlfcn.h>

uint64_t kfe_has_forked = 0;

/// libkfe does not link to libomp, which most programs do without.
template <typename Signature> static Signature *entry(const char *Name) {
  return reinterpret_cast<Signature *>(dlsym(RTLD_DEFAULT, Name));
}

bool kfe::runtime::isInParallelRegion() {
  static auto *InParallel = entry<int()>("omp_in_parallel");
  return InParallel && InParallel();
}

/// libomp's threads read their spin time at the end of a region, so this runs
/// an empty region with that time set to zero.
bool kfe::runtime::putLibompToSleep() {
  if (!std::atomic_ref(kfe_has_forked).exchange(0) || isInParallelRegion())
    return false;
  using Region = void(int *, int *);
  static auto *GetBlocktime = entry<int()>("kmp_get_blocktime");
  static auto *SetBlocktime = entry<void(int)>("kmp_set_blocktime");
  static auto *Fork =
      entry<void(void *, int, Region *, ...)>("__kmpc_fork_call");
  const int Blocktime =
      GetBlocktime && SetBlocktime && Fork ? GetBlocktime() : 0;
  if (Blocktime == 0)
    return false;
  SetBlocktime(0);
  Fork(nullptr, 0, [](int *, int *) {});
  SetBlocktime(Blocktime);
  return true;
}
