#include "runtime/device/Staging.h"
#include "runtime/support/Ranges.h"

using namespace kfe::runtime;

/// Bounds the events that a slot keeps.
constexpr size_t SmallestRoom = 1024;

Staging::Staging(cl_context Context, cl_device_id Device, bool IsTimed)
    : Queue(KFE_CL_CREATE(clCreateCommandQueue, Context, Device,
                          IsTimed ? CL_QUEUE_PROFILING_ENABLE : 0)),
      Pinned(KFE_CL_CREATE(clCreateBuffer, Context, CL_MEM_ALLOC_HOST_PTR,
                           SlotCount * SlotBytes, nullptr)) {
  cl_int Status = CL_SUCCESS;
  Memory = static_cast<char *>(clEnqueueMapBuffer(
      queue(), Pinned.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
      SlotCount * SlotBytes, 0, nullptr, nullptr, &Status));
  check(Status, "clEnqueueMapBuffer");
}

Staging::~Staging() {
  clEnqueueUnmapMemObject(queue(), Pinned.get(), Memory, 0, nullptr, nullptr);
  clFinish(queue());
}

std::span<char> Staging::take(size_t Bytes) {
  Bytes = std::min(Bytes, SlotBytes);
  if (Used + Bytes > SlotBytes) {
    Slot = (Slot + 1) % SlotCount;
    Used = 0;
    for (const Owned<cl_event> &Copy : Copies[Slot]) {
      cl_event Event = Copy.get();
      KFE_CL(clWaitForEvents, 1, &Event);
    }
    Copies[Slot].clear();
  }
  char *Room = Memory + Slot * SlotBytes + Used;
  Used += alignUp(Bytes, SmallestRoom);
  return {Room, Bytes};
}

void Staging::holdUntil(cl_event Copy) {
  clRetainEvent(Copy);
  Copies[Slot].emplace_back(Copy);
}
