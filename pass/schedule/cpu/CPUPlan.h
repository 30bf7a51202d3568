// Plans for the CPU shape, and the kernels that they describe.

#ifndef KFE_PASS_SCHEDULE_CPU_CPUPLAN_H
#define KFE_PASS_SCHEDULE_CPU_CPUPLAN_H

#include "pass/ir/KernelRecord.h"
#include "pass/schedule/plan/Tiling.h"
#include "pass/schedule/plan/Variant.h"

namespace kfe::schedule {

struct CPUPlan {
  Tiling Cover;
  /// If set, it runs bins of iterations, and the tiling only those left alone.
  std::optional<Recipe> Binned = std::nullopt;
  /// Each work-item takes this many chunks, in turn with the others.
  uint64_t Rounds = 1;
  /// Whether only those of one core take turns, within its usual share.
  bool KeepsShares = false;
  VariantTraits Traits = {};

  std::string summary() const;
  void print(llvm::raw_ostream &OS) const;
};

/// Runs the iteration function as it is, and suits every launch.
CPUPlan planPlainCPU(const Candidate &Source);
/// Returns nothing if tuning would gain nothing.
std::optional<CPUPlan> planTunedCPU(Transformer &Recipes);

/// \p Record has the variant's name, number and traits.
void buildKernels(const CPUPlan &Plan, Transformer &Recipes,
                  const KernelRecord &Record);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_CPU_CPUPLAN_H
