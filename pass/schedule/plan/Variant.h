// What the plans of both shapes have in common.

#ifndef KFE_PASS_SCHEDULE_PLAN_VARIANT_H
#define KFE_PASS_SCHEDULE_PLAN_VARIANT_H

#include "pass/schedule/transform/Transformer.h"

namespace kfe::schedule {

/// The largest array that work-items copy if they could update it atomically.
constexpr uint64_t MaxPrivatisedBytes = 64 << 20;

/// What a plan tells the runtime about its variant.
struct VariantTraits {
  uint64_t Flags = 0; ///< Of kfe_variant_flags.
  /// If not zero, the most bytes that the copies of an array may have.
  uint64_t MaxCopyBytes = 0;
  /// If not zero, indices have 32 bits, and reach this many bytes.
  uint64_t MaxReach = 0;

  void print(llvm::raw_ostream &OS) const;
};

/// Whether tuning should assume that no written array overlaps another.
bool gainsFromDisjointArrays(const Candidate &Source);

/// The first steps of every tuned recipe, which give the normal form. Fails if
/// the iteration is too big or too odd to tune.
std::optional<Candidate> prepare(const Candidate &Source, bool Disjoint);

bool hasPrivateArrays(const Candidate &Source);

/// A body that needs no copies of its sections, if it has any and can do
/// without.
std::optional<Candidate> withoutCopies(const Candidate &Source);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_PLAN_VARIANT_H
