// The algorithms whose elements have nothing to do with each other.

#pragma once

#include "support.h"

namespace std {

template <typename Policy, typename Input, typename Action>
KFE_OVERLOAD(void, kfe_stdpar::Suits<Policy, Input>)
for_each(Policy &&, Input First, Input Last, Action Act) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    Act(*kfe_stdpar::shifted(First, Index));
  });
}

template <typename Policy, typename Input, typename Size, typename Action>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>)
for_each_n(Policy &&Chosen, Input First, Size Count, Action Act) KFE_PREFERRED {
  const Input Last = kfe_stdpar::shifted(First, std::max<long>(Count, 0));
  std::for_each(Chosen, First, Last, Act);
  return Last;
}

template <typename Policy, typename Input, typename Output, typename Action>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
transform(Policy &&, Input First, Input Last, Output To,
          Action Act) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    *kfe_stdpar::shifted(To, Index) = Act(*kfe_stdpar::shifted(First, Index));
  });
  return kfe_stdpar::shifted(To, Last - First);
}

template <typename Policy, typename Input, typename Other, typename Output,
          typename Action>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Other, Output>)
transform(Policy &&, Input First, Input Last, Other Second, Output To,
          Action Act) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    *kfe_stdpar::shifted(To, Index) = Act(*kfe_stdpar::shifted(First, Index),
                                          *kfe_stdpar::shifted(Second, Index));
  });
  return kfe_stdpar::shifted(To, Last - First);
}

template <typename Policy, typename Input, typename Value>
KFE_OVERLOAD(
    void, kfe_stdpar::Suits<Policy, Input> &&is_copy_constructible_v<Value> &&
              !is_array_v<Value>)
fill(Policy &&, Input First, Input Last, const Value &With) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    *kfe_stdpar::shifted(First, Index) = With;
  });
}

template <typename Policy, typename Input, typename Size, typename Value>
KFE_OVERLOAD(Input, kfe_stdpar::Suits<Policy, Input>)
fill_n(Policy &&Chosen, Input First, Size Count,
       const Value &With) KFE_PREFERRED {
  const Input Last = kfe_stdpar::shifted(First, std::max<long>(Count, 0));
  std::fill(Chosen, First, Last, With);
  return Last;
}

template <typename Policy, typename Input, typename Action>
KFE_OVERLOAD(void, kfe_stdpar::Suits<Policy, Input>)
generate(Policy &&, Input First, Input Last, Action Act) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    *kfe_stdpar::shifted(First, Index) = Act();
  });
}

template <typename Policy, typename Input, typename Output>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
copy(Policy &&, Input First, Input Last, Output To) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    *kfe_stdpar::shifted(To, Index) = *kfe_stdpar::shifted(First, Index);
  });
  return kfe_stdpar::shifted(To, Last - First);
}

template <typename Policy, typename Input, typename Size, typename Output>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
copy_n(Policy &&Chosen, Input First, Size Count, Output To) KFE_PREFERRED {
  return std::copy(Chosen, First,
                   kfe_stdpar::shifted(First, std::max<long>(Count, 0)), To);
}

template <typename Policy, typename Input, typename Output>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
move(Policy &&, Input First, Input Last, Output To) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    *kfe_stdpar::shifted(To, Index) =
        std::move(*kfe_stdpar::shifted(First, Index));
  });
  return kfe_stdpar::shifted(To, Last - First);
}

template <typename Policy, typename Input, typename Output>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
swap_ranges(Policy &&, Input First, Input Last, Output To) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    std::iter_swap(kfe_stdpar::shifted(First, Index),
                   kfe_stdpar::shifted(To, Index));
  });
  return kfe_stdpar::shifted(To, Last - First);
}

template <typename Policy, typename Input, typename Test, typename Value>
KFE_OVERLOAD(void,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsPlain<Value>)
replace_if(Policy &&, Input First, Input Last, Test Holds,
           const Value &With) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    if (Holds(*kfe_stdpar::shifted(First, Index)))
      *kfe_stdpar::shifted(First, Index) = With;
  });
}

template <typename Policy, typename Input, typename Value>
KFE_OVERLOAD(void,
             kfe_stdpar::Suits<Policy, Input> &&kfe_stdpar::IsPlain<Value>)
replace(Policy &&, Input First, Input Last, const Value &Old,
        const Value &With) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    if (*kfe_stdpar::shifted(First, Index) == Old)
      *kfe_stdpar::shifted(First, Index) = With;
  });
}

template <typename Policy, typename Input>
KFE_OVERLOAD(void, kfe_stdpar::Suits<Policy, Input>)
reverse(Policy &&, Input First, Input Last) KFE_PREFERRED {
  kfe_stdpar::for_each((Last - First) / 2, [=](long Index) mutable {
    std::iter_swap(kfe_stdpar::shifted(First, Index),
                   kfe_stdpar::shifted(Last, -1 - Index));
  });
}

template <typename Policy, typename Input, typename Output>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
reverse_copy(Policy &&, Input First, Input Last, Output To) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    *kfe_stdpar::shifted(To, Index) = *kfe_stdpar::shifted(Last, -1 - Index);
  });
  return kfe_stdpar::shifted(To, Last - First);
}

template <typename Policy, typename Input, typename Output, typename Action>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
adjacent_difference(Policy &&, Input First, Input Last, Output To,
                    Action Act) KFE_PREFERRED {
  kfe_stdpar::for_each(Last - First, [=](long Index) mutable {
    if (Index == 0)
      *To = *First;
    else
      *kfe_stdpar::shifted(To, Index) =
          Act(*kfe_stdpar::shifted(First, Index),
              *kfe_stdpar::shifted(First, Index - 1));
  });
  return kfe_stdpar::shifted(To, Last - First);
}

template <typename Policy, typename Input, typename Output>
KFE_OVERLOAD(Output, kfe_stdpar::Suits<Policy, Input, Output>)
adjacent_difference(Policy &&Chosen, Input First, Input Last,
                    Output To) KFE_PREFERRED {
  return std::adjacent_difference(Chosen, First, Last, To, minus<>());
}

} // namespace std
