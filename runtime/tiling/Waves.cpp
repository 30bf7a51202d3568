#include "runtime/tiling/Waves.h"
#include "runtime/tiling/WaveKernel.h"

using namespace kfe::runtime;

/// Tiling this much saves the time that loading a cached program takes.
constexpr uint64_t RepayingBytes = 256 << 20;

template <typename T>
static size_t positionOf(const T &Wanted, const std::vector<T> &List) {
  return std::ranges::find(List, Wanted) - List.begin();
}

void Waves::hold(const Sweep &Pass, const Job &J, const Choice &Chosen) {
  if (!Pending.empty() || J.FlushesSubnormals != FlushesSubnormals ||
      !Front.tryAdd(Pass)) {
    Target.catchUp();
    Front.tryAdd(Pass);
  }
  FlushesSubnormals = J.FlushesSubnormals;
  Held.push_back({J.Loop,
                  J.Record,
                  Chosen,
                  J.Counts,
                  J.Arrays,
                  {J.Launch.scalars, J.Launch.scalars + J.Loop.scalar_count},
                  Pass});
  Target.postpone([this] { run(); });
}

Waves::Cast Waves::cast() const {
  // A wave may start at any loop of a time step, and should get one program.
  std::vector<const Step *> Steps;
  Steps.reserve(Held.size());
  for (const Step &S : Held)
    Steps.push_back(&S);
  std::ranges::sort(Steps, {}, [](const Step *S) {
    return std::pair(S->Loop.line, &S->Loop);
  });
  Cast Members;
  for (const Step *S : Steps) {
    if (!std::ranges::count(Members.Programs, &S->Chosen.Program)) {
      Members.Programs.push_back(&S->Chosen.Program);
      Members.Variants.push_back(&S->Chosen.Variant);
      Members.Records.push_back(&S->Record);
    }
    for (const JobArray &Array : S->Arrays)
      if (!std::ranges::count(Members.Buffers, Array.Buffer))
        Members.Buffers.push_back(Array.Buffer);
  }
  return Members;
}

/// Null unless the held loops repeat, and have swept enough to repay a program.
cl_kernel Waves::worthwhileKernel(const Cast &Members) {
  if (Held.size() < 2 * Members.Programs.size() ||
      Members.Buffers.size() > WaveBuffers)
    return nullptr;
  History &Past = Histories[Members.Programs];
  for (const Step &S : Held)
    Past.BytesSwept += S.Pass.Bytes;
  if (Past.BytesSwept < RepayingBytes)
    return nullptr;
  if (!Past.Wave) {
    kfe_kernel Kernel = {};
    Kernel.name = WaveKernelName;
    Past.Wave = &Built.get(waveSources(Members.Variants), {&Kernel, 1},
                           {FlushesSubnormals, {LaunchShape(Geometry())}},
                           *Members.Records.front());
  }
  return Past.Wave->Failure.empty() ? Past.Wave->Kernels.front().Handle.get()
                                    : nullptr;
}

std::vector<uint64_t> Waves::tableFor(std::span<const Tile> Tiles,
                                      const Cast &Members) const {
  const size_t CallsBegin = 2 + Tiles.size() * (2 + 4 * Held.size());
  std::vector<uint64_t> Calls, CallOfStep;
  int64_t SliceLength = 1;
  for (const Step &S : Held) {
    SliceLength = std::max(SliceLength, S.Pass.SliceLength);
    CallOfStep.push_back(CallsBegin + Calls.size());
    Calls.push_back(positionOf(&S.Chosen.Program, Members.Programs));
    for (const kfe_parameter &P : parametersOf(*S.Chosen.Variant.kernels))
      if (P.kind == KFE_PARAM_BUFFER)
        Calls.push_back(positionOf(S.Arrays[P.index].Buffer, Members.Buffers));
      else if (P.kind == KFE_PARAM_OFFSET)
        Calls.push_back(S.Arrays[P.index].Offset);
      else
        Calls.push_back(isScalar(P) ? S.Scalars[P.index] : S.Counts[P.index]);
  }

  std::vector<uint64_t> Table = {Held.size(), uint64_t(SliceLength)};
  auto Append = [&](auto... Words) { (Table.push_back(Words), ...); };
  for (const Tile &T : Tiles) {
    int64_t First = INT64_MAX, Limit = 0;
    for (const Stretch &S : T) {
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

void Waves::runTiles(std::span<const Tile> Tiles, cl_kernel Wave,
                     const Cast &Members) {
  Owned<cl_mem> Table =
      Target.constant(tableFor(Tiles, Members), *Members.Records.front());
  std::vector<cl_mem> Arguments = Members.Buffers;
  Arguments.insert(Arguments.begin(), Table.get());
  Arguments.resize(1 + WaveBuffers);
  for (cl_uint Position = 0; Position < Arguments.size(); ++Position)
    KFE_CL(clSetKernelArg, Wave, Position, sizeof(cl_mem),
           static_cast<const void *>(&Arguments[Position]));
  Target.run(Wave, {.Groups = {Tiles.size(), 1, 1}}, Members.Records);
}

void Waves::runAlone(const Step &S) {
  struct kfe_launch Launch = {};
  std::ranges::copy(S.Counts, Launch.counts);
  Launch.scalars = S.Scalars.data();
  dispatch({S.Loop, Launch, S.Record, 0, S.Counts, S.Arrays, true}, S.Chosen,
           Target);
}

void Waves::plan() {
  Cast Members = cast();
  cl_kernel Wave = worthwhileKernel(Members);
  if (!Wave) {
    for (const Step &S : Held)
      Pending.emplace_back([this, &S] { runAlone(S); });
    return;
  }
  for (const std::vector<Tile> &Tiles : Front.phases())
    if (!Tiles.empty())
      Pending.emplace_back([=, this] { runTiles(Tiles, Wave, Members); });
}

void Waves::run() {
  if (Pending.empty())
    plan();
  for (; !Pending.empty(); Pending.pop_front())
    Pending.front()();
  Held.clear();
  Front.clear();
}
