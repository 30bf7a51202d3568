// The algorithms that sum up a range, or search it.

#pragma once

#include "support.h"

namespace kfe_stdpar {

struct Least {
  long operator()(long Left, long Right) const {
    return Right < Left ? Right : Left;
  }
};

template <typename Operation, typename Value,
          template <typename> typename... Kinds>
constexpr bool IsAnyOf = ((std::is_same_v<Operation, Kinds<void>> ||
                           std::is_same_v<Operation, Kinds<Value>>) ||
                          ...);

/// Whether KFE will see a reduction in `Total = Combine(Total, Term)`.
template <typename Operation, typename Value, typename Term>
constexpr bool isBuiltIn() {
  if constexpr (std::is_arithmetic_v<Value> && std::is_arithmetic_v<Term>)
    return std::is_same_v<decltype(Value() + Term()), Value> &&
           (std::is_same_v<Operation, Least> ||
            IsAnyOf<Operation, Value, std::plus, std::multiplies, std::bit_and,
                    std::bit_or, std::bit_xor>);
  return false;
}

/// A round of a reduction folds this many rows into one. Neighbouring
/// iterations thus read neighbouring elements.
constexpr long FoldedRows = 16;
constexpr long MaxHostTerms = 64;

/// Returns the length of the row.
template <typename Value, typename Operation, typename Terms>
long foldRows(long Count, Operation Combine, Terms Term, Value *Row) {
  const long Width = divideUp(Count, FoldedRows);
  kfe_stdpar::for_each(Width, [=](long Column) mutable {
    Value Total = Value(Term(Column));
    for (long Depth = 1; Depth < FoldedRows; ++Depth)
      if (Depth * Width + Column < Count)
        Total = Combine(Total, Term(Depth * Width + Column));
    Row[Column] = Total;
  });
  return Width;
}

template <typename Value, typename Operation, typename Terms>
Value reduce(long Count, Value Total, Operation Combine, Terms Term) noexcept {
  if constexpr (isBuiltIn<Operation, Value, decltype(Term(0))>()) {
#pragma kfe parallel
    for (long Index = 0; Index < Count; ++Index)
      Total = Combine(Total, Term(Index));
  } else if (Count > 0) {
    const Scratch<Value> Odd(divideUp(Count, FoldedRows)),
        Even(divideUp(Count, FoldedRows * FoldedRows));
    Value *Row = Odd.Data, *Next = Even.Data;
    for (Count = foldRows(Count, Combine, Term, Row); Count > MaxHostTerms;
         std::swap(Row, Next))
      Count = foldRows(
          Count, Combine, [Row](long Index) { return Row[Index]; }, Next);
    for (long Index = 0; Index < Count; ++Index)
      Total = Combine(Total, Row[Index]);
  }
  return Total;
}

/// The first index that passes, or \p Count. Stretches of growing length keep
/// an early match cheap.
template <typename Test> long search(long Count, Test Passes) {
  for (long Begin = 0, Length = 1 << 16; Begin < Count; Length *= 4) {
    const long End = std::min(Begin + Length, Count);
    const long Found = kfe_stdpar::reduce(
        End - Begin, Count, Least(), [=](long Index) mutable {
          return Passes(Begin + Index) ? Begin + Index : Count;
        });
    if (Found != Count)
      return Found;
    Begin = End;
  }
  return std::max(Count, 0L);
}

/// The first or last of the elements that no other is before.
template <bool TakesLast, typename Input, typename Order>
Input extremum(Input First, Input Last, Order IsBefore) {
  struct Entry {
    ValueOf<Input> Element;
    long Index;
  };
  if (First == Last)
    return Last;
  auto Better = [=](const Entry &Left, const Entry &Right) mutable -> Entry {
    if (IsBefore(Right.Element, Left.Element) ||
        (!IsBefore(Left.Element, Right.Element) &&
         (Right.Index < Left.Index) != TakesLast))
      return Right;
    return Left;
  };
  return shifted(
      First, kfe_stdpar::reduce(Last - First, Entry{*First, 0}, Better,
                                [=](long Index) {
                                  return Entry{*shifted(First, Index), Index};
                                })
                 .Index);
}

template <typename Order> struct Reversed {
  template <typename Value>
  bool operator()(const Value &Left, const Value &Right) {
    return IsBefore(Right, Left);
  }
  Order IsBefore;
};

template <typename Input> using Extremes = std::pair<Input, Input>;

} // namespace kfe_stdpar

