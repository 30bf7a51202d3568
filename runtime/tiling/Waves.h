// Holds back time steps, and queues them as the tiles of one kernel.

#ifndef KFE_RUNTIME_TILING_WAVES_H
#define KFE_RUNTIME_TILING_WAVES_H

#include "runtime/dispatch/Dispatch.h"
#include "runtime/tiling/Wavefront.h"
#include <deque>
#include <map>

namespace kfe::runtime {

class Waves {
public:
  Waves(Device &Target, Programs &Built)
      : Target(Target), Built(Built), Front(Target.info().ComputeUnits) {}

  /// Postpones a job that has no state, and whose variant can join a wave. If
  /// this throws, the job is not held.
  void hold(const Sweep &Pass, const Job &J, const Choice &Chosen);

private:
  /// A job, with what it had on the program's stack.
  struct Step {
    const kfe_loop &Loop;
    LoopRecord &Record;
    Choice Chosen;
    std::array<uint64_t, KFE_MAX_LEVELS> Counts;
    std::vector<JobArray> Arrays;
    std::vector<uint64_t> Scalars;
    Sweep Pass;
  };

  /// What the held steps use, without repeats.
  struct Cast {
    std::vector<const BuiltProgram *> Programs;
    std::vector<const kfe_variant *> Variants;
    std::vector<LoopRecord *> Records;
    std::vector<cl_mem> Buffers;
  };

  void plan();
  void run();
  Cast cast() const;
  cl_kernel worthwhileKernel(const Cast &Members);
  std::vector<uint64_t> tableFor(std::span<const Tile> Tiles,
                                 const Cast &Members) const;
  void runTiles(std::span<const Tile> Tiles, cl_kernel Wave,
                const Cast &Members);
  void runAlone(const Step &S);

  Device &Target;
  Programs &Built;
  Wavefront Front;
  std::deque<Step> Held;
  /// The same for all of them.
  bool FlushesSubnormals = false;
  /// The launches still to make. One that fails stays, to be tried again.
  std::deque<std::function<void()>> Pending;

  struct History {
    uint64_t BytesSwept = 0;
    const BuiltProgram *Wave = nullptr;
  };
  std::map<std::vector<const BuiltProgram *>, History> Histories;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TILING_WAVES_H
