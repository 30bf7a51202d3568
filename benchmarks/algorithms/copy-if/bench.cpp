#include "../algorithm.h"

void describe(kfe::bench::Benchmark &B) {
  describeAlgorithm(B, "odd_numbers", 1 << 24);
}
