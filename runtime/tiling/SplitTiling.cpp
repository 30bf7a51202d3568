// This is split tiling, done on addresses. Where two sweeps move through an
// array at the same pace, iteration k of the later conflicts only with the
// earlier's k + Least to k + Most. So each sweep keeps further from a tile's
// ends than those before it, and the tile needs nothing from outside. The
// second phase fills the wedges that this leaves between the tiles.
//
//   last sweep    111122222211111112222221111
//                 111111221111111111122111111
//   first sweep   111111111111111111111111111

#include "runtime/tiling/SplitTiling.h"
#include <cassert>
#include <optional>

using namespace kfe::runtime;

/// More would save little more traffic, and widen the wedges.
constexpr size_t MaxSweeps = 16;
/// Spare tiles let a fast core take over from a slow one. Each adds a wedge, so
/// a tile must be at least WedgesPerSpareTile times as wide as one.
constexpr int64_t MaxTilesPerCore = 4, WedgesPerSpareTile = 16;

namespace {

/// The range of dependence distances between two sweeps, in iterations.
struct Distance {
  int64_t Least, Most;
};

int64_t divideDown(int64_t Value, int64_t Divisor) {
  return Value / Divisor - (Value % Divisor < 0);
}

std::optional<Distance> distanceOf(const SweepAccess &Later,
                                   const SweepAccess &Earlier) {
  auto Step = int64_t(Later.Step);
  if (Step == 0 || Later.Step != Earlier.Step)
    return std::nullopt;
  auto Below = int64_t(Later.First.Begin - Earlier.First.End);
  auto Above = int64_t(Later.First.End - Earlier.First.Begin);
  return Distance{divideDown(Below, Step) + 1, divideDown(Above - 1, Step)};
}

} // namespace

bool SplitTiling::tryAdd(const Sweep &Next) {
  Member New{Next};
  bool SharesAnArray = false;
  for (const Member &Earlier : Members)
    for (const SweepAccess &Theirs : Earlier.Accesses)
      for (const SweepAccess &Own : Next.Accesses) {
        if (!Own.All.meets(Theirs.All))
          continue;
        std::optional<Distance> Conflicts = distanceOf(Own, Theirs);
        SharesAnArray |= Conflicts.has_value();
        if (!Own.Writes && !Theirs.Writes)
          continue;
        if (!Conflicts)
          return false;
        New.Lead = std::max(New.Lead, Earlier.Lead - Conflicts->Least);
        New.Lag = std::max(New.Lag, Earlier.Lag + Conflicts->Most);
      }
  if (!Members.empty()) {
    int64_t Half = Members.front().Count / Cores / 2;
    if (!SharesAnArray || Members.size() == MaxSweeps ||
        New.Lead + New.Lag > Half ||
        std::abs(Next.Count - Members.front().Count) > Half)
      return false;
  }
  Members.push_back(std::move(New));
  return true;
}

std::array<std::vector<Tile>, 2> SplitTiling::phases() const {
  assert(!Members.empty() && "there is nothing to tile");
  int64_t Wedge = 1;
  for (const Member &M : Members)
    Wedge = std::max(Wedge, M.Lead + M.Lag);
  const int64_t Total = Members.front().Count;
  const int64_t Count =
      Cores * std::clamp<int64_t>(Total / (Cores * Wedge * WedgesPerSpareTile),
                                  1, MaxTilesPerCore);
  std::vector<Tile> Tiles(Count), Wedges(Count - 1);
  for (const Member &M : Members) {
    int64_t Done = 0;
    auto Extend = [&](Tile &Next, int64_t End) {
      Next.push_back({Done, std::min(End, M.Count), M.Lag});
      Done = Next.back().End;
    };
    for (int64_t I = 0; I + 1 < Count; ++I) {
      int64_t Border = Total * (I + 1) / Count;
      Extend(Tiles[I], Border - M.Lag);
      Extend(Wedges[I], Border + M.Lead);
    }
    Extend(Tiles.back(), M.Count);
  }
  return {std::move(Tiles), std::move(Wedges)};
}
