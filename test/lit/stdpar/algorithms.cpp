// Each kind of algorithm agrees with its sequential form, at sizes on both sides
// of its blocks.

// RUN: kfe-c++ -std=c++17 -O1 -Werror -Wno-deprecated --offload-stdpar %s -o %t
// RUN: env KFE_OFFLOAD=off %t
// RUN: env KFE_OFFLOAD=require %t
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t

#include <algorithm>
#include <cassert>
#include <execution>
#include <numeric>
#include <vector>

/// `Times * x + Plus`. Composition does not commute.
struct Affine {
  unsigned Times, Plus;
  bool operator==(const Affine &Other) const {
    return Times == Other.Times && Plus == Other.Plus;
  }
};
using List = std::vector<Affine>;

/// \p Call gets the policy, or none, and a copy of \p Input.
template <typename Action> static void compare(const List &Input, Action Call) {
  List Expected = Input, Found = Input;
  auto Policy = std::execution::par;
  assert(Call(Expected) == Call(Found, Policy) && Expected == Found);
}

#define SAME(...)                                                              \
  compare(Input, [&](List &All, auto &...Policy) {                             \
    [[maybe_unused]] auto First = All.begin(), Last = All.end();               \
    return __VA_ARGS__;                                                        \
  })

int main() {
  auto Then = [](Affine F, Affine G) {
    return Affine{F.Times * G.Times, F.Plus * G.Times + G.Plus};
  };
  auto Both = [](Affine F, Affine G) {
    return Affine{F.Times * G.Times, F.Plus + G.Plus};
  };
  auto Less = [](const Affine &F, const Affine &G) { return F.Plus < G.Plus; };
  auto IsRare = [](const Affine &F) { return F.Times % 70001 == 70000; };
  auto IsEven = [](const Affine &F) { return F.Plus % 2 == 0; };
  for (unsigned Count : {0, 1, 17, 528, 1100, 90001}) {
    List Input(Count);
    for (unsigned I = 0; I < Count; ++I)
      Input[I] = {2 * I + 1, I * 2654435761U >> 26};
    SAME(std::reverse(Policy..., First, Last), 0);
    SAME(std::reduce(Policy..., First, Last, Affine{3, 4}, Both));
    SAME(std::count_if(Policy..., First, Last, IsEven));
    SAME(std::find_if(Policy..., First, Last, IsRare) - First);
    SAME(std::minmax_element(Policy..., First, Last, Less).first - First);
    SAME(std::minmax_element(Policy..., First, Last, Less).second - First);
    SAME(std::inclusive_scan(Policy..., First, Last, First, Then) - First);
    SAME(std::exclusive_scan(Policy..., Input.begin(), Input.end(), First,
                             Affine{3, 4}, Then) -
         First);
    SAME(std::copy_if(Policy..., Input.begin(), Input.end(), First, IsEven) -
         First);
    SAME(std::stable_sort(Policy..., First, Last, Less),
         std::is_sorted(Policy..., First, Last, Less));
  }
}
