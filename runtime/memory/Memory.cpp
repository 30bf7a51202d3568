#include "runtime/memory/Memory.h"
#include "runtime/support/HostMemory.h"
#include <cassert>

using namespace kfe::runtime;

/// Bounds the memory that the driver holds for commands nobody has waited for.
constexpr size_t MaxQueueLength = 256;

bool Memory::fits(const Layout &L) const {
  return useViews(L) || Copies.fits(L);
}

/// A buffer to pass for arrays that a launch does not touch.
cl_mem Memory::placeholder() {
  if (!Placeholder)
    Placeholder = KFE_CL_CREATE(clCreateBuffer, Target.context(),
                                CL_MEM_READ_WRITE, size_t(64), nullptr);
  return Placeholder.get();
}

cl_mem Memory::table(uint64_t Pool, LoopRecord &For) {
  if (Pool)
    return Moves ? Copies.at(Pool).table(For) : Shared.table(Pool, For);
  const uint64_t NoSpans[3] = {};
  if (!EmptyTable)
    EmptyTable = Target.constant(NoSpans, For);
  return EmptyTable.get();
}

void Memory::bindToHost(JobArray &Array, uint64_t Flags, uint64_t Base,
                        LoopRecord &For) {
  if (!AnchorTable) {
    AnchorPage = Pages(Target.info().BufferAlignment);
    Anchor = Target.wrap(AnchorPage.range());
    const uint64_t OneSpan[] = {1, 0, -AnchorPage.range().Begin};
    AnchorTable = Target.constant(OneSpan, For);
  }
  Array.Buffer = (Flags & KFE_ARRAY_POOL_TABLE ? AnchorTable : Anchor).get();
  if (!(Flags & (KFE_ARRAY_POOL | KFE_ARRAY_POOL_TABLE)))
    Array.Offset = Base - AnchorPage.range().Begin;
}

void Memory::bind(const Plan &P, const Layout &L, Job &J) {
  assert(J.Arrays.size() == L.Arrays.size() && "the layout must be the job's");
  if (Target.queueLength() >= MaxQueueLength)
    Target.finish();
  if (Target.idle()) {
    InUse.clear();
    BeingWritten.clear();
  }

  Moves.reset();
  if (useViews(L)) {
    if (hasCopies())
      touch(L.Separate | L.Pool, KFE_TOUCH_WRITE);
    if (Shared.place(L))
      for (const kfe_access &A : P.Accesses)
        if (writes(A) && touchesMostPages(A))
          preferHugePages(boundsOf(A));
  } else {
    if (!InUse.empty())
      Target.finish();
    Moves.emplace(P, Slice{J.First, J.Counts[0]});
    Copies.place(L);
    Copies.prepare(*Moves, J.Record);
  }

  auto Locate = [&](uint64_t Address) {
    return Moves ? Copies.at(Address).locate(Address) : Shared.locate(Address);
  };
  uint64_t Pool = L.Pool.hull().Begin;
  for (size_t I = 0; I < J.Arrays.size(); ++I) {
    uint64_t Flags = J.Loop.arrays[I].flags;
    JobArray &Array = J.Arrays[I];
    if (Range Extent = L.Arrays[I].Extent; !Extent.empty()) {
      Location Found = Locate(Extent.Begin);
      Array.Buffer = Found.Buffer;
      Array.Offset = J.Launch.bases[I] + Found.Shift;
    } else if (P.ReadsAnywhere && !(Flags & KFE_ARRAY_HOST_ONLY)) {
      bindToHost(Array, Flags, J.Launch.bases[I], J.Record);
    } else if (Flags & KFE_ARRAY_POOL_TABLE) {
      Array.Buffer = table(Pool, J.Record);
    } else if (Pool && (Flags & (KFE_ARRAY_POOL | KFE_ARRAY_POOLED))) {
      Array.Buffer = Locate(Pool).Buffer;
    } else if (!(Flags & KFE_ARRAY_HOST_ONLY)) {
      Array.Buffer = placeholder();
    }
  }
}

std::unique_ptr<Snapshot> Memory::save(const Layout &L) {
  if (Moves)
    return std::make_unique<Snapshot>(Target, L.Written, Copies, Moves->Needed);
  touch(L.Written, KFE_TOUCH_READ);
  return std::make_unique<Snapshot>(Target, L.Written);
}

void Memory::commit(const Layout &L, LoopRecord &For) {
  if (Moves) {
    Copies.commit(*Moves, For);
    return;
  }
  Present.Undefined -= L.Written;
  if (!Target.idle()) {
    InUse |= L.Separate;
    InUse |= L.Pool;
    BeingWritten |= L.Written;
  }
}

bool Memory::canRedo(const Layout &L) const {
  return L.Written.empty() || (Moves && !Copies.hasResultsIn(L.Written));
}

void Memory::touch(const RangeSet &Host, kfe_touch_kind Kind) {
  if ((Kind == KFE_TOUCH_READ ? BeingWritten : InUse).meets(Host)) {
    Target.finish();
    InUse.clear();
    BeingWritten.clear();
  }
  if (Kind != KFE_TOUCH_READ)
    Copies.Zeroed -= Host;
  if (!hasCopies() && Copies.exposed().empty())
    return;
  if (Kind != KFE_TOUCH_OVERWRITE)
    Copies.writeBack(Host);
  if (Kind != KFE_TOUCH_READ)
    Copies.forget(Host);
}

bool Memory::hasResultsIn(const RangeSet &Host) const {
  return (BeingWritten.meets(Host) && !Target.idle()) ||
         Copies.hasResultsIn(Host);
}
