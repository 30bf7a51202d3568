#include "runtime/device/Workers.h"
#include "runtime/process/DriverThread.h"
#include <condition_variable>
#include <mutex>
#include <pthread.h>

using namespace kfe::runtime;

namespace {
/// Each task waits for the others, so that no thread takes two.
struct RollCall {
  std::mutex Lock;
  std::condition_variable Complete;
  uint64_t Missing;
  std::chrono::steady_clock::time_point Deadline;
};
} // namespace

static void CL_CALLBACK answer(void *Argument) {
  RollCall &Call = **static_cast<RollCall **>(Argument);
  pthread_setname_np(pthread_self(), DriverThreadName);
  std::unique_lock Guard(Call.Lock);
  if (--Call.Missing == 0)
    Call.Complete.notify_all();
  Call.Complete.wait_until(Guard, Call.Deadline,
                           [&] { return Call.Missing == 0; });
}

void kfe::runtime::nameWorkers(const Device &Target) {
  constexpr std::chrono::milliseconds Patience(20);
  const DeviceInfo &Info = Target.info();
  if (!Info.Faults.CompilesAtLaunch || Info.ComputeUnits == 1)
    return;
  std::vector<Owned<cl_command_queue>> Queues;
  while (Queues.size() < Info.ComputeUnits)
    Queues.push_back(
        KFE_CL_CREATE(clCreateCommandQueue, Target.context(), Info.Id, 0));
  RollCall Call{
      {}, {}, Queues.size(), std::chrono::steady_clock::now() + Patience};
  RollCall *Address = &Call;
  // A failure only leaves a thread without its name.
  for (const auto &Queue : Queues) {
    clEnqueueNativeKernel(Queue.get(), answer, static_cast<void *>(&Address),
                          sizeof(void *), 0, nullptr, nullptr, 0, nullptr,
                          nullptr);
    clFlush(Queue.get());
  }
  for (const auto &Queue : Queues)
    clFinish(Queue.get());
}
