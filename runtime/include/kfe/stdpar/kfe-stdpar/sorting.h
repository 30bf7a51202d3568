// A stable merge sort. A binary search tells each iteration where its piece of
// a merged run begins, so the last round is as parallel as the first.

#pragma once

#include "support.h"

namespace kfe_stdpar {

constexpr long MaxPiece = 512;

/// A place in the merging of a pair of sorted runs.
template <typename Value, typename Order> class Cursor {
public:
  Cursor(const Value *From, long Count, long Width, long Begin, Order &IsBefore)
      : From(From), IsBefore(IsBefore), Next(Begin) {
    const long Pair = Begin & -(2 * Width);
    Middle = std::min(Pair + Width, Count);
    End = std::min(Middle + Width, Count);
    Left = std::max(Pair, Begin - (End - Middle));
    for (long Limit = std::min(Begin, Middle); Left < Limit;) {
      const long Guess = Left + (Limit - Left) / 2;
      if (IsBefore(From[Middle + Begin - Guess - 1], From[Guess]))
        Limit = Guess;
      else
        Left = Guess + 1;
    }
  }

  /// Clamped loads and arithmetic on flags leave no branch to mispredict.
  void step(Value *To) {
    if (Next >= End)
      return;
    const long Right = Middle + Next - Left;
    const bool Overtakes = IsBefore(From[std::min(Right, End - 1)],
                                    From[std::min(Left, Middle - 1)]);
    const long TakesRight = (Left == Middle) | ((Right < End) & Overtakes);
    To[Next++] = From[Left + ((Right - Left) & -TakesRight)];
    Left += 1 - TakesRight;
  }

private:
  const Value *From;
  Order &IsBefore;
  long Next, Left, Middle, End;
};

/// Merges each pair of sorted runs of \p Width elements. A step waits for the
/// last one's loads, so an iteration overlaps two pieces.
template <typename Value, typename Order>
void merge(const Value *From, Value *To, long Count, long Width,
           Order IsBefore) noexcept {
  const long Piece = std::min(2 * Width, MaxPiece);
#pragma kfe parallel in(From[0 : Count])out(To[0 : Count])
  for (long Index = 0; Index < divideUp(Count, 2 * Piece); ++Index) {
    const long Begin = 2 * Index * Piece;
    Cursor One(From, Count, Width, Begin, IsBefore),
        Another(From, Count, Width, std::min(Begin + Piece, Count), IsBefore);
    for (long Step = 0; Step < Piece; ++Step) {
      One.step(To);
      Another.step(To);
    }
  }
}

template <typename Value, typename Order>
void sort(Value *Data, long Count, Order IsBefore) {
  const Scratch<Value> Spare(Count);
  Value *From = Data, *To = Spare.Data;
  for (long Width = 1; Width < Count; Width *= 2, std::swap(From, To))
    kfe_stdpar::merge(From, To, Count, Width, IsBefore);
  if (From != Data)
    kfe_stdpar::for_each(Count, [=](long Index) { Data[Index] = From[Index]; });
}

template <typename Policy, typename Input, typename Order>
constexpr bool CanSort =
    Suits<Policy, Input> && IsContiguous<Input> && IsPlain<ValueOf<Input>> &&
    std::is_invocable_v<Order &, const ValueOf<Input> &,
                        const ValueOf<Input> &>;

} // namespace kfe_stdpar

namespace std {

template <typename Policy, typename Input, typename Order>
KFE_OVERLOAD(void, kfe_stdpar::CanSort<Policy, Input, Order>)
stable_sort(Policy &&, Input First, Input Last, Order IsBefore) KFE_PREFERRED {
  if (First != Last)
    kfe_stdpar::sort(std::addressof(*First), Last - First, IsBefore);
}

template <typename Policy, typename Input>
KFE_OVERLOAD(void,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsContiguous<Input>
                 &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
stable_sort(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  std::stable_sort(Chosen, First, Last, less<>());
}

template <typename Policy, typename Input, typename Order>
KFE_OVERLOAD(void, kfe_stdpar::CanSort<Policy, Input, Order>)
sort(Policy &&Chosen, Input First, Input Last, Order IsBefore) KFE_PREFERRED {
  std::stable_sort(Chosen, First, Last, IsBefore);
}

template <typename Policy, typename Input>
KFE_OVERLOAD(void,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsContiguous<Input>
                 &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
sort(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  std::stable_sort(Chosen, First, Last, less<>());
}

} // namespace std
