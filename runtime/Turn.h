// A thread's turn with the runtime.

#ifndef KFE_RUNTIME_TURN_H
#define KFE_RUNTIME_TURN_H

#include "runtime/Runtime.h"

namespace kfe::runtime {

struct ThreadState {
  /// How many more launches go to the device only because their data is there.
  uint64_t SmallLaunches = 0;
  bool HasTurn = false, LeftDataForChild = false;
};
inline thread_local ThreadState Self;

inline bool hasStays() { return std::atomic_ref(kfe_stay_count).load() != 0; }

/// Holds the lock, and tells generated code what has changed on letting go.
class Runtime::Turn {
public:
  explicit Turn(Runtime &R) : R(R) {
    R.Lock.lock();
    Self.HasTurn = true;
  }
  Turn(const Turn &) = delete;
  ~Turn() {
    R.publishFlags();
    R.HasCopies.store(R.Session && R.Session->Data.hasCopies(),
                      std::memory_order_relaxed);
    Self.HasTurn = false;
    R.Lock.unlock();
  }

private:
  Runtime &R;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TURN_H
