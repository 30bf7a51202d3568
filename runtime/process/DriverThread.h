// Keeps an OpenCL driver from changing the process that loads it.

#ifndef KFE_RUNTIME_PROCESS_DRIVERTHREAD_H
#define KFE_RUNTIME_PROCESS_DRIVERTHREAD_H

#include <functional>

namespace kfe::runtime {

/// The name of the thread below. The threads that it starts inherit it.
inline constexpr char DriverThreadName[] = "kfe-driver";

/// Runs \p Work on a new thread, waits for it, and passes on what it throws.
///
/// This is for the calls in which a driver loads, compiles or starts threads.
/// The thread has a large stack, the default floating-point environment and no
/// asynchronous signals, and so have the driver's threads after it. Signal
/// handlers that the driver installs are taken out again.
void onDriverThread(const std::function<void()> &Work);

/// Starts \p Work on such a thread, and does not wait for it.
void startDriverThread(std::function<void()> Work);

/// A process ends with its last thread, but a driver's threads never end. Once
/// the calling thread, which must be the main one, has left by pthread_exit,
/// this ends the process when only the driver's threads are left.
void exitWithProgramThreads();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_DRIVERTHREAD_H
