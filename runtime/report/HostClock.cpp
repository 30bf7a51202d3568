#include "runtime/report/HostClock.h"
#include <algorithm>
#include <span>

using namespace kfe::runtime;

/// The unfinished runs of all threads.
uint64_t kfe_is_timing = 0;

/// It has no destructor, as exit handlers may run loops.
static thread_local struct {
  std::array<HostRun, 8> Runs;
  size_t Count;
} Unfinished;

static void setCount(size_t Count) {
  std::atomic_ref(kfe_is_timing)
      .fetch_add(Count - Unfinished.Count, std::memory_order_relaxed);
  Unfinished.Count = Count;
}

void kfe::runtime::startHostRun(HostRun Run) {
  // An exception or a jump may have left earlier ones.
  auto &[Runs, Count] = Unfinished;
  auto *End = std::remove_if(
      Runs.begin(), Runs.begin() + Count, [&](const HostRun &Old) {
        return Old.Loop == Run.Loop && !Old.For == !Run.For;
      });
  if (End == Runs.end())
    End = std::shift_left(Runs.begin(), End, 1);
  Run.Time.Start = now();
  *End = Run;
  setCount(End + 1 - Runs.begin());
}

bool kfe::runtime::hasHostRuns() { return Unfinished.Count != 0; }

void kfe::runtime::continueInShare(const LoopRecord *Loop) {
  const auto Runs = std::span(Unfinished.Runs).first(Unfinished.Count);
  for (HostRun &Run : Runs)
    Run.EndsWithShare |= Run.Loop == (Loop ? Loop : Runs.back().Loop);
}

std::optional<HostRun> kfe::runtime::endHostRun(const LoopRecord *Loop) {
  for (size_t I = Unfinished.Count; I-- > 0;) {
    HostRun Run = Unfinished.Runs[I];
    if (Run.EndsWithShare ? Loop != nullptr : Run.Loop != Loop)
      continue;
    Run.Time.Duration = now() - Run.Time.Start;
    setCount(I);
    return Run;
  }
  return std::nullopt;
}
