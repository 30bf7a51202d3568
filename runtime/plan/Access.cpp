#include "runtime/plan/Access.h"
#include <cstdlib>
#include <tuple>

using namespace kfe::runtime;

/// Rows are listed only if they are few, and wide or far apart.
constexpr uint64_t MaxRows = 1 << 17, MinRowBytes = 64, MinRowDistance = 256;

namespace {

/// An affine access with positive strides, the smallest first.
struct Lattice {
  uint64_t Origin, Width;
  std::vector<kfe_axis> Axes;

  Lattice(const kfe_access &A, Slice Part) : Origin(A.origin), Width(A.size) {
    for (const kfe_axis &Given : axesOf(A)) {
      kfe_axis Axis = Given;
      if (&Given == A.axes) {
        Origin += Axis.stride * Part.First;
        Axis.count = std::min(Axis.count, Part.Count);
      }
      if (Axis.count <= 1 || Axis.stride == 0)
        continue;
      if (Axis.stride < 0)
        Origin += Axis.stride * (Axis.count - 1);
      Axes.push_back({std::abs(Axis.stride), Axis.count});
    }
    std::ranges::sort(Axes, {}, &kfe_axis::stride);
  }

  /// Turns the axes that leave no gaps into width.
  void widenRows() {
    auto Axis = Axes.begin();
    for (; Axis != Axes.end() && uint64_t(Axis->stride) <= Width; ++Axis)
      Width += Axis->stride * (Axis->count - 1);
    Axes.erase(Axes.begin(), Axis);
  }

  std::vector<Range> rows() const {
    std::vector<Range> Rows = {{Origin, Origin + Width}};
    for (kfe_axis Axis : Axes) {
      size_t Block = Rows.size();
      Rows.resize(Block * Axis.count);
      for (size_t I = Block; I < Rows.size(); ++I)
        Rows[I] = Rows[I - Block].shifted(Axis.stride);
    }
    return Rows;
  }
};

} // namespace

Range kfe::runtime::boundsOf(const kfe_access &A, Slice Part) {
  Range Bounds = boundsOf(A);
  if (Bounds.empty() || !has(A, KFE_ACCESS_AFFINE) || A.axis_count == 0 ||
      A.axes[0].count <= Part.Count)
    return Bounds;
  // Wide arithmetic, since a guarded access may formally leave the address
  // space.
  __int128 Low = A.origin + __int128(A.axes[0].stride) * Part.First;
  __int128 High = Low + A.size;
  for (const kfe_axis &Axis : axesOf(A)) {
    uint64_t Count = &Axis == A.axes ? Part.Count : Axis.count;
    (Axis.stride < 0 ? Low : High) += __int128(Axis.stride) * (Count - 1);
  }
  auto Clamp = [&](__int128 Address) {
    return uint64_t(std::clamp<__int128>(Address, Bounds.Begin, Bounds.End));
  };
  return {Clamp(Low), Clamp(High)};
}

Footprint kfe::runtime::footprintOf(const kfe_access &A, Slice Part) {
  Range Bounds = boundsOf(A, Part);
  if (Bounds.empty() || !has(A, KFE_ACCESS_AFFINE))
    return {Bounds, false};
  Lattice L(A, Part);
  L.widenRows();
  uint64_t Rows = 1;
  for (kfe_axis Axis : L.Axes)
    Rows = multiplySaturating(Rows, Axis.count);
  if (Rows == 1)
    return {Bounds, isCertain(A)};
  bool IsSparse = Bounds.size() / Rows >= std::max(MinRowDistance, 2 * L.Width);
  if (!isCertain(A) || Rows > MaxRows || (L.Width < MinRowBytes && !IsSparse))
    return {Bounds, false};
  return {RangeSet(L.rows()) & Bounds, true};
}

static bool moveInStep(const kfe_access &A, const kfe_access &B) {
  return A.array == B.array && A.flags == B.flags &&
         std::ranges::equal(axesOf(A), axesOf(B), [](kfe_axis X, kfe_axis Y) {
           return X.stride == Y.stride && X.count == Y.count;
         });
}

void kfe::runtime::joinFields(std::vector<kfe_access> &Accesses) {
  std::ranges::sort(Accesses, {}, [](const kfe_access &A) {
    return std::tuple(A.array, A.flags, A.origin);
  });
  size_t Kept = 0;
  for (const kfe_access &Next : Accesses) {
    kfe_access *Last = Kept ? &Accesses[Kept - 1] : nullptr;
    if (!Last || !isCertain(Next) || !moveInStep(*Last, Next) ||
        Next.origin > Last->origin + Last->size) {
      Accesses[Kept++] = Next;
      continue;
    }
    Last->size = std::max(Last->size, Next.origin - Last->origin + Next.size);
    Last->begin = std::min(Last->begin, Next.begin);
    Last->end = std::max(Last->end, Next.end);
  }
  Accesses.resize(Kept);
}

bool kfe::runtime::repeatsNoElement(const kfe_access &A) {
  std::vector<kfe_axis> Axes(A.axes, A.axes + A.axis_count);
  auto Step = [](const kfe_axis &Axis) -> uint64_t {
    return std::abs(Axis.stride);
  };
  std::ranges::sort(Axes, {}, Step);
  uint64_t Span = A.size;
  for (const kfe_axis &Axis : Axes) {
    if (Axis.count < 2)
      continue;
    if (Step(Axis) < Span)
      return false;
    Span += Step(Axis) * (Axis.count - 1);
  }
  return true;
}
