#include "runtime/tiling/TimeTiler.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/tiling/TiledKernel.h"
#include <cassert>

using namespace kfe::runtime;

/// Tiling this much saves the time that loading a cached program takes.
constexpr uint64_t RepayingBytes = 256 << 20;

template <typename T>
static size_t positionOf(const T &Wanted, const std::vector<T> &List) {
  return std::ranges::find(List, Wanted) - List.begin();
}

void TimeTiler::hold(const Sweep &Pass, const Job &J, const Choice &Chosen) {
  assert(canTimeTile(Chosen.Variant) && J.Loop.state_count == 0);
  assert(J.First == 0 && "only whole launches are tiled");
  if (!Pending.empty() || J.FlushesSubnormals != FlushesSubnormals ||
      !Tiling.tryAdd(Pass)) {
    Target.queueDeferred();
    [[maybe_unused]] bool IsAdded = Tiling.tryAdd(Pass);
    assert(IsAdded && "the first sweep is always accepted");
  }
  FlushesSubnormals = J.FlushesSubnormals;
  Held.push_back({J.Loop,
                  J.Record,
                  Chosen,
                  countsOf(J, *Chosen.Variant.kernels),
                  J.Arrays,
                  {J.Launch.scalars, J.Launch.scalars + J.Loop.scalar_count},
                  Pass});
  Target.defer([this] { run(); });
}

TimeTiler::Resources TimeTiler::collectResources() const {
  // The held jobs may start at any loop of a time step. Sorting gives each such
  // rotation the same program.
  std::vector<const HeldJob *> Steps;
  Steps.reserve(Held.size());
  for (const HeldJob &S : Held)
    Steps.push_back(&S);
  std::ranges::sort(Steps, {}, [](const HeldJob *S) {
    return std::pair(S->Loop.line, &S->Loop);
  });
  Resources Used;
  for (const HeldJob *S : Steps) {
    if (!std::ranges::count(Used.Programs, &S->Chosen.Program)) {
      Used.Programs.push_back(&S->Chosen.Program);
      Used.Variants.push_back(&S->Chosen.Variant);
      Used.Records.push_back(&S->Record);
    }
    for (const JobArray &Array : S->Arrays)
      if (!std::ranges::count(Used.Buffers, Array.Buffer))
        Used.Buffers.push_back(Array.Buffer);
  }
  return Used;
}

/// Null unless the held loops repeat, and have swept enough to repay a program.
cl_kernel TimeTiler::worthwhileKernel(const Resources &Used) {
  if (Held.size() < 2 * Used.Programs.size() ||
      Used.Buffers.size() > TiledKernelBuffers)
    return nullptr;
  History &Past = Histories[Used.Programs];
  for (const HeldJob &S : Held)
    Past.BytesSwept += S.Pass.Bytes;
  if (Past.BytesSwept < RepayingBytes)
    return nullptr;
  if (!Past.Tiled) {
    kfe_kernel Kernel = {};
    Kernel.name = TiledKernelName;
    // Tiling changes no result, so nobody need wait for it.
    Past.Tiled = Built.get(tiledKernelSources(Used.Variants), {&Kernel, 1},
                           {FlushesSubnormals, {LaunchShape(Geometry())}},
                           offloadsAtAnyCost(settings()) ? Urgency::Now
                                                         : Urgency::Background,
                           *Used.Records.front());
  }
  return Past.Tiled && Past.Tiled->Failure.empty()
             ? Past.Tiled->Kernels.front().Handle.get()
             : nullptr;
}

std::vector<uint64_t> TimeTiler::tableFor(std::span<const Tile> Tiles,
                                          const Resources &Used) const {
  const size_t CallsBegin = 2 + Tiles.size() * (2 + 4 * Held.size());
  std::vector<uint64_t> Calls, CallOfStep;
  int64_t SliceLength = 1;
  for (const HeldJob &S : Held) {
    SliceLength = std::max(SliceLength, S.Pass.SliceLength);
    CallOfStep.push_back(CallsBegin + Calls.size());
    Calls.push_back(positionOf(&S.Chosen.Program, Used.Programs));
    for (const kfe_parameter &P : parametersOf(*S.Chosen.Variant.kernels))
      if (P.kind == KFE_PARAM_BUFFER)
        Calls.push_back(positionOf(S.Arrays[P.index].Buffer, Used.Buffers));
      else if (P.kind == KFE_PARAM_OFFSET)
        Calls.push_back(S.Arrays[P.index].Offset);
      else
        Calls.push_back(isScalar(P) ? S.Scalars[P.index] : S.Counts[P.index]);
  }

  std::vector<uint64_t> Table = {Held.size(), uint64_t(SliceLength)};
  auto Append = [&](auto... Words) { (Table.push_back(Words), ...); };
  for (const Tile &T : Tiles) {
    assert(T.size() == Held.size() && "a tile has a part of each held job");
    int64_t First = INT64_MAX, Limit = 0;
    for (const TilePart &S : T) {
      First = std::min(First, S.Begin + S.Lag);
      Limit = std::max(Limit, S.End + S.Lag);
    }
    Append(First, Limit);
    for (size_t I = 0; I < T.size(); ++I)
      Append(T[I].Begin, T[I].End, T[I].Lag, CallOfStep[I]);
  }
  Table.insert(Table.end(), Calls.begin(), Calls.end());
  return Table;
}

void TimeTiler::runTiles(std::span<const Tile> Tiles, cl_kernel Tiled,
                         const Resources &Used) {
  Owned<cl_mem> Table =
      Target.constant(tableFor(Tiles, Used), *Used.Records.front());
  std::vector<cl_mem> Arguments = Used.Buffers;
  Arguments.insert(Arguments.begin(), {Table.get(), Target.claims().table()});
  Arguments.resize(2 + TiledKernelBuffers);
  for (cl_uint Position = 0; Position < Arguments.size(); ++Position)
    KFE_CL(clSetKernelArg, Tiled, Position, sizeof(cl_mem),
           static_cast<const void *>(&Arguments[Position]));
  const uint64_t Launch = Target.claims().nextLaunch();
  KFE_CL(clSetKernelArg, Tiled, Arguments.size(), sizeof Launch, &Launch);
  assert(Tiles.size() <= Target.info().ComputeUnits * Claims::MaxItemsPerUnit);
  Target.run(Tiled, {.Groups = {Tiles.size(), 1, 1}}, Used.Records);
}

void TimeTiler::runAlone(const HeldJob &S) {
  struct kfe_launch Launch = {};
  std::ranges::copy(S.Counts, Launch.counts);
  Launch.scalars = S.Scalars.data();
  dispatch({S.Loop, Launch, S.Record, 0, S.Counts, S.Arrays, true}, S.Chosen,
           Target);
}

void TimeTiler::plan() {
  Resources Used = collectResources();
  cl_kernel Tiled = worthwhileKernel(Used);
  if (!Tiled) {
    for (const HeldJob &S : Held)
      Pending.emplace_back([this, &S] { runAlone(S); });
    return;
  }
  for (const std::vector<Tile> &Tiles : Tiling.phases())
    if (!Tiles.empty())
      Pending.emplace_back([=, this] { runTiles(Tiles, Tiled, Used); });
}

void TimeTiler::run() {
  if (Pending.empty())
    plan();
  for (; !Pending.empty(); Pending.pop_front())
    Pending.front()();
  Held.clear();
  Tiling.clear();
}
