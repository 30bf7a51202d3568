#include "runtime/device/Device.h"
#include "runtime/device/Compiler.h"
#include "runtime/process/DriverThread.h"
#include <cassert>

using namespace kfe::runtime;

constexpr size_t MaxSpareBuffers = 32;
constexpr uint64_t MaxSpareBytes = uint64_t(1) << 30;

Device::Device(DeviceInfo Chosen, const Settings &S)
    : Info(std::move(Chosen)),
      // The rest is for the driver, and for kernels' scratch space.
      Capacity(std::min(S.MemoryLimit, Info.MemoryBytes / 4 * 3)),
      FullCapacity(Capacity), FullMemoryBytes(Info.MemoryBytes),
      IsTimed(S.profiles() || !S.TracePath.empty()),
      Context(createContext(Info)), Claimed(context(), Info) {
  Queue = KFE_CL_CREATE(clCreateCommandQueue, context(), Info.Id,
                        IsTimed ? CL_QUEUE_PROFILING_ENABLE : 0);
  if (!Info.HasUnifiedMemory && !Info.Faults.IsRemote)
    Stage.emplace(context(), Info.Id, IsTimed);
  if (Info.Faults.CutsLoopsShort) {
    // The host's memory must stay intact, in case it has to run a loop again.
    CutFlag = KFE_CL_CREATE(clCreateBuffer, context(), CL_MEM_READ_WRITE,
                            size_t(1), nullptr);
    clearCutFlag();
    return;
  }
  SharesMemory = !S.AlwaysCopy && Info.IsCPU && !Info.IsGPU &&
                 Info.HasUnifiedMemory && !Info.Faults.IsRemote &&
                 probeSharing();
}

/// OpenCL lets a driver keep its own copy of a wrapped buffer. This writes to
/// one that is aligned no better than ours will be, and looks at the host.
bool Device::probeSharing() {
  const uint64_t Step = Info.BufferAlignment;
  Pages Memory(2 * Step);
  Owned<cl_mem> Buffer = wrap(Range::at(Memory.data() + Step, Step));
  const char Mark = 1;
  KFE_CL(clEnqueueWriteBuffer, Queue.get(), Buffer.get(), CL_TRUE, 0, 1, &Mark,
         0, nullptr, nullptr);
  KFE_CL(clFinish, Queue.get());
  return Memory.data()[Step] == Mark;
}

/// Null if there is no room. Some drivers find that out only at the first use.
Owned<cl_mem> Device::tryCreate(uint64_t Bytes) {
  cl_int Status = CL_SUCCESS;
  Owned<cl_mem> Buffer(
      clCreateBuffer(context(), CL_MEM_READ_WRITE, Bytes, nullptr, &Status));
  if (cl_mem Handle = Buffer.get(); Handle && !Info.HasUnifiedMemory)
    Status = clEnqueueMigrateMemObjects(Queue.get(), 1, &Handle,
                                        CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
                                        0, nullptr, nullptr);
  if (Status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      Status == CL_OUT_OF_RESOURCES)
    return nullptr;
  check(Status, "clCreateBuffer");
  return Buffer;
}

void Device::limitMemory(uint64_t Bytes) {
  Capacity = std::min(Capacity, Bytes);
  Info.MemoryBytes = Capacity;
}

void Device::restoreMemory() {
  Info.MemoryBytes = FullMemoryBytes;
  Capacity = FullCapacity;
}

Storage Device::allocate(uint64_t Bytes) {
  // An atomic update of a byte takes the word around it.
  Bytes = alignUp(Bytes, sizeof(uint32_t));
  auto Reusable = std::ranges::find_if(Spare, [&](const Storage &S) {
    return Bytes <= S.Bytes && S.Bytes <= Bytes + Bytes / 8;
  });
  Storage Result;
  if (Reusable != Spare.end()) {
    Result = std::move(*Reusable);
    Spare.erase(Reusable);
    SpareBytes -= Result.Bytes;
  } else {
    for (; !Spare.empty() && LentBytes + SpareBytes + Bytes > Capacity;
         Spare.pop_back())
      SpareBytes -= Spare.back().Bytes;
    Result.Buffer = tryCreate(Bytes);
    if (!Result.Buffer) {
      Spare.clear();
      SpareBytes = 0;
      // A released buffer lives until its commands have run.
      finish();
      Result.Buffer = tryCreate(Bytes);
    }
    if (!Result.Buffer) {
      limitMemory(std::max(LentBytes, (LentBytes + Bytes) / 4 * 3));
      throw OutOfMemory("the device is out of memory");
    }
    Result.Bytes = Bytes;
  }
  LentBytes += Result.Bytes;
  MostLentBytes = std::max(MostLentBytes, LentBytes);
  return Result;
}

void Device::recycle(Storage Unused) {
  assert(Unused.Buffer && Unused.Bytes <= LentBytes &&
         "the storage must come from allocate()");
  LentBytes -= Unused.Bytes;
  SpareBytes += Unused.Bytes;
  Spare.push_front(std::move(Unused));
  // A mirror that keeps growing leaves buffers that nothing will fit again.
  const uint64_t Room = std::min(MaxSpareBytes, 2 * MostLentBytes);
  for (; Spare.size() > MaxSpareBuffers || SpareBytes > Room; Spare.pop_back())
    SpareBytes -= Spare.back().Bytes;
}

Owned<cl_mem> Device::wrap(Range Host) {
  return KFE_CL_CREATE(clCreateBuffer, context(),
                       CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, Host.size(),
                       Host.pointer());
}

