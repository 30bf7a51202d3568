// Two affine accesses meet when the distance between their addresses,
//
//   (originB + sum(strideB * kB)) - (originA + sum(strideA * kA)),
//
// lies in (-sizeB, sizeA) for some kA and kB. That is a linear inequality in
// bounded integers, which a depth-first search solves exactly. It takes the
// terms by falling stride, and gives each only the values from which the later
// terms can still reach the window, judging by their range and their greatest
// common divisor. For real arrays that leaves one or two values per term.
//
// Where both accesses have the same stride at a parallel level, only the
// difference of the two iteration numbers matters, so they share one term. A
// solution in which no parallel level differs is one iteration meeting itself,
// and the search goes on. After a fixed number of steps it gives up.

#include "runtime/plan/Overlap.h"
#include "runtime/plan/Access.h"
#include <array>
#include <numeric>

using namespace kfe::runtime;

namespace {

using Wide = __int128;

constexpr unsigned MaxSteps = 512, MaxTerms = 24;

Wide divideDown(Wide Value, Wide Divisor) {
  Wide Quotient = Value / Divisor;
  return Quotient - (Quotient * Divisor > Value);
}

class Search {
public:
  Search(const kfe_access &A, const kfe_access &B, uint64_t Levels)
      : Levels(Levels), Low(Wide(A.origin) - B.origin - B.size + 1),
        High(Wide(A.origin) - B.origin + A.size - 1) {
    for (uint64_t I = 0; I < std::max(A.axis_count, B.axis_count); ++I) {
      kfe_axis OfA = I < A.axis_count ? A.axes[I] : kfe_axis{0, 1};
      kfe_axis OfB = I < B.axis_count ? B.axes[I] : kfe_axis{0, 1};
      int Level = I < Levels ? int(I) : -1;
      if (OfA.stride == OfB.stride) {
        add(OfB.stride, 1 - Wide(OfA.count), Wide(OfB.count) - 1, Level);
      } else {
        add(OfA.stride, 1 - Wide(OfA.count), 0, Level);
        add(OfB.stride, 0, Wide(OfB.count) - 1, Level);
      }
    }
    std::sort(Terms.begin(), Terms.begin() + Count,
              [](const Term &X, const Term &Y) { return X.Stride > Y.Stride; });
    Rest[Count] = {0, 0, 0};
    for (unsigned I = Count; I-- > 0;)
      Rest[I] = {Rest[I + 1].Min + Terms[I].Stride * Terms[I].Min,
                 Rest[I + 1].Max + Terms[I].Stride * Terms[I].Max,
                 std::gcd(Rest[I + 1].Divisor, Terms[I].Stride)};
  }

  Overlap run() {
    if (!GaveUp && solve(0, Low, High))
      return Overlap::Conflict;
    return GaveUp ? Overlap::Unknown : Overlap::Independent;
  }

private:
  /// Stride * k for Min <= k <= Max. Sign * k adds to how far B's iteration is
  /// from A's at Level.
  struct Term {
    uint64_t Stride;
    Wide Min, Max;
    int Level, Sign;
  };
  /// What the terms from one position on can add up to.
  struct Reach {
    Wide Min, Max;
    uint64_t Divisor;
  };

  void add(Wide Stride, Wide Min, Wide Max, int Level) {
    if (Min == Max || (Stride == 0 && Level < 0))
      return;
    Term New = Stride < 0 ? Term{uint64_t(-Stride), -Max, -Min, Level, -1}
                          : Term{uint64_t(Stride), Min, Max, Level, 1};
    if (Count == MaxTerms || Max < Min || (Max - Min) >> 62 || New.Stride >> 56)
      GaveUp = true;
    else
      Terms[Count++] = New;
  }

  bool solve(unsigned Position, Wide From, Wide To) {
    const Reach &All = Rest[Position];
    if (To < All.Min || All.Max < From ||
        (All.Divisor > 1 && divideDown(To, All.Divisor) * All.Divisor < From))
      return false;
    if (Position == Count)
      return Levels == 0 || Distance != decltype(Distance){};

    const Term &T = Terms[Position];
    const Reach &Later = Rest[Position + 1];
    Wide First = T.Min, Last = T.Max;
    if (T.Stride) {
      First = std::max(First, -divideDown(Later.Max - From, T.Stride));
      Last = std::min(Last, divideDown(To - Later.Min, T.Stride));
    }
    for (Wide K = First; K <= Last; ++K) {
      if (++Steps > MaxSteps) {
        GaveUp = true;
        return false;
      }
      if (T.Level >= 0)
        Distance[T.Level] += T.Sign * K;
      if (solve(Position + 1, From - K * T.Stride, To - K * T.Stride))
        return true;
      if (T.Level >= 0)
        Distance[T.Level] -= T.Sign * K;
    }
    return false;
  }

  uint64_t Levels;
  Wide Low, High;
  std::array<Term, MaxTerms> Terms;
  std::array<Reach, MaxTerms + 1> Rest;
  std::array<Wide, KFE_MAX_LEVELS> Distance = {};
  unsigned Count = 0, Steps = 0;
  bool GaveUp = false;
};

} // namespace

/// The commonest case: both touch element i of the same array.
static bool takeSameElement(const kfe_access &A, const kfe_access &B) {
  return A.axis_count == 1 && B.axis_count == 1 && A.origin == B.origin &&
         A.axes[0].stride == B.axes[0].stride &&
         A.axes[0].stride >= int64_t(std::max(A.size, B.size));
}

/// Any bounded access is an affine one that touches all of its bounds at once.
static kfe_access asAffine(kfe_access A) {
  if (!has(A, KFE_ACCESS_AFFINE)) {
    A.origin = A.begin;
    A.size = A.end - A.begin;
    A.axis_count = 0;
  }
  return A;
}

Overlap kfe::runtime::overlap(const kfe_access &A, const kfe_access &B,
                              uint64_t Levels) {
  if (!boundsOf(A).meets(boundsOf(B)))
    return Overlap::Independent;
  if (!has(A, KFE_ACCESS_AFFINE) || !has(B, KFE_ACCESS_AFFINE))
    Levels = 0;
  if (Levels == 1 && takeSameElement(A, B))
    return Overlap::Independent;
  Overlap Answer = Search(asAffine(A), asAffine(B), Levels).run();
  return Answer == Overlap::Conflict && !(isCertain(A) && isCertain(B))
             ? Overlap::Unknown
             : Answer;
}