namespace std {

template <typename Policy, typename Input, typename Value, typename Operation,
          typename Action>
KFE_OVERLOAD(
    Value,
    kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::CanTotal<
        Value, invoke_result_t<Action &, decltype(*std::declval<Input>())>>)
transform_reduce(Policy &&, Input First, Input Last, Value Start,
                 Operation Combine, Action Act) KFE_PREFERRED {
  return kfe_stdpar::reduce(Last - First, Start, Combine,
                            [=](long Index) mutable {
                              return Act(*kfe_stdpar::shifted(First, Index));
                            });
}

template <typename Policy, typename Input, typename Other, typename Value,
          typename Operation, typename Action>
KFE_OVERLOAD(
    Value,
    kfe_stdpar::Suits<Policy, Input, Other> &&kfe_stdpar::CanTotal<
        Value, invoke_result_t<Action &, decltype(*std::declval<Input>()),
                               decltype(*std::declval<Other>())>>)
transform_reduce(Policy &&, Input First, Input Last, Other Second, Value Start,
                 Operation Combine, Action Act) KFE_PREFERRED {
  return kfe_stdpar::reduce(Last - First, Start, Combine,
                            [=](long Index) mutable {
                              return Act(*kfe_stdpar::shifted(First, Index),
                                         *kfe_stdpar::shifted(Second, Index));
                            });
}

template <typename Policy, typename Input, typename Other, typename Value>
KFE_OVERLOAD(
    Value, kfe_stdpar::Suits<Policy, Input, Other> &&kfe_stdpar::IsPlain<Value>)
transform_reduce(Policy &&Chosen, Input First, Input Last, Other Second,
                 Value Start) KFE_PREFERRED {
  return std::transform_reduce(Chosen, First, Last, Second, Start, plus<>(),
                               multiplies<>());
}

template <typename Policy, typename Input, typename Value, typename Operation>
KFE_OVERLOAD(Value,
             kfe_stdpar::Suits<Policy, Input> &&
                 kfe_stdpar::CanTotal<Value, decltype(*std::declval<Input>())>)
reduce(Policy &&Chosen, Input First, Input Last, Value Start,
       Operation Combine) KFE_PREFERRED {
  return std::transform_reduce(Chosen, First, Last, Start, Combine,
                               kfe_stdpar::Identity());
}

template <typename Policy, typename Input, typename Value>
KFE_OVERLOAD(Value,
             kfe_stdpar::Suits<Policy, Input> &&
                 kfe_stdpar::CanTotal<Value, decltype(*std::declval<Input>())>)
reduce(Policy &&Chosen, Input First, Input Last, Value Start) KFE_PREFERRED {
  return std::reduce(Chosen, First, Last, Start, plus<>());
}

template <typename Policy, typename Input>
KFE_OVERLOAD(kfe_stdpar::ValueOf<Input>,
             kfe_stdpar::Suits<Policy, Input>
                 &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
reduce(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  return std::reduce(Chosen, First, Last, kfe_stdpar::ValueOf<Input>());
}

template <typename Policy, typename Input, typename Test>
KFE_OVERLOAD(typename iterator_traits<Input>::difference_type,
             kfe_stdpar::Suits<Policy, Input>)
count_if(Policy &&, Input First, Input Last, Test Holds) KFE_PREFERRED {
  return kfe_stdpar::reduce(
      Last - First, 0L, plus<>(), [=](long Index) mutable {
        return bool(Holds(*kfe_stdpar::shifted(First, Index)));
      });
}

template <typename Policy, typename Input, typename Value>
KFE_OVERLOAD(typename iterator_traits<Input>::difference_type,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsPlain<Value>)
count(Policy &&Chosen, Input First, Input Last,
      const Value &Sought) KFE_PREFERRED {
  return std::count_if(Chosen, First, Last,
                       [=](const auto &Each) { return Each == Sought; });
}

template <typename Policy, typename Input, typename Test>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>)
find_if(Policy &&, Input First, Input Last, Test Holds) KFE_PREFERRED {
  return kfe_stdpar::shifted(
      First, kfe_stdpar::search(Last - First, [=](long Index) mutable {
        return bool(Holds(*kfe_stdpar::shifted(First, Index)));
      }));
}

template <typename Policy, typename Input, typename Test>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>)
find_if_not(Policy &&Chosen, Input First, Input Last,
            Test Holds) KFE_PREFERRED {
  return std::find_if(Chosen, First, Last, std::not_fn(Holds));
}

template <typename Policy, typename Input, typename Value>
KFE_OVERLOAD(Input,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsPlain<Value>)
find(Policy &&, Input First, Input Last, const Value &Sought) KFE_PREFERRED {
  return kfe_stdpar::shifted(
      First, kfe_stdpar::search(Last - First, [=](long Index) mutable {
        return bool(*kfe_stdpar::shifted(First, Index) == Sought);
      }));
}

template <typename Policy, typename Input, typename Test>
KFE_OVERLOAD(bool, kfe_stdpar::Suits<Policy, Input>)
any_of(Policy &&Chosen, Input First, Input Last, Test Holds) KFE_PREFERRED {
  return std::find_if(Chosen, First, Last, Holds) != Last;
}

