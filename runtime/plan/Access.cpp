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

  /// Turns the axes that leave no gaps, or none over \p MaxGap, into width.
  void widenRows(uint64_t MaxGap = 0) {
    auto Axis = Axes.begin();
    for (; Axis != Axes.end() && uint64_t(Axis->stride) <= Width + MaxGap;
         ++Axis)
      Width += Axis->stride * (Axis->count - 1);
    Axes.erase(Axes.begin(), Axis);
  }

  uint64_t rowCount() const {
    uint64_t Rows = 1;
    for (kfe_axis Axis : Axes)
      Rows = multiplySaturating(Rows, Axis.count);
    return Rows;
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
  const uint64_t Rows = L.rowCount();
  if (Rows == 1)
    return {Bounds, isCertain(A)};
  bool IsSparse = Bounds.size() / Rows >= std::max(MinRowDistance, 2 * L.Width);
  if (!isCertain(A) || Rows > MaxRows || (L.Width < MinRowBytes && !IsSparse))
    return {Bounds, false};
  return {RangeSet(L.rows()) & Bounds, true};
}

bool kfe::runtime::touchesMostPages(const kfe_access &A) {
  constexpr uint64_t PageBytes = 4096;
  if (!isCertain(A))
    return false;
  Lattice L(A, {0, UINT64_MAX});
  L.widenRows(PageBytes);
  return multiplySaturating(L.rowCount(), L.Width) > boundsOf(A).size() / 2;
}

static bool haveSameAxes(const kfe_access &A, const kfe_access &B) {
  return std::ranges::equal(axesOf(A), axesOf(B), [](kfe_axis X, kfe_axis Y) {
    return X.stride == Y.stride && X.count == Y.count;
  });
}

static bool moveInStep(const kfe_access &A, const kfe_access &B) {
  return A.array == B.array && A.flags == B.flags && haveSameAxes(A, B);
}

void kfe::runtime::joinFields(std::vector<kfe_access> &Accesses) {
  for (kfe_access &A : Accesses)
    A.flags &= ~KFE_ACCESS_MAY_COINCIDE;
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
  uint64_t Span = A.size;
  for (kfe_axis Axis : Lattice(A, {0, UINT64_MAX}).Axes) {
    if (uint64_t(Axis.stride) < Span)
      return false;
    Span += Axis.stride * (Axis.count - 1);
  }
  return std::ranges::none_of(axesOf(A), [](kfe_axis Axis) {
    return Axis.stride == 0 && Axis.count > 1;
  });
}

bool kfe::runtime::coincide(const kfe_access &A, const kfe_access &B) {
  constexpr uint64_t Needed = KFE_ACCESS_MAY_COINCIDE | KFE_ACCESS_AFFINE;
  return has(A, Needed) && has(B, Needed) && A.origin == B.origin &&
         A.size == B.size && haveSameAxes(A, B) && repeatsNoElement(A);
}
