// The runtime's lock, and the state that each thread keeps without it.

#ifndef KFE_RUNTIME_LOCKING_H
#define KFE_RUNTIME_LOCKING_H

#include "runtime/Runtime.h"
#include <cassert>

namespace kfe::runtime {

struct ThreadState {
  /// For the profile: the code that is calling libkfe.
  struct {
    const char *File;
    uint64_t Line, Cause;
  } Site = {};
  bool HoldsLock = false, LeftDataForChild = false;
  /// Its current OpenACC device is the host.
  bool WantsHost = false;
};
inline thread_local ThreadState ThisThread;

/// Holds the runtime's lock. On release it updates the flags that generated
/// code and other threads read without the lock.
class Runtime::ScopedLock {
public:
  explicit ScopedLock(Runtime &R) : R(R) {
    assert(!ThisThread.HoldsLock && "the lock is not recursive");
    R.Lock.lock();
    ThisThread.HoldsLock = true;
  }
  ScopedLock(const ScopedLock &) = delete;
  ~ScopedLock() {
    R.publishFlags();
    R.HasCopies.store(R.Session && R.Session->Data.hasCopies(),
                      std::memory_order_relaxed);
    ThisThread.HoldsLock = false;
    R.Lock.unlock();
  }

private:
  Runtime &R;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_LOCKING_H
