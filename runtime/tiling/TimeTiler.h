// Time tiling: holds back consecutive launches over the same arrays, and queues
// them as the tiles of one kernel, so that each finds its input in the cache.

#ifndef KFE_RUNTIME_TILING_TIMETILER_H
#define KFE_RUNTIME_TILING_TIMETILER_H

#include "runtime/dispatch/Dispatch.h"
#include "runtime/tiling/SplitTiling.h"
#include <deque>
#include <map>

namespace kfe::runtime {

class TimeTiler {
public:
  TimeTiler(Device &Target, Programs &Built)
      : Target(Target), Built(Built), Tiling(Target.info().ComputeUnits) {}

  /// Defers a job that has no reduction state, and whose variant passes
  /// canTimeTile(). If this throws, the job is not held.
  void hold(const Sweep &Pass, const Job &J, const Choice &Chosen);

private:
  /// A job, with copies of what it referred to on the program's stack.
  struct HeldJob {
    const kfe_loop &Loop;
    LoopRecord &Record;
    Choice Chosen;
    std::array<uint64_t, KFE_MAX_LEVELS> Counts;
    std::vector<JobArray> Arrays;
    std::vector<uint64_t> Scalars;
    Sweep Pass;
  };

  /// What the held jobs use, without repeats.
  struct Resources {
    std::vector<const BuiltProgram *> Programs;
    std::vector<const kfe_variant *> Variants;
    std::vector<LoopRecord *> Records;
    std::vector<cl_mem> Buffers;
  };

  void plan();
  void run();
  Resources collectResources() const;
  cl_kernel worthwhileKernel(const Resources &Used);
  std::vector<uint64_t> tableFor(std::span<const Tile> Tiles,
                                 const Resources &Used) const;
  void runTiles(std::span<const Tile> Tiles, cl_kernel Tiled,
                const Resources &Used);
  void runAlone(const HeldJob &S);

  Device &Target;
  Programs &Built;
  SplitTiling Tiling;
  std::deque<HeldJob> Held;
  /// All held jobs agree on this.
  bool FlushesSubnormals = false;
  /// The launches still to make. One that fails stays, to be tried again.
  std::deque<std::function<void()>> Pending;

  struct History {
    uint64_t BytesSwept = 0;
    const BuiltProgram *Tiled = nullptr;
  };
  std::map<std::vector<const BuiltProgram *>, History> Histories;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TILING_TIMETILER_H
