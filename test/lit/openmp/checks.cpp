// A check costs nothing until it fires, and then acts as it would have.
// RUN: kfe-c++ -O2 -Werror --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=require %t -1 -1 2>&1 | FileCheck %s --check-prefixes=CHECK,QUIET
// RUN: env KFE_OFFLOAD=prefer %t 617 -1 2>&1 | FileCheck %s --check-prefixes=CHECK,MESSAGE
// RUN: env KFE_OFFLOAD=prefer KFE_MEMORY=copy %t 617 -1 2>&1 | FileCheck %s --check-prefixes=CHECK,MESSAGE
// RUN: env KFE_OFFLOAD=require %t -1 42 2> %t.err; test $? = 7
// RUN: FileCheck %s --check-prefix=FATAL < %t.err

// QUIET-NOT: odd
// MESSAGE: odd value at 617
// MESSAGE-NOT: odd
// CHECK: total 1000
// FATAL: bad value -42

#include <cstdio>
#include <cstdlib>
#include <vector>

static int validated(int value) {
  if (value < 0) {
    std::fprintf(stderr, "bad value %d\n", value);
    std::exit(7);
  }
  return value;
}

int main(int, char **arguments) {
  int odd = std::atoi(arguments[1]), bad = std::atoi(arguments[2]);
  std::vector<int> x(1000), y(1000);
  if (odd >= 0)
    x[odd] = 1;
  if (bad >= 0)
    x[bad] = -bad;
  // If a launch that is given up were not undone, it would count twice.
#pragma omp parallel for
  for (int i = 0; i < 1000; i++) {
    y[i]++;
    if (x[i] % 2)
      std::fprintf(stderr, "odd value at %d\n", i);
  }
  int total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < 1000; i++)
    total += y.at(i) + validated(x[i]) / 2;
  std::printf("total %d\n", total);
}
