// The algorithms with a running total. One launch totals each block, the host
// adds up the blocks, and another launch goes through them again.

#pragma once

#include "support.h"

namespace kfe_stdpar {

/// No power of two, which would put all blocks in one set of a cache.
constexpr long BlockLength = 528;

/// Sets \p Starts to the total before each of \p Blocks blocks, and after the
/// last. They must all be full.
template <typename Value, typename Operation, typename Terms>
void findStarts(long Blocks, Value Total, Operation Combine, Terms Term,
                Value *Starts) {
  kfe_stdpar::for_each(Blocks, [=](long Block) mutable {
    Value Own = Value(Term(Block * BlockLength));
    for (long Step = 1; Step < BlockLength; ++Step)
      Own = Combine(Own, Term(Block * BlockLength + Step));
    Starts[Block + 1] = Own;
  });
  Starts[0] = Total;
  for (long Block = 1; Block <= Blocks; ++Block)
    Starts[Block] = Total = Combine(Total, Starts[Block]);
}

template <bool IsInclusive, typename Value, typename Operation, typename Terms,
          typename Output>
Output scan(long Count, Value Start, Operation Combine, Terms Term, Output To) {
  const long Full = Count / BlockLength;
  const Scratch<Value> Room(Full + 1);
  Value *const Starts = Room.Data;
  findStarts(Full, Start, Combine, Term, Starts);
  // Blocks of one length show KFE that a scan in place is safe.
  for (bool IsLast : {false, true}) {
    const long Skipped = IsLast ? Full : 0,
               Length = IsLast ? Count % BlockLength : BlockLength;
    kfe_stdpar::for_each(IsLast ? Length > 0 : Full, [=](long Block) mutable {
      Value Total = Starts[Skipped + Block];
      for (long Step = 0; Step < Length; ++Step) {
        const long Index = (Skipped + Block) * BlockLength + Step;
        const Value Next = Combine(Total, Term(Index));
        *shifted(To, Index) = IsInclusive ? Next : Total;
        Total = Next;
      }
    });
  }
  return shifted(To, Count);
}

/// Copies the elements whose flag is set, of which there are \p Kept.
template <typename Input, typename Value>
void compact(Input First, long Count, const unsigned char *Flags,
             const long *Starts, Value *To, long Kept) noexcept {
#pragma kfe parallel out(To[0 : Kept])
  for (long Block = 0; Block < divideUp(Count, BlockLength); ++Block) {
    long Next = Starts[Block];
    const long End = std::min((Block + 1) * BlockLength, Count);
    // A store that the next may replace is cheaper than a branch.
    for (long Index = Block * BlockLength, Full = Starts[Block + 1];
         Index < End && Next < Full; Next += Flags[Index++])
      To[Next] = *shifted(First, Index);
  }
}

template <typename Input, typename Output, typename Test>
Output copyIf(Input First, long Count, Output To, Test Holds) {
  const long Blocks = divideUp(Count, BlockLength);
  const Scratch<unsigned char> FlagRoom(Blocks * BlockLength);
  const Scratch<long> Starts(Blocks + 1);
  unsigned char *const Flags = FlagRoom.Data;
  kfe_stdpar::for_each(Blocks * BlockLength, [=](long Index) mutable {
    Flags[Index] = Index < Count && Holds(*shifted(First, Index));
  });
  findStarts(
      Blocks, 0L, std::plus<>(), [=](long Index) { return Flags[Index]; },
      Starts.Data);
  const long Kept = Starts.Data[Blocks];
  if (Kept != 0)
    compact(First, Count, Flags, Starts.Data, std::addressof(*To), Kept);
  return shifted(To, Kept);
}

} // namespace kfe_stdpar

