// Shows on a terminal that a long wait is no hang.

#ifndef KFE_RUNTIME_REPORT_PROGRESS_H
#define KFE_RUNTIME_REPORT_PROGRESS_H

#include <future>
#include <string>

namespace kfe::runtime {

/// If it lives for over two seconds, and standard error is a terminal, it shows
/// its text there with the seconds so far. It erases that line at its end.
class Progress {
public:
  explicit Progress(const std::string &Text);
  Progress(const Progress &) = delete;
  ~Progress();

private:
  std::promise<void> End;
  std::future<void> Erased;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_REPORT_PROGRESS_H
