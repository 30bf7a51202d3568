// Sorts a copy of random integers.

#include <algorithm>
#include <execution>
#include <numeric>

extern "C" void sorted_copy(int n, const unsigned *in, unsigned *out) {
  using std::execution::par;
  std::copy(par, in, in + n, out);
  std::sort(par, out, out + n);
}
