// Running totals of integers.

#include <algorithm>
#include <execution>
#include <numeric>

extern "C" void running_totals(int n, const unsigned *in, unsigned *out) {
  using std::execution::par;
  std::inclusive_scan(par, in, in + n, out);
}
