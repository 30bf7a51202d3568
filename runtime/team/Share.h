// Decides which iterations of a worksharing loop each thread of a team takes to
// the device.

#ifndef KFE_RUNTIME_TEAM_SHARE_H
#define KFE_RUNTIME_TEAM_SHARE_H

#include "kfe/share.h"
#include "runtime/process/Libomp.h"
#include <atomic>
#include <mutex>

namespace kfe::runtime {

/// It lives in kfe_share::runtime_state. It allocates nothing and throws
/// nothing, since the program's tasks may run while it waits.
class Share {
public:
  static Share &of(kfe_share &Public) {
    return *reinterpret_cast<Share *>(Public.runtime_state);
  }

  explicit Share(kfe_share &Public);

  /// Whether the threads' inputs differ, and the loop can run only as a whole.
  bool isStuck() const { return Gathering && IsDeclined && !IsWhole; }
  bool next();
  bool decline();
  bool end();

private:
  /// Threads that are all at one loop. It is part of the first one's Share.
  struct Meeting {
    /// Held by the thread whose share is running.
    std::mutex Turn;
    const void *Convener = nullptr;
    std::atomic<uint32_t> Unfinished;
    std::atomic<bool> InputsDiffer, IsDeclined;
  };

  void meet();
  void takeWhole();
  void takeOwn();
  void take(uint64_t First, uint64_t Count);

  kfe_share &Public;
  Meeting Own;
  Meeting *Gathering = nullptr;
  /// Chunks of Length start at Next, Next + Stride and so on, up to End.
  uint64_t Next = 0, End = 0, Length = 0, Stride = 0;
  uint32_t RangesGiven = 0;
  bool IsDynamic = false, IsWhole = false, IsDispatched = false,
       HasTurn = false, IsDeclined = false;
};

/// Whether other OpenMP threads may run the program's code during a launch of
/// this one's.
bool othersMayRun();

/// Whether one thread may well get all the iterations of \p Loop.
inline bool canBeWhole(const kfe_share &Loop) {
  return (Loop.flags & KFE_SHARE_MAY_WAIT) &&
         (Loop.flags & (KFE_SHARE_DYNAMIC | KFE_SHARE_INTERCHANGEABLE));
}

/// Whether this thread has all the iterations of its team's loop.
bool launchesForTeam();

/// Stands for this thread; or, while it is in a meeting, for its team's first.
const void *launcherIdentity();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TEAM_SHARE_H
