// A stable merge sort. A binary search tells each iteration where its piece of
// a merged run begins, so the last round is as parallel as the first.

#pragma once

#include "support.h"

namespace kfe_stdpar {

constexpr long MaxPiece = 512;

/// Merges each pair of sorted runs of \p Width elements.
template <typename Value, typename Order>
void merge(const Value *From, Value *To, long Count, long Width,
           Order IsBefore) noexcept {
  const long Piece = std::min(2 * Width, MaxPiece);
#pragma kfe parallel in(From[0 : Count])out(To[0 : Count])
  for (long Index = 0; Index < divideUp(Count, Piece); ++Index) {
    const long Begin = Index * Piece, Pair = Begin & -(2 * Width);
    const long Middle = std::min(Pair + Width, Count),
               End = std::min(Middle + Width, Count);
    long Left = std::max(Pair, Begin - (End - Middle));
    for (long Limit = std::min(Begin, Middle); Left < Limit;) {
      const long Guess = Left + (Limit - Left) / 2;
      if (IsBefore(From[Middle + Begin - Guess - 1], From[Guess]))
        Limit = Guess;
      else
        Left = Guess + 1;
    }
    long Right = Middle + Begin - Left;
    // Clamped loads and arithmetic on flags leave no branch to mispredict.
    for (long Next = Begin; Next < std::min(Begin + Piece, Count); ++Next) {
      const bool Overtakes = IsBefore(From[std::min(Right, End - 1)],
                                      From[std::min(Left, Middle - 1)]);
      const long TakesRight = (Left == Middle) | ((Right < End) & Overtakes);
      To[Next] = From[Left + ((Right - Left) & -TakesRight)];
      Right += TakesRight;
      Left += 1 - TakesRight;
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

} // namespace kfe_stdpar

namespace std {

template <typename Policy, typename Input, typename Order>
KFE_OVERLOAD(void,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsContiguous<Input>
                 &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>> &&
                     is_invocable_v<Order &, const kfe_stdpar::ValueOf<Input> &,
                                    const kfe_stdpar::ValueOf<Input> &>)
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
KFE_OVERLOAD(void,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsContiguous<Input>
                 &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>> &&
                     is_invocable_v<Order &, const kfe_stdpar::ValueOf<Input> &,
                                    const kfe_stdpar::ValueOf<Input> &>)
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
