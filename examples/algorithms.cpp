// Finds primes, and the widest gap between them. Build with --offload-stdpar.

#include <algorithm>
#include <cstdio>
#include <execution>
#include <numeric>
#include <ranges>
#include <vector>

int main() {
  using std::execution::par;
  const auto Numbers = std::views::iota(2, 200000);
  std::vector<int> Primes(Numbers.size());
  const auto End = std::copy_if(
      par, Numbers.begin(), Numbers.end(), Primes.begin(), [](int Number) {
        for (int Factor = 2; Factor * Factor <= Number; ++Factor)
          if (Number % Factor == 0)
            return false;
        return true;
      });

  std::vector<int> Gaps(End - Primes.begin());
  std::adjacent_difference(par, Primes.begin(), End, Gaps.begin());
  const auto Widest = std::max_element(par, Gaps.begin(), Gaps.end());
  std::printf("%zu primes; a gap of %d before %d\n", Gaps.size(), *Widest,
              Primes[Widest - Gaps.begin()]);
}
