#include "runtime/process/Libomp.h"
#include "kfe/abi.h"
#include <algorithm>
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
void kfe::runtime::putLibompToSleep() {
  if (!std::atomic_ref(kfe_has_forked).exchange(0) || isInParallelRegion())
    return;
  using Region = void(int *, int *);
  static auto *GetBlocktime = entry<int()>("kmp_get_blocktime");
  static auto *SetBlocktime = entry<void(int)>("kmp_set_blocktime");
  static auto *Fork =
      entry<void(void *, int, Region *, ...)>("__kmpc_fork_call");
  const int Blocktime =
      GetBlocktime && SetBlocktime && Fork ? GetBlocktime() : 0;
  if (Blocktime == 0)
    return;
  SetBlocktime(0);
  Fork(nullptr, 0, [](int *, int *) {});
  SetBlocktime(Blocktime);
}

namespace kfe::runtime::libomp {

/// libomp's ident_t, for no place.
static struct {
  int32_t Flags[4] = {0, 2, 0, 0};
  const char *Place = ";unknown;unknown;0;0;;";
} Nowhere;

/// Values of its `enum sched_type`.
enum { Static = 34, MonotonicDynamic = 35 | 1 << 29 };

static int threadID() {
  static auto *Get = entry<int(void *)>("__kmpc_global_thread_num");
  return Get(&Nowhere);
}

bool isLoaded() {
  static const bool Found = entry<void()>("__kmpc_copyprivate");
  return Found;
}

int teamSize() {
  static auto *Get = entry<int()>("omp_get_num_threads");
  return Get ? Get() : 1;
}

int maxThreads() {
  static auto *Get = entry<int()>("omp_get_max_threads");
  return Get ? Get() : 1;
}

int threadNumber() {
  static auto *Get = entry<int()>("omp_get_thread_num");
  return Get ? Get() : 0;
}

int activeLevel() {
  static auto *Get = entry<int()>("omp_get_active_level");
  return Get ? Get() : 0;
}

Schedule runtimeSchedule() {
  constexpr unsigned KindBits = 0xff, StaticKind = 1;
  static auto *Get = entry<void(unsigned *, int *)>("omp_get_schedule");
  unsigned Kind = 0;
  int Chunk = 0;
  Get(&Kind, &Chunk);
  return {(Kind & KindBits) == StaticKind, uint64_t(std::max(Chunk, 0))};
}

void barrier() {
  static auto *Wait = entry<void(void *, int)>("__kmpc_barrier");
  Wait(&Nowhere, threadID());
}

void visitFirstThread(void *Data, void (*Visit)(void *, void *)) {
  static auto *Copy =
      entry<void(void *, int, size_t, void *, void (*)(void *, void *), int)>(
          "__kmpc_copyprivate");
  Copy(&Nowhere, threadID(), 0, Data, Visit, threadNumber() == 0);
}

Iterations staticShare(uint64_t Count) {
  static auto *Start =
      entry<void(void *, int, int, int *, uint64_t *, uint64_t *, int64_t *,
                 int64_t, int64_t)>("__kmpc_for_static_init_8u");
  static auto *Finish = entry<void(void *, int)>("__kmpc_for_static_fini");
  int IsLast = 0;
  uint64_t Lower = 0, Upper = Count - 1;
  int64_t Stride = 1;
  Start(&Nowhere, threadID(), Static, &IsLast, &Lower, &Upper, &Stride, 1, 1);
  Finish(&Nowhere, threadID());
  Upper = std::min(Upper, Count - 1);
  return {Lower, Lower <= Upper ? Upper - Lower + 1 : 0};
}

void startDispatch(uint64_t Count, uint64_t Chunk) {
  static auto *Start =
      entry<void(void *, int, int, uint64_t, uint64_t, int64_t, int64_t)>(
          "__kmpc_dispatch_init_8u");
  Start(&Nowhere, threadID(), MonotonicDynamic, 0, Count - 1, 1, Chunk);
}

Iterations nextDispatch() {
  static auto *Next =
      entry<int(void *, int, int *, uint64_t *, uint64_t *, int64_t *)>(
          "__kmpc_dispatch_next_8u");
  int IsLast = 0;
  uint64_t Lower = 0, Upper = 0;
  int64_t Stride = 1;
  if (!Next(&Nowhere, threadID(), &IsLast, &Lower, &Upper, &Stride))
    return {0, 0};
  return {Lower, Upper - Lower + 1};
}

} // namespace kfe::runtime::libomp
