// Helpers see the results whether or not the last launch went to the device.

// RUN: clang++ -w %s -o %t && %t > %t.expected
// RUN: kfe-c++ -O0 -g %s -o %t
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy %t | diff %t.expected -
// RUN: kfe-c++ -O2 -g %s -o %t
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy %t | diff %t.expected -

#include <cstdio>
#include <cstdlib>
#include <vector>

struct Large {
  long fields[9];
};

static Large byValue(Large large, const int *p) {
  large.fields[8] += p[900];
  return large;
}

static int throwIfOdd(const int *p) {
  if (p[5] % 2)
    throw p[6];
  return p[7];
}

[[noreturn]] static void finish(const int *p) {
  std::printf("%d\n", p[77]);
  std::exit(0);
}

int main() {
  std::vector<int> numbers(3000, 1);
  int *p = numbers.data();
  Large large{};
  for (int step = 0; step < 9; step++) {
#pragma kfe parallel if (step % 3)
    for (int i = 0; i < 3000; i++)
      p[i] = (p[i] * 3 + i + step) % 1009;
    large = byValue(large, p);
    try {
      std::printf("%d %ld\n", throwIfOdd(p), large.fields[8]);
    } catch (int thrown) {
      std::printf("caught %d %d\n", thrown, p[2999]);
    }
  }
  finish(p);
}
