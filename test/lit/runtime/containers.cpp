// Data stays on the device across constructors, virtual calls, host loops over
// containers, new blocks and variable-length arrays.
//
// RUN: clang++ -w %{flags} %s -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-c++ -O2 -w %{flags} %s -o %t && %{shared} %t %{same}
// RUN: %{copy} %t %{same}
// RUN: %{profile} 'bytes_to_device < 82000' 'bytes_from_device < 82000'

#include "loops.h"
#include <memory>
#include <vector>

constexpr long N = 10000;

struct Model {
  virtual ~Model() = default;
  virtual void advance(std::vector<unsigned> &Field) = 0;
};

struct Plain : Model {
  void advance(std::vector<unsigned> &Field) override {
    blend(N, Field.data(), Field.data());
  }
};

// The scratch has no contents to upload.
struct WithScratch : Model {
  void advance(std::vector<unsigned> &Field) override {
    unsigned *Scratch = (unsigned *)malloc(N * sizeof *Scratch);
#pragma kfe parallel
    for (long I = 0; I < N; I++)
      if (Field[I] % 2)
        Scratch[I] = I;
#pragma kfe parallel
    for (long I = 0; I < N; I++)
      Field[I] += Field[I] % 2 ? Scratch[I] : 1;
    free(Scratch);
  }
};

struct Primer {
  Primer(std::vector<unsigned> &Field);
};

// Out of line, it is called through an alias.
Primer::Primer(std::vector<unsigned> &Field) {
  blend(N, Field.data(), Field.data());
}

int main(int Count, char **) {
  std::vector<unsigned> Field(N, 1), Gauges(100 * Count);
  const std::unique_ptr<Model> Models[] = {std::make_unique<Plain>(),
                                           std::make_unique<WithScratch>()};
  for (int Step = 0; Step < 6; Step++) {
    const Primer Primed(Field);
    Models[Step % 2]->advance(Field);
    unsigned Few[20 * Count];
    blend(20 * Count, Field.data(), Few);
    for (long I = 0, Size = Gauges.size(); I < Size; I++)
      Gauges[I] += I * Step;
    printf("%u\n", Few[3]);
  }
  show(N, Field.data());
  show(Gauges.size(), Gauges.data());
}
