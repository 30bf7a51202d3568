// Scalars that the compiler cannot keep in registers until calls are inlined.
// RUN: clang++ %{expect}
// RUN: kfe-c++ -O0 %{flags} %s -o %t && %{check}

#include <algorithm>
#include <cstdio>
#include <utility>
#include <vector>

constexpr int Side = 31;
static int Row, Column, Cell;

struct Summary {
  int Greatest = -1, Odd = 2;
  std::vector<int> Bins = std::vector<int>(9, 1);
};

int main() {
  std::vector<int> Values(Side * Side);
  for (int I = 0; I < Side * Side; I++)
    Values[I] = I * 7919 % 50;

  int Top = -1, TopRow = 0, TopColumn = 0;
#pragma kfe parallel collapse(2)
  for (Row = 0; Row < Side; Row++)
    for (Column = 0; Column < Side; Column++) {
      Cell = Values[Row * Side + Column];
      if (Cell >= Top) {
        Top = Cell;
        TopRow = Row;
        TopColumn = Column;
      }
    }
  std::printf("%d %d %d, %d %d %d\n", Row, Column, Cell, Top, TopRow,
              TopColumn);

  std::pair<int, int> Least{99, -1};
  Summary Seen;
#pragma kfe parallel reduction(+ : Seen.Bins[1 : 8])
  for (int I = 1; I < Side * Side; I++) {
    if (Values[I] < Least.first)
      Least = {Values[I], I};
    Seen.Greatest = std::max(Seen.Greatest, Values[I]);
    if (Values[I] % 2)
      Seen.Odd++;
    Seen.Bins[1 + Values[I] % 8]++;
  }
  std::printf("%d %d %d %d\n", Least.first, Least.second, Seen.Greatest,
              Seen.Odd);
  for (int Count : Seen.Bins)
    std::printf("%d\n", Count);
}
