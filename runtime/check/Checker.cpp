#include "runtime/check/Checker.h"

std::vector<uint64_t>
kfe::runtime::basesOnHost(const kfe_loop &Loop,
                          const struct kfe_launch &Launch) {
  // On the host, an offset into the pool is the address itself.
  static constexpr uint64_t IdentityTable[] = {1, 0, 0};
  std::vector Bases(Launch.bases, Launch.bases + Loop.array_count);
  for (size_t N = 0; N < Bases.size(); ++N)
    if (Loop.arrays[N].flags & KFE_ARRAY_POOL)
      Bases[N] = 0;
    else if (Loop.arrays[N].flags & KFE_ARRAY_POOL_TABLE)
      Bases[N] = reinterpret_cast<uint64_t>(IdentityTable);
  return Bases;
}

void *kfe_check_access(kfe_checker *Checker, uint64_t Site, uint64_t Address,
                       const void *Value) {
  return Checker->access(Site, Address, Value);
}

void kfe_check_run(kfe_checker *Checker, uint64_t Site, uint64_t Begin,
                   uint64_t Bytes) {
  Checker->beginRun(Site, {Begin, Begin + Bytes});
}

void kfe_check_trip(kfe_checker *Checker, uint64_t Depth, uint64_t Trip) {
  Checker->beginTrip(Depth, Trip);
}
