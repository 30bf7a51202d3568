// The open device: its context, its in-order queue, and its buffers.

#ifndef KFE_RUNTIME_DEVICE_DEVICE_H
#define KFE_RUNTIME_DEVICE_DEVICE_H

#include "runtime/device/Claims.h"
#include "runtime/device/DeviceList.h"
#include "runtime/device/Staging.h"
#include "runtime/report/Profile.h"
#include "runtime/support/HostMemory.h"
#include <functional>
#include <list>
#include <unordered_map>
#include <utility>

namespace kfe::runtime {

struct Geometry {
  unsigned Dimensions = 1;
  std::array<size_t, 3> Groups = {1, 1, 1}, GroupSize = {1, 1, 1};

  uint64_t groups() const { return Groups[0] * Groups[1] * Groups[2]; }
  uint64_t items() const {
    return groups() * GroupSize[0] * GroupSize[1] * GroupSize[2];
  }
};

/// Rows of a buffer that are equally long and equally far apart.
struct Rows {
  Range First;
  uint64_t Pitch = 0, Count = 1;

  Rows takeFirst() {
    --Count;
    return {std::exchange(First, First.shifted(Pitch))};
  }
};

/// Such rows, and the host's address of the first. Its rows are as far apart.
struct HostRows {
  Rows Where;
  char *Host;
};

/// Device memory, with host memory of the same size for staging.
struct Storage {
  Owned<cl_mem> Buffer;
  uint64_t Bytes = 0;
  Pages Shadow;
};

/// Not thread-safe. Commands are queued, and only finish() is sure to wait.
class Device {
public:
  Device(DeviceInfo Chosen, const Settings &S);

  const DeviceInfo &info() const { return Info; }
  cl_context context() const { return Context.get(); }
  Claims &claims() { return Claimed; }
  /// Whether kernels work in the host's own memory.
  bool sharesMemory() const { return SharesMemory; }
  /// The bytes that arrays may take, in all and in one buffer.
  uint64_t capacity() const { return Capacity; }
  uint64_t maxBufferBytes() const {
    return std::min(Capacity, Info.MaxBufferBytes);
  }

  /// A buffer of at least \p Bytes, reused if possible. Since the queue is in
  /// order, it may be recycled as soon as its last command is queued. If there
  /// is no room, it lowers the capacity and throws OutOfMemory.
  Storage allocate(uint64_t Bytes);
  void recycle(Storage Unused);
  /// Undoes that lowering.
  void restoreMemory();
  /// A buffer that is the host's memory.
  Owned<cl_mem> wrap(Range Host);
  /// A new buffer that holds \p Words.
  Owned<cl_mem> constant(std::span<const uint64_t> Words, LoopRecord &For);

  /// A buffer for a launch's small results, and their values once it has run.
  cl_mem resultBuffer(uint64_t Bytes);
  const uint64_t *awaitResults(uint64_t Bytes, LoopRecord &For);

  /// Host memory to download into; its contents last until the next call.
  char *staging(uint64_t Bytes);

  /// \p Host is the first row's address; its rows are as far apart.
  void upload(cl_mem To, Rows Where, const char *Host, LoopRecord &For);
  /// Returns once the rows have arrived. A discrete device meanwhile goes on
  /// with the kernels that follow the last write of \p From.
  void download(cl_mem From, std::span<const HostRows> Blocks, LoopRecord &For);
  /// Waits until the host may change what it has uploaded.
  void awaitUploads() {
    if (ReadsHost)
      finish();
  }
  void clear(cl_mem Buffer, Range Bytes);
  void copy(cl_mem From, Range Source, cl_mem To, uint64_t Offset);
  /// Must be called for the buffers of each kernel that is about to run.
  void noteUse(cl_mem Buffer) {
    if (Stage)
      InUse.try_emplace(Buffer, 0);
  }
  /// Must be called once the commands that write \p Buffer are queued.
  void noteWrite(cl_mem Buffer) {
    if (Stage && !Queued.empty())
      InUse[Buffer] = Queued.size();
  }
  /// The profile shares the kernel's time equally among \p For.
  void run(cl_kernel Kernel, const Geometry &Shape,
           std::span<LoopRecord *const> For);

  /// Notes that launches are being held back, which \p QueueThem will queue.
  /// finish() calls queueDeferred(). So must whoever queues another launch,
  /// before setting its arguments.
  void defer(std::function<void()> QueueThem) {
    Deferred = std::move(QueueThem);
  }
  void queueDeferred();
  bool hasDeferred() const { return bool(Deferred); }

  /// Null, or the buffer in which kernels report loops that the driver cut.
  cl_mem cutFlag() const { return CutFlag.get(); }
  /// Whether a kernel has done so since the last call. It waits for them.
  bool hasCutLoops();

  /// Waits for all commands, and throws if any has failed.
  void finish();
  bool idle() const { return Queued.empty() && !Deferred; }
  size_t queueLength() const { return Queued.size(); }
  uint64_t kernelsQueued() const { return KernelsQueued; }
  uint64_t bytesDownloaded() const { return BytesDownloaded; }

private:
  struct Command {
    Owned<cl_event> Event;
    TraceEvent Trace;
    /// A kernel that runs several loops gives each an equal part of its time.
    uint64_t Part = 0, Parts = 1;
  };

  bool probeSharing();
  Owned<cl_mem> tryCreate(uint64_t Bytes);
  void limitMemory(uint64_t Bytes);
  void uploadStaged(cl_mem To, Range Bytes, const char *Host, LoopRecord &For);
  void downloadStaged(cl_command_queue On, cl_mem From, Range Bytes, char *Host,
                      LoopRecord &For);
  void queueDownload(cl_command_queue On, cl_mem From, HostRows Block,
                     LoopRecord &For);
  void await(size_t First, size_t End);
  void clearCutFlag();
  void track(cl_event Event, LoopRecord *For, Activity What, uint64_t Bytes);
  void retire(Command &Done);

  DeviceInfo Info;
  uint64_t Capacity;
  const uint64_t FullCapacity, FullMemoryBytes;
  bool IsTimed, SharesMemory = false;
  Owned<cl_context> Context;
  Claims Claimed;
  Owned<cl_command_queue> Queue;
  std::optional<Staging> Stage;
  std::vector<Command> Queued;
  /// With a stage: the buffers that queued commands use, each with the length
  /// that the queue had after its last write.
  std::unordered_map<cl_mem, size_t> InUse;
  bool ReadsHost = false;
  std::function<void()> Deferred;
  uint64_t KernelsQueued = 0, BytesDownloaded = 0;
  /// The most recently used first.
  std::list<Storage> Spare;
  uint64_t SpareBytes = 0, LentBytes = 0, MostLentBytes = 0;
  Pages ResultPages, StagingPages;
  Owned<cl_mem> Results, CutFlag;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_DEVICE_H
