// Runs a child process that the program cannot notice.

#ifndef KFE_RUNTIME_PROCESS_HIDDENCHILD_H
#define KFE_RUNTIME_PROCESS_HIDDENCHILD_H

#include "runtime/support/HostMemory.h"
#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace kfe::runtime {

/// The program gets no SIGCHLD, finds no child to wait for, and runs no fork
/// handler. The command outlives the calling thread.
class HiddenChild {
public:
  /// \p Socket becomes the standard input of \p Command.
  HiddenChild(std::vector<std::string> Command, int Socket);
  HiddenChild(const HiddenChild &) = delete;
  ~HiddenChild() { wait(); }

  /// Returns its wait status, or nothing if it could not be started.
  std::optional<int> wait();

private:
  static int runCommand(void *Self);

  std::vector<char *> Arguments;
  int Socket, Between;
  Pages Stack;
  std::atomic<uint32_t> HasTried = 0;
  std::optional<int> WaitStatus;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_HIDDENCHILD_H
