// What all the algorithms use.

#pragma once

#include <algorithm>
#include <bits/stl_bvector.h>
#include <deque>
#include <functional>
#include <iterator>
#include <memory>
#include <numeric>
#include <type_traits>

namespace kfe_stdpar {

template <typename Policy>
constexpr bool IsParallel =
    std::is_same_v<std::decay_t<Policy>, std::execution::parallel_policy> ||
    std::is_same_v<std::decay_t<Policy>,
                   std::execution::parallel_unsequenced_policy>;

template <typename Iterator>
using ValueOf = typename std::iterator_traits<Iterator>::value_type;

template <typename Iterator>
Iterator shifted(const Iterator &First, long Count) {
  return First +
         typename std::iterator_traits<Iterator>::difference_type(Count);
}

/// A deque is in pieces, and the elements of a vector<bool> share their words.
template <typename Iterator, typename = void>
constexpr bool IsIndexable = false;
template <typename Iterator>
constexpr bool IsIndexable<
    Iterator, std::void_t<ValueOf<Iterator>,
                          decltype(*(std::declval<const Iterator &>() + 1)),
                          decltype(long(std::declval<const Iterator &>() -
                                        std::declval<const Iterator &>()))>> =
    !std::is_base_of_v<std::_Bit_iterator_base, Iterator>;
template <typename... Types>
constexpr bool IsIndexable<std::_Deque_iterator<Types...>, void> = false;
template <typename Iterator>
constexpr bool IsIndexable<std::reverse_iterator<Iterator>, void> =
    IsIndexable<Iterator>;

template <typename Iterator> constexpr bool IsContiguous = false;
template <typename Value> constexpr bool IsContiguous<Value *> = true;
template <typename Value, typename Container>
constexpr bool IsContiguous<__gnu_cxx::__normal_iterator<Value *, Container>> =
    true;

template <typename Value>
constexpr bool IsPlain =
    std::is_trivially_copyable_v<Value> && std::is_copy_assignable_v<Value>;

/// Whether a partial result of type \p Value can start from one \p Term.
template <typename Value, typename Term>
constexpr bool CanTotal =
    IsPlain<Value> && std::is_constructible_v<Value, Term>;

template <typename Policy, typename... Iterators>
constexpr bool Suits = IsParallel<Policy> && (IsIndexable<Iterators> && ...);

/// Room for plain values. KFE uploads none of it, and drops it at the end.
template <typename Value> class Scratch {
public:
  explicit Scratch(long Count)
      : Data(std::allocator<Value>().allocate(Count)), Count(Count) {}
  Scratch(const Scratch &) = delete;
  ~Scratch() { std::allocator<Value>().deallocate(Data, Count); }

  Value *const Data;

private:
  const long Count;
};

constexpr long divideUp(long Count, long Size) {
  return (Count + Size - 1) / Size;
}

/// As in the library, an exception ends the program.
template <typename Action> void for_each(long Count, Action Act) noexcept {
#pragma kfe parallel
  for (long Index = 0; Index < Count; ++Index)
    Act(Index);
}

struct Identity {
  template <typename Value> Value operator()(const Value &Same) const {
    return Same;
  }
};

} // namespace kfe_stdpar

// An overload has the library's own parameters, so the attribute makes it win.
#define KFE_OVERLOAD(Result, ...) std::enable_if_t<(__VA_ARGS__), Result>
#define KFE_PREFERRED __attribute__((enable_if(true, "")))
