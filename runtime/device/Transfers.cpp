// The device's copies: to and from the host, and within its own memory.

#include "runtime/device/Device.h"
#include <cassert>
#include <cstring>

using namespace kfe::runtime;

/// CUDA's limit.
constexpr uint64_t MaxPitch = INT32_MAX;

/// Reading and writing differ only in the functions that they call.
template <typename Plain, typename Rectangular, typename Byte>
static cl_int transfer(Plain *CopyRange, Rectangular *CopyRows,
                       cl_command_queue Queue, cl_mem Buffer, Rows Where,
                       Byte *Host, cl_event &Event) {
  assert(!Where.First.empty() && Where.Count != 0 && "an empty transfer");
  if (Where.Count == 1)
    return CopyRange(Queue, Buffer, CL_FALSE, Where.First.Begin,
                     Where.First.size(), Host, 0, nullptr, &Event);
  const size_t InBuffer[] = {Where.First.Begin % Where.Pitch,
                             Where.First.Begin / Where.Pitch, 0};
  const size_t InHost[] = {0, 0, 0},
               Region[] = {Where.First.size(), Where.Count, 1};
  return CopyRows(Queue, Buffer, CL_FALSE, InBuffer, InHost, Region,
                  Where.Pitch, 0, Where.Pitch, 0, Host, 0, nullptr, &Event);
}

/// Calls Visit(rows, their distance from the first byte) with parts that the
/// driver takes. CUDA wants no row to cross a multiple of the pitch.
template <typename Visitor>
static void forEachPart(Rows Where, const DeviceInfo &Info, Visitor Visit) {
  assert((Where.Count == 1 || Where.First.size() <= Where.Pitch) &&
         "rows must not overlap");
  const auto [Begin, End] = Where.First;
  if (Where.Count == 1 || Where.Pitch > MaxPitch || Info.Faults.IsRemote) {
    for (uint64_t Distance = 0; Where.Count != 0; Distance += Where.Pitch)
      Visit(Where.takeFirst(), Distance);
    return;
  }
  const uint64_t Cut = std::min(End, Begin - Begin % Where.Pitch + Where.Pitch);
  Visit({{Begin, Cut}, Where.Pitch, Where.Count}, 0);
  if (Cut != End)
    Visit({{Cut, End}, Where.Pitch, Where.Count}, Cut - Begin);
}

/// A buffer that no queued command uses can be filled while kernels run.
void Device::uploadStaged(cl_mem To, Range Bytes, const char *Host,
                          LoopRecord &For) {
  const bool Overlaps = !InUse.contains(To);
  while (!Bytes.empty()) {
    const std::span<char> Room = Stage->take(Bytes.size());
    std::memcpy(Room.data(), Host, Room.size());
    cl_event Event = nullptr;
    KFE_CL(clEnqueueWriteBuffer, Overlaps ? Stage->queue() : Queue.get(), To,
           CL_FALSE, Bytes.Begin, Room.size(), Room.data(), 0, nullptr, &Event);
    track(Event, &For, Upload, Room.size());
    Stage->holdUntil(Event);
    clFlush(Overlaps ? Stage->queue() : Queue.get());
    if (Overlaps)
      KFE_CL(clEnqueueBarrierWithWaitList, Queue.get(), 1, &Event, nullptr);
    else
      noteWrite(To);
    Bytes.Begin += Room.size();
    Host += Room.size();
  }
}

/// The host empties one piece while the device fills the next.
void Device::downloadStaged(cl_command_queue On, cl_mem From, Range Bytes,
                            char *Host, LoopRecord &For) {
  std::span<char> Filled;
  cl_event Filling = nullptr;
  while (!Bytes.empty() || Filling) {
    std::span<char> Room;
    cl_event Event = nullptr;
    if (!Bytes.empty()) {
      Room = Stage->take(Bytes.size());
      KFE_CL(clEnqueueReadBuffer, On, From, CL_FALSE, Bytes.Begin, Room.size(),
             Room.data(), 0, nullptr, &Event);
      track(Event, &For, Download, Room.size());
      Stage->holdUntil(Event);
      Bytes.Begin += Room.size();
    }
    if (Filling) {
      KFE_CL(clWaitForEvents, 1, &Filling);
      Host = std::ranges::copy(Filled, Host).out;
    }
    Filled = Room;
    Filling = Event;
  }
}

void Device::upload(cl_mem To, Rows Where, const char *Host, LoopRecord &For) {
  forEachPart(Where, Info, [&](Rows Part, uint64_t Distance) {
    if (Stage && Part.Count == 1)
      return uploadStaged(To, Part.First, Host + Distance, For);
    cl_event Event = nullptr;
    ReadsHost = true;
    check(transfer(clEnqueueWriteBuffer, clEnqueueWriteBufferRect, Queue.get(),
                   To, Part, Host + Distance, Event),
          "clEnqueueWriteBuffer");
    track(Event, &For, Upload, Part.First.size() * Part.Count);
    noteWrite(To);
  });
}

void Device::queueDownload(cl_command_queue On, cl_mem From, HostRows Block,
                           LoopRecord &For) {
  auto [Where, Host] = Block;
  BytesDownloaded += Where.First.size() * Where.Count;
  forEachPart(Where, Info, [&](Rows Part, uint64_t Distance) {
    // Waiting for each of many small pieces would cost more than staging saves.
    if (Stage && Part.Count == 1 &&
        Part.First.size() >= Staging::SlotBytes / 16)
      return downloadStaged(On, From, Part.First, Host + Distance, For);
    cl_event Event = nullptr;
    check(transfer(clEnqueueReadBuffer, clEnqueueReadBufferRect, On, From, Part,
                   Host + Distance, Event),
          "clEnqueueReadBuffer");
    track(Event, &For, Download, Part.First.size() * Part.Count);
  });
}

void Device::download(cl_mem From, std::span<const HostRows> Blocks,
                      LoopRecord &For) {
  const size_t Writes = InUse.contains(From) ? InUse.at(From) : 0;
  const bool Overlaps = Stage && Writes < Queued.size();
  auto Await = [&](size_t First, size_t End) {
    if (Overlaps)
      await(First, End);
    else
      finish();
  };
  // What a failed kernel left behind must not reach the host.
  Await(0, Writes);
  const size_t First = Queued.size();
  for (const HostRows &Block : Blocks)
    queueDownload(Overlaps ? Stage->queue() : Queue.get(), From, Block, For);
  Await(First, Queued.size());
}

void Device::clear(cl_mem Buffer, Range Bytes) {
  const char Zero = 0;
  cl_event Event = nullptr;
  KFE_CL(clEnqueueFillBuffer, Queue.get(), Buffer, &Zero, sizeof Zero,
         Bytes.Begin, Bytes.size(), 0, nullptr, &Event);
  track(Event, nullptr, ActivityCount, 0);
  noteWrite(Buffer);
}

void Device::copy(cl_mem From, Range Source, cl_mem To, uint64_t Offset) {
  noteUse(From);
  cl_event Event = nullptr;
  KFE_CL(clEnqueueCopyBuffer, Queue.get(), From, To, Source.Begin, Offset,
         Source.size(), 0, nullptr, &Event);
  track(Event, nullptr, ActivityCount, 0);
  noteWrite(To);
}
