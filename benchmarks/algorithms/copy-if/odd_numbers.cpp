// Keeps the odd numbers, in their order.

#include <algorithm>
#include <execution>
#include <numeric>

extern "C" void odd_numbers(int n, const unsigned *in, unsigned *out) {
  using std::execution::par;
  std::copy_if(par, in, in + n, out, [](unsigned x) { return x % 2 != 0; });
}
