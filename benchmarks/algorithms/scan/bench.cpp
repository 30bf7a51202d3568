#include "../algorithm.h"

void describe(kfe::bench::Benchmark &B) {
  describeAlgorithm(B, "running_totals", 1 << 24);
}