Owned<cl_mem> Device::constant(std::span<const uint64_t> Words,
                               LoopRecord &For) {
  uint64_t Start = now();
  Owned<cl_mem> Buffer = KFE_CL_CREATE(
      clCreateBuffer, context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
      Words.size_bytes(), const_cast<uint64_t *>(Words.data()));
  profile().add({&For, Upload, Words.size_bytes(), {Start, now() - Start}});
  return Buffer;
}

cl_mem Device::resultBuffer(uint64_t Bytes) {
  if (!Results || ResultPages.range().size() < Bytes) {
    Results.reset();
    Bytes = alignUp(Bytes, 4096);
    ResultPages = Pages(Bytes);
    Results = SharesMemory ? wrap(ResultPages.range())
                           : KFE_CL_CREATE(clCreateBuffer, context(),
                                           CL_MEM_READ_WRITE, Bytes, nullptr);
  }
  return Results.get();
}

const uint64_t *Device::awaitResults(uint64_t Bytes, LoopRecord &For) {
  assert(Bytes <= ResultPages.range().size() && "call resultBuffer() first");
  if (!SharesMemory)
    queueDownload(Queue.get(), Results.get(),
                  {{{0, Bytes}}, ResultPages.data()}, For);
  finish();
  return reinterpret_cast<const uint64_t *>(ResultPages.data());
}

char *Device::staging(uint64_t Bytes) {
  if (StagingPages.range().size() < Bytes)
    StagingPages = Pages(Bytes);
  return StagingPages.data();
}

void Device::run(cl_kernel ToRun, const Geometry &Shape,
                 std::span<LoopRecord *const> For) {
  assert(Shape.items() != 0 && "an empty NDRange");
  assert(!For.empty() && "nothing would own the kernel's event");
  size_t Items[3];
  for (unsigned D = 0; D < 3; ++D)
    Items[D] = Shape.Groups[D] * Shape.GroupSize[D];
  cl_event Event = nullptr;
  auto Enqueue = [&] {
    KFE_CL(clEnqueueNDRangeKernel, Queue.get(), ToRun, Shape.Dimensions,
           nullptr, Items, Shape.GroupSize.data(), 0, nullptr, &Event);
    // Only a hint to start now: finish() reports whatever is really wrong.
    clFlush(Queue.get());
  };
  // Some drivers start their threads only when there is work.
  if (KernelsQueued == 0)
    onDriverThread(Enqueue);
  else
    Enqueue();
  ++KernelsQueued;
  for (uint64_t Part = 0; Part < For.size(); ++Part) {
    if (Part != 0)
      clRetainEvent(Event);
    track(Event, For[Part], Kernel, 0);
    Queued.back().Part = Part;
    Queued.back().Parts = For.size();
  }
}

void Device::clearCutFlag() {
  const char Zero = 0;
  KFE_CL(clEnqueueWriteBuffer, Queue.get(), cutFlag(), CL_TRUE, 0, 1, &Zero, 0,
         nullptr, nullptr);
}

bool Device::hasCutLoops() {
  char IsSet = 0;
  finish();
  KFE_CL(clEnqueueReadBuffer, Queue.get(), cutFlag(), CL_TRUE, 0, 1, &IsSet, 0,
         nullptr, nullptr);
  if (IsSet)
    clearCutFlag();
  return IsSet;
}

void Device::track(cl_event Event, LoopRecord *For, Activity What,
                   uint64_t Bytes) {
  Queued.push_back(
      {Owned<cl_event>(Event), {For, What, Bytes, {IsTimed ? now() : 0, 0}}});
}

void Device::queueDeferred() {
  if (Deferred)
    Deferred();
  Deferred = nullptr;
}

/// Waits for these of the queued commands, and throws if any has failed.
void Device::await(size_t First, size_t End) {
  for (size_t Number = First; Number < End; ++Number) {
    cl_event Event = Queued[Number].Event.get();
    if (statusOf(Event) == CL_COMPLETE)
      continue;
    clWaitForEvents(1, &Event);
    check(statusOf(Event), "a queued command");
  }
}

void Device::finish() {
  if (idle())
    return;
  queueDeferred();
  KFE_CL(clFinish, Queue.get());
  // clFinish succeeds even if a command did not, and Rusticl's does not wait
  // for commands that were flushed before it.
  await(0, Queued.size());
  if (IsTimed)
    for (Command &C : Queued)
      retire(C);
  Queued.clear();
  InUse.clear();
  ReadsHost = false;
}

void Device::retire(Command &Done) {
  if (!Done.Trace.Loop)
    return;
  // A driver that keeps no times leaves zeros; the counts still hold.
  auto TimeOf = [&](cl_profiling_info Moment) {
    cl_ulong Time = 0;
    clGetEventProfilingInfo(Done.Event.get(), Moment, sizeof Time, &Time,
                            nullptr);
    return Time;
  };
  uint64_t Enqueued = TimeOf(CL_PROFILING_COMMAND_QUEUED);
  uint64_t Start = TimeOf(CL_PROFILING_COMMAND_START);
  uint64_t End = TimeOf(CL_PROFILING_COMMAND_END);
  if (Enqueued && Enqueued <= Start)
    Done.Trace.Time.Start += Start - Enqueued;
  if (Start && Start <= End)
    Done.Trace.Time.Duration = (End - Start) / Done.Parts;
  Done.Trace.Time.Start += Done.Part * Done.Trace.Time.Duration;
  profile().add(Done.Trace);
}