namespace std {

template <typename Policy, typename Input, typename Output, typename Value,
          typename Operation, typename Action>
KFE_OVERLOAD(
    Output,
    kfe_stdpar::Suits<Policy, Input, Output> &&kfe_stdpar::CanTotal<
        Value, invoke_result_t<Action &, decltype(*std::declval<Input>())>>)
transform_exclusive_scan(Policy &&, Input First, Input Last, Output To,
                         Value Start, Operation Combine,
                         Action Act) KFE_PREFERRED {
  return kfe_stdpar::scan<false>(
      Last - First, Start, Combine,
      [=](long Index) mutable {
        return Act(*kfe_stdpar::shifted(First, Index));
      },
      To);
}

template <typename Policy, typename Input, typename Output, typename Operation,
          typename Action, typename Value>
KFE_OVERLOAD(
    Output,
    kfe_stdpar::Suits<Policy, Input, Output> &&kfe_stdpar::CanTotal<
        Value, invoke_result_t<Action &, decltype(*std::declval<Input>())>>)
transform_inclusive_scan(Policy &&, Input First, Input Last, Output To,
                         Operation Combine, Action Act,
                         Value Start) KFE_PREFERRED {
  return kfe_stdpar::scan<true>(
      Last - First, Start, Combine,
      [=](long Index) mutable {
        return Act(*kfe_stdpar::shifted(First, Index));
      },
      To);
}

template <typename Policy, typename Input, typename Output, typename Operation,
          typename Action>
KFE_OVERLOAD(
    Output,
    kfe_stdpar::Suits<Policy, Input, Output> &&kfe_stdpar::IsPlain<
        decay_t<invoke_result_t<Action &, decltype(*std::declval<Input>())>>>)
transform_inclusive_scan(Policy &&Chosen, Input First, Input Last, Output To,
                         Operation Combine, Action Act) KFE_PREFERRED {
  if (First == Last)
    return To;
  const auto Start = Act(*First);
  *To = Start;
  return std::transform_inclusive_scan(Chosen, kfe_stdpar::shifted(First, 1),
                                       Last, kfe_stdpar::shifted(To, 1),
                                       Combine, Act, Start);
}

template <typename Policy, typename Input, typename Output, typename Value,
          typename Operation>
KFE_OVERLOAD(Output,
             kfe_stdpar::Suits<Policy, Input, Output> &&
                 kfe_stdpar::CanTotal<Value, decltype(*std::declval<Input>())>)
exclusive_scan(Policy &&Chosen, Input First, Input Last, Output To, Value Start,
               Operation Combine) KFE_PREFERRED {
  return std::transform_exclusive_scan(Chosen, First, Last, To, Start, Combine,
                                       kfe_stdpar::Identity());
}

template <typename Policy, typename Input, typename Output, typename Value>
KFE_OVERLOAD(Output,
             kfe_stdpar::Suits<Policy, Input, Output> &&
                 kfe_stdpar::CanTotal<Value, decltype(*std::declval<Input>())>)
exclusive_scan(Policy &&Chosen, Input First, Input Last, Output To,
               Value Start) KFE_PREFERRED {
  return std::exclusive_scan(Chosen, First, Last, To, Start, plus<>());
}

template <typename Policy, typename Input, typename Output, typename Operation,
          typename Value>
KFE_OVERLOAD(Output,
             kfe_stdpar::Suits<Policy, Input, Output> &&
                 kfe_stdpar::CanTotal<Value, decltype(*std::declval<Input>())>)
inclusive_scan(Policy &&Chosen, Input First, Input Last, Output To,
               Operation Combine, Value Start) KFE_PREFERRED {
  return std::transform_inclusive_scan(Chosen, First, Last, To, Combine,
                                       kfe_stdpar::Identity(), Start);
}

template <typename Policy, typename Input, typename Output, typename Operation>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>
                         &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
inclusive_scan(Policy &&Chosen, Input First, Input Last, Output To,
               Operation Combine) KFE_PREFERRED {
  return std::transform_inclusive_scan(Chosen, First, Last, To, Combine,
                                       kfe_stdpar::Identity());
}

template <typename Policy, typename Input, typename Output>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>
                         &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Input>>)
inclusive_scan(Policy &&Chosen, Input First, Input Last,
               Output To) KFE_PREFERRED {
  return std::inclusive_scan(Chosen, First, Last, To, plus<>());
}

template <typename Policy, typename Input, typename Output, typename Test>
KFE_OVERLOAD(
    Output,
    kfe_stdpar::Suits<Policy, Input, Output> &&kfe_stdpar::IsContiguous<Output>
        &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Output>>)
copy_if(Policy &&, Input First, Input Last, Output To,
        Test Holds) KFE_PREFERRED {
  return kfe_stdpar::copyIf(First, Last - First, To, Holds);
}

template <typename Policy, typename Input, typename Output, typename Test>
KFE_OVERLOAD(
    Output,
    kfe_stdpar::Suits<Policy, Input, Output> &&kfe_stdpar::IsContiguous<Output>
        &&kfe_stdpar::IsPlain<kfe_stdpar::ValueOf<Output>>)
remove_copy_if(Policy &&, Input First, Input Last, Output To,
               Test Holds) KFE_PREFERRED {
  return kfe_stdpar::copyIf(First, Last - First, To, std::not_fn(Holds));
}

} // namespace std
