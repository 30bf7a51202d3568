// Results come back for code behind a stream, and for a second mapping.
//
// RUN: clang++ -w %{flags} %s -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-c++ -O2 %{flags} %s -o %t
// RUN: env KFE_OFFLOAD=prefer %t 2> %t.err | diff %t.expected -
// RUN: env KFE_OFFLOAD=prefer KFE_MEMORY=copy %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --implicit-check-not=kfe: < %t.err
// CHECK: kfe: warning: {{.*}} through one mapping and uses it through another

#include "loops.h"
#include <iostream>
#include <sys/mman.h>
#include <unistd.h>

constexpr long N = 1 << 16;
static unsigned *Data, Seen;

struct Spy : std::streambuf {
  int overflow(int Letter) override {
    Seen = Seen * 31 + Data[N - 1];
    return Letter;
  }
};

static void streams() {
  Spy Buffer;
  std::streambuf *Usual = std::cout.rdbuf(&Buffer);
  blend(N, Data, Data);
  std::cout << 1;
  std::cout.rdbuf(Usual);

  FILE *Plain = stdout;
  auto Write = [](void *, const char *, size_t Size) -> ssize_t {
    Seen = Seen * 31 + Data[N - 2];
    return Size;
  };
  stdout = fopencookie(nullptr, "w", {.write = Write});
  setbuf(stdout, nullptr);
  blend(N, Data, Data);
  printf("%d", 2);
  stdout = Plain;
  printf("seen %u\n", Seen);
}

static void mappings() {
  int File = memfd_create("twice", 0);
  if (ftruncate(File, N * sizeof *Data) != 0)
    abort();
  auto Map = [&] {
    return static_cast<unsigned *>(mmap(nullptr, N * sizeof *Data,
                                        PROT_READ | PROT_WRITE, MAP_SHARED,
                                        File, 0));
  };
  unsigned *First = Map();
  blend(N, Data, First);
  unsigned *Second = Map();
  for (int Round = 0; Round < 3; ++Round) {
    blend(N, First, First);
    Second[Round] += Second[N - 1];
    printf("%u\n", total(N, Second));
  }
  blend(N, First, Second);
  show(N, First);
}

int main() {
  Data = numbers(N);
  streams();
  mappings();
}
