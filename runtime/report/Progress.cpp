#include "runtime/report/Progress.h"
#include "runtime/process/DriverThread.h"
#include <algorithm>
#include <cstdio>
#include <unistd.h>

using namespace kfe::runtime;

constexpr int QuietSeconds = 2;

/// It bypasses `stderr`, whose lock the waiting thread may hold.
static void show(std::string Text, const std::shared_future<void> &End) {
  std::ranges::replace_if(
      Text, [](unsigned char C) { return C < ' ' || C == 0x7f; }, '?');
  int Seconds = 1;
  for (; End.wait_for(std::chrono::seconds(1)) == std::future_status::timeout;
       ++Seconds)
    if (Seconds >= QuietSeconds)
      dprintf(STDERR_FILENO, "\rkfe: %s: %d s", Text.c_str(), Seconds);
  if (Seconds > QuietSeconds)
    dprintf(STDERR_FILENO, "\r\033[K");
}

Progress::Progress(const std::string &Text) {
  // A job in the background leaves the terminal alone.
  const pid_t Foreground = tcgetpgrp(STDERR_FILENO);
  if (!isatty(STDERR_FILENO) || (Foreground > 0 && Foreground != getpgrp()))
    return;
  auto Task = std::make_shared<std::packaged_task<void()>>(
      [Text, Ended = End.get_future().share()] { show(Text, Ended); });
  Erased = Task->get_future();
  startDriverThread([Task] { (*Task)(); });
}

Progress::~Progress() {
  End.set_value();
  if (Erased.valid())
    Erased.wait();
}
