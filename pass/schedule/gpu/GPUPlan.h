// Plans for the GPU shape, and the kernels that they describe.

#ifndef KFE_PASS_SCHEDULE_GPU_GPUPLAN_H
#define KFE_PASS_SCHEDULE_GPU_GPUPLAN_H

#include "pass/ir/KernelRecord.h"
#include "pass/schedule/plan/Variant.h"

namespace kfe::schedule {

struct KernelPlan {
  /// How iterations are mapped to work-items.
  enum Mapping {
    Items,     ///< A work-item runs one iteration at a time.
    LocalBins, ///< The same, with atomic updates gathered in local memory.
    Merged,    ///< The same, with one copy of each section for the group.
    Rows,      ///< A work-item runs Copies rows of one column.
    Blocks,    ///< A group runs a block, with its operands in local memory.
    Groups,    ///< A group runs one iteration at a time.
    Teams      ///< The same, with a work-item for each of its threads.
  } Kind;
  /// The level of each dimension of the NDRange.
  llvm::SmallVector<unsigned, KFE_MAX_LEVELS> Levels;
  /// Runs one iteration.
  Recipe Single = {};
  /// For Rows and Blocks: runs a work-item's share of a whole tile.
  Recipe Tiled = {};
  /// Along each tiled dimension, the work-items of a group and the iterations
  /// of a work-item.
  unsigned Side = 0, Copies = 1;
  /// The levels that were inner loops.
  unsigned AddedLevels = 0;
  /// As in kfe_kernel.
  unsigned MaxIterationsPerUnit = 0, FewCopyBytes = 0;
};

struct GPUPlan {
  /// They run in this order.
  llvm::SmallVector<KernelPlan, 1> Kernels;
  VariantTraits Traits = {};

  std::string summary() const;
  void print(llvm::raw_ostream &OS) const;
};

/// Runs the iteration function as it is, and suits every launch.
GPUPlan planPlainGPU(const Candidate &Source);
/// Returns nothing if tuning would gain nothing.
std::optional<GPUPlan> planTunedGPU(Transformer &Recipes);
/// A variant for launches in which \p Tuned would leave most of a device idle,
/// if their iterations can be spread over more work-items.
std::optional<GPUPlan> planFewIterationsGPU(Transformer &Recipes,
                                            const GPUPlan &Tuned);
/// A variant for so few iterations that a work-group for each would too, if an
/// iteration can be split into several kernels with more levels.
std::optional<GPUPlan> planSplitGPU(Transformer &Recipes, const GPUPlan &Tuned);
/// A variant for histograms that do not fit local memory, if the plain one
/// would have fewer levels than \p Tuned.
std::optional<GPUPlan> planGlobalBinsGPU(Transformer &Recipes,
                                         const GPUPlan &Tuned);

/// A variant for arrays that are the same or interleaved, if the plain one
/// would have fewer levels than it.
std::optional<GPUPlan> planPointwiseGPU(Transformer &Recipes,
                                        const GPUPlan &Tuned);

std::string describe(const KernelPlan &Plan);

/// \p Record has the variant's name, number and traits.
void buildKernels(const GPUPlan &Plan, Transformer &Recipes,
                  const KernelRecord &Record);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_GPU_GPUPLAN_H
