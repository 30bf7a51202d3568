// Proves iterations independent where no directive asserts it, as in an OpenMP
// loop.

#ifndef KFE_RUNTIME_CHECK_INDEPENDENCE_H
#define KFE_RUNTIME_CHECK_INDEPENDENCE_H

#include "runtime/check/Check.h"

namespace kfe::runtime {

class Prover {
public:
  static constexpr uint64_t AtAnyCost = UINT64_MAX;

  /// Throws Refusal unless the plan's unproven accesses are free of conflicts.
  /// It tries the cheaper proof first: the inspector's footprints, then a dry
  /// run. A proof must cost little beside the work by which it is \p Repaid,
  /// which a dry run never does.
  void prove(const Plan &P, const struct kfe_launch &Launch, uint64_t Repaid,
             bool HasCopies, const Fetcher &Fetch);
  /// Drops the proofs that rest on \p Changed.
  void forget(const RangeSet &Changed);

private:
  /// For each dry run that has passed: by its numbers, the memory that decided
  /// its addresses.
  std::map<std::vector<uint64_t>, RangeSet> Proofs;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_INDEPENDENCE_H
