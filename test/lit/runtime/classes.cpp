// Data stays on the device through ordinary C++: members, swaps, temporaries,
// growing vectors and streams. Exceptions find the results on the host.
//
// RUN: clang++ -w %{flags} %s -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-c++ -O2 %{flags} %s -o %t && kfe-c++ -O0 %{flags} %s -o %t.O0
// RUN: %{shared} %t %{same}
// RUN: %{copy} %t.O0 %{same}
// RUN: %{profile} 'bytes_to_device < 42000'
// RUN: %{copy} %t %{same}
// RUN: %{profile} 'bytes_to_device < 42000'

#include "loops.h"
#include <iostream>
#include <vector>

struct Solver {
  std::vector<unsigned> Now = std::vector<unsigned>(10000, 1), Next = Now;

  void step() {
    blend(Now.size(), Now.data(), Next.data());
    for (int I = 0; I < 3; ++I)
      Next[I] = Next[Next.size() - 1 - I];
    std::vector<unsigned> Temporary(Now.size());
    blend(Now.size(), Next.data(), Temporary.data());
    std::swap(Now, Temporary);
  }
};

char *exhaust(Solver &S, size_t Bytes) {
  std::vector<unsigned> History;
  for (int Step = 0; Step < 20; ++Step) {
    S.step();
    History.push_back(total(S.Now.size(), S.Now.data()));
    std::cout << "step " << Step << ": " << History.back() << std::endl;
  }
  return new char[Bytes];
}

int main(int Count, char **) {
  Solver S;
  try {
    std::cout << static_cast<void *>(exhaust(S, size_t(Count) << 62));
  } catch (const std::bad_alloc &) {
    show(S.Now.size(), S.Now.data());
  }
}
