// If they may, the threads meet at the loop. Where their inputs agree, the
// first then launches all the iterations, and the others sleep. Otherwise each
// launches its own share, exactly as libomp would have dealt it.

#include "runtime/team/Share.h"
#include "runtime/support/Ranges.h"
#include <algorithm>
#include <xmmintrin.h>

using namespace kfe::runtime;

static_assert(sizeof(Share) <= sizeof(kfe_share::runtime_state));

/// Null outside a meeting.
static thread_local const void *Convener = nullptr;

static thread_local bool HasWhole = false;

bool kfe::runtime::launchesForTeam() { return HasWhole; }

bool kfe::runtime::othersMayRun() {
  return libomp::activeLevel() > (Convener ? 1 : 0);
}

const void *kfe::runtime::launcherIdentity() {
  return Convener ? Convener : static_cast<const void *>(&Convener);
}

Share::Share(kfe_share &Public) : Public(Public) {
  Public.has_last = 0;
  IsDynamic = Public.flags & KFE_SHARE_DYNAMIC;
  if (Public.flags & KFE_SHARE_RUNTIME) {
    libomp::Schedule Chosen = libomp::runtimeSchedule();
    IsDynamic = !Chosen.IsStatic;
    Public.chunk = Chosen.Chunk;
  }
  if (libomp::teamSize() == 1) {
    takeWhole();
    return;
  }
  if (!(Public.flags & KFE_SHARE_MAY_WAIT)) {
    takeOwn();
    return;
  }

  meet();
  // Under a dynamic schedule, any one thread might have got every chunk.
  if (IsDynamic || ((Public.flags & KFE_SHARE_INTERCHANGEABLE) &&
                    !Gathering->InputsDiffer)) {
    IsWhole = true;
    if (Gathering == &Own)
      takeWhole();
  } else if (Public.flags & KFE_SHARE_ONLY_WHOLE) {
    IsDeclined = true;
  } else {
    Gathering->Turn.lock();
    HasTurn = true;
    takeOwn();
  }
}

void Share::meet() {
  constexpr unsigned ControlBits = 0xffc0;
  struct Arrival {
    Share *Of;
    unsigned FloatingPointMode;
  } Mine{this, _mm_getcsr() & ControlBits};
  Own.Unfinished = libomp::teamSize();
  Own.Convener = static_cast<const void *>(&Convener);
  Gathering = &Own;
  libomp::visitFirstThread(&Mine, [](void *Visitor, void *Host) {
    auto &[Guest, Mode] = *static_cast<Arrival *>(Visitor);
    auto &[First, FirstMode] = *static_cast<Arrival *>(Host);
    Guest->Gathering = &First->Own;
    const kfe_share &A = Guest->Public, &B = First->Public;
    if (Mode != FirstMode || !std::equal(A.inputs, A.inputs + A.input_count,
                                         B.inputs, B.inputs + B.input_count))
      First->Own.InputsDiffer = true;
  });
  Convener = Gathering->Convener;
}

void Share::take(uint64_t First, uint64_t Count) {
  Next = First;
  End = First + Count;
  Length = Stride = Count;
}

void Share::takeWhole() {
  IsWhole = HasWhole = true;
  take(0, Public.iterations);
}

void Share::takeOwn() {
  const uint64_t Threads = libomp::teamSize(), Chunk = Public.chunk;
  if (IsDynamic) {
    // Each chunk is a launch, so there is about one for each thread.
    IsDispatched = true;
    const uint64_t Unit = std::max<uint64_t>(Chunk, 1);
    libomp::startDispatch(Public.iterations,
                          divideUp(divideUp(Public.iterations, Threads), Unit) *
                              Unit);
  } else if (Chunk == 0) {
    const libomp::Iterations Dealt = libomp::staticShare(Public.iterations);
    take(Dealt.First, Dealt.Count);
  } else {
    Length = std::min(Chunk, Public.iterations);
    Next = multiplySaturating(libomp::threadNumber(), Length);
    End = Public.iterations;
    Stride = std::min(multiplySaturating(Threads, Length), End);
  }
}

bool Share::next() {
  if (IsDispatched) {
    const libomp::Iterations Dealt = libomp::nextDispatch();
    take(Dealt.First, Dealt.Count);
  }
  if (IsDeclined || Next >= End)
    return false;
  const uint64_t Left = End - Next;
  Public.first = Next;
  Public.count = std::min(Length, Left);
  Public.stride = Stride;
  Public.chunks = Public.flags & KFE_SHARE_TAKES_CHUNKS
                      ? (Left - Public.count) / Stride + 1
                      : 1;
  const uint64_t Last = Next + (Public.chunks - 1) * Stride;
  Public.has_last |= Last + Public.count == Public.iterations;
  Next = Last + std::min(Stride, End - Last);
  ++RangesGiven;
  return true;
}

bool Share::decline() {
  // All threads or none must go through libomp's dispatcher.
  const bool IsStatic =
      !(Public.flags & (KFE_SHARE_DYNAMIC | KFE_SHARE_RUNTIME));
  IsDeclined = RangesGiven == 1 && (IsWhole || IsStatic);
  return IsDeclined;
}

bool Share::end() {
  HasWhole = false;
  if (!Gathering)
    return !IsDeclined;
  if (HasTurn)
    Gathering->Turn.unlock();
  if (IsWhole && IsDeclined)
    Gathering->IsDeclined = true;
  // A barrier would spin, on cores that the device may need.
  std::atomic<uint32_t> &Unfinished = Gathering->Unfinished;
  if (--Unfinished == 0)
    Unfinished.notify_all();
  for (uint32_t Others; (Others = Unfinished) != 0;)
    Unfinished.wait(Others);
  IsDeclined |= Gathering->IsDeclined;
  Convener = nullptr;
  // The first thread must keep the meeting until all have left it.
  libomp::barrier();
  return !IsDeclined;
}
