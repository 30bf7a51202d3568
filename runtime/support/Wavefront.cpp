// This is time skewing, done on addresses. The first sweep runs a slice. Each
// later one then runs as far as it can without touching what an earlier one has
// still to write, or writing what it has still to touch. So every two accesses
// that conflict keep their order.

#include "runtime/support/Wavefront.h"
#include <algorithm>

using namespace kfe::runtime;

/// More would save little more traffic, and trail further behind the first.
constexpr size_t MaxHeld = 12;

static Range restOf(const Stream &S, uint64_t Done) {
  return S.All & Range{S.First.Begin + S.Step * Done, UINT64_MAX};
}

/// Up to which iteration \p Later may run, when \p Earlier has run \p Done.
static uint64_t limitOf(const Sweep &Later, const Sweep &Earlier,
                        uint64_t Done) {
  uint64_t Limit = Later.Count;
  if (Done == Earlier.Count)
    return Limit;
  for (const Stream &Theirs : Earlier.Streams) {
    Range Ahead = restOf(Theirs, Done);
    for (const Stream &Own : Later.Streams) {
      if (!(Own.Writes || Theirs.Writes) ||
          !Ahead.meets(restOf(Own, Later.Done)))
        continue;
      if (Own.Step == 0 || Own.First.End > Ahead.Begin)
        return 0;
      Limit = std::min(Limit, (Ahead.Begin - Own.First.End) / Own.Step + 1);
    }
  }
  return Limit;
}

static bool shareAnArray(const Sweep &A, const Sweep &B) {
  return std::ranges::any_of(A.Streams, [&](const Stream &Own) {
    return std::ranges::any_of(B.Streams, [&](const Stream &Theirs) {
      return Own.Step && Theirs.Step && Own.All.meets(Theirs.All);
    });
  });
}

bool Wavefront::canFollow(const Sweep &Next) const {
  auto Shares = [&](const Sweep &S) { return shareAnArray(Next, S); };
  auto LetsStart = [&](const Sweep &S) {
    return limitOf(Next, S, S.Count / 2) != 0;
  };
  return Held.size() < MaxHeld && std::ranges::any_of(Held, Shares) &&
         std::ranges::all_of(Held, LetsStart);
}

void Wavefront::add(Sweep Next) {
  if (!canFollow(Next))
    run();
  Held.push_back(std::move(Next));
}

void Wavefront::advance(size_t Position) {
  Sweep &S = Held[Position];
  uint64_t End = S.Count;
  if (Held.size() > 1 && End - S.Done > S.SliceLength + S.SliceLength / 2)
    End = S.Done + S.SliceLength;
  for (const Sweep &Earlier : std::span(Held).first(Position))
    End = std::min(End, limitOf(S, Earlier, Earlier.Done));
  if (End != S.Count)
    End -= End % S.Grain;
  if (End > S.Done) {
    S.Run(S.Done, End - S.Done);
    S.Done = End;
  }
}

void Wavefront::run() {
  while (!Held.empty()) {
    for (size_t Position = 0; Position < Held.size(); ++Position)
      advance(Position);
    std::erase_if(Held, [](const Sweep &S) { return S.Done == S.Count; });
  }
}
