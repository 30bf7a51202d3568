#include "../algorithm.h"

void describe(kfe::bench::Benchmark &B) {
  describeAlgorithm(B, "sorted_copy", 1 << 22);
}