template <typename Policy, typename Input, typename Test>
KFE_OVERLOAD(bool, kfe_stdpar::Suits<Policy, Input>)
none_of(Policy &&Chosen, Input First, Input Last, Test Holds) KFE_PREFERRED {
  return std::find_if(Chosen, First, Last, Holds) == Last;
}

template <typename Policy, typename Input, typename Test>
KFE_OVERLOAD(bool, kfe_stdpar::Suits<Policy, Input>)
all_of(Policy &&Chosen, Input First, Input Last, Test Holds) KFE_PREFERRED {
  return std::find_if_not(Chosen, First, Last, Holds) == Last;
}

template <typename Policy, typename Input, typename Test>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>)
adjacent_find(Policy &&, Input First, Input Last, Test Holds) KFE_PREFERRED {
  const long Pairs = std::max<long>(Last - First - 1, 0);
  const long Found = kfe_stdpar::search(Pairs, [=](long Index) mutable {
    return bool(Holds(*kfe_stdpar::shifted(First, Index),
                      *kfe_stdpar::shifted(First, Index + 1)));
  });
  return Found == Pairs ? Last : kfe_stdpar::shifted(First, Found);
}

template <typename Policy, typename Input>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>)
adjacent_find(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  return std::adjacent_find(Chosen, First, Last, equal_to<>());
}

template <typename Policy, typename Input, typename Order>
KFE_OVERLOAD(bool, kfe_stdpar::Suits<Policy, Input>)
is_sorted(Policy &&Chosen, Input First, Input Last,
          Order IsBefore) KFE_PREFERRED {
  return std::adjacent_find(Chosen, First, Last,
                            kfe_stdpar::Reversed<Order>{IsBefore}) == Last;
}

template <typename Policy, typename Input>
KFE_OVERLOAD(bool, kfe_stdpar::Suits<Policy, Input>)
is_sorted(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  return std::is_sorted(Chosen, First, Last, less<>());
}

template <typename Policy, typename Input, typename Other, typename Test>
KFE_OVERLOAD(bool,
             kfe_stdpar::Suits<Policy, Input, Other> && !is_same_v<Other, Test>)
equal(Policy &&, Input First, Input Last, Other Second,
      Test Matches) KFE_PREFERRED {
  return kfe_stdpar::search(Last - First, [=](long Index) mutable {
           return bool(!Matches(*kfe_stdpar::shifted(First, Index),
                                *kfe_stdpar::shifted(Second, Index)));
         }) == Last - First;
}

template <typename Policy, typename Input, typename Other>
KFE_OVERLOAD(bool, kfe_stdpar::Suits<Policy, Input, Other>)
equal(Policy &&Chosen, Input First, Input Last, Other Second) KFE_PREFERRED {
  return std::equal(Chosen, First, Last, Second, equal_to<>());
}

template <typename Policy, typename Input, typename Other>
KFE_OVERLOAD(bool, kfe_stdpar::Suits<Policy, Input, Other>)
equal(Policy &&Chosen, Input First, Input Last, Other Second,
      Other End) KFE_PREFERRED {
  return Last - First == End - Second &&
         std::equal(Chosen, First, Last, Second);
}

template <typename Policy, typename Input, typename Order>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>
                        &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
min_element(Policy &&, Input First, Input Last, Order IsBefore) KFE_PREFERRED {
  return kfe_stdpar::extremum<false>(First, Last, IsBefore);
}

template <typename Policy, typename Input, typename Order>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>
                        &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
max_element(Policy &&, Input First, Input Last, Order IsBefore) KFE_PREFERRED {
  return kfe_stdpar::extremum<false>(First, Last,
                                     kfe_stdpar::Reversed<Order>{IsBefore});
}

template <typename Policy, typename Input, typename Order>
KFE_OVERLOAD(kfe_stdpar::Extremes<Input>,
             kfe_stdpar::Suits<Policy, Input>
                 &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
minmax_element(Policy &&, Input First, Input Last,
               Order IsBefore) KFE_PREFERRED {
  return {kfe_stdpar::extremum<false>(First, Last, IsBefore),
          kfe_stdpar::extremum<true>(First, Last,
                                     kfe_stdpar::Reversed<Order>{IsBefore})};
}

template <typename Policy, typename Input>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>
                        &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
min_element(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  return std::min_element(Chosen, First, Last, less<>());
}

template <typename Policy, typename Input>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>
                        &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
max_element(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  return std::max_element(Chosen, First, Last, less<>());
}

template <typename Policy, typename Input>
KFE_OVERLOAD(kfe_stdpar::Extremes<Input>,
             kfe_stdpar::Suits<Policy, Input>
                 &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
minmax_element(Policy &&Chosen, Input First, Input Last) KFE_PREFERRED {
  return std::minmax_element(Chosen, First, Last, less<>());
}

} // namespace std
