// Runs a child process that the program cannot notice.

#ifndef KFE_RUNTIME_PROCESS_HIDDENCHILD_H
#define KFE_RUNTIME_PROCESS_HIDDENCHILD_H

#include <optional>
#include <string>
#include <vector>

namespace kfe::runtime {

struct ChildResult {
  int WaitStatus;
  std::string Output;
};

/// Runs \p Command with \p Input as its standard input, and waits for it. The
/// program gets no SIGCHLD, finds no child to wait for, and runs no fork
/// handler. Returns nothing if the command cannot be started.
std::optional<ChildResult> runHidden(std::vector<std::string> Command,
                                     std::string_view Input);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_HIDDENCHILD_H
