#include "kfe/bench.h"
#include "mesh.h"

#include <cmath>

using namespace kfe::bench;

namespace {

struct Point {
  double X, Y;
};

/// A torus of Side x Side jittered squares, each cut along a random diagonal
/// into an upper and a lower triangle.
class Mesher {
public:
  Mesher(Benchmark &B, int Side)
      : Area(B.array<double>("area", Role::Input, 2 * Side * Side)),
        Edges(B.array<edge>("edges", Role::Input, 3 * Side * Side)), Side(Side),
        Jitter(
            B.array<double>("jitter", Role::Scratch, Area.size(), -0.2, 0.2)),
        Rising(B.array<int>("rising", Role::Scratch, Side * Side, 0, 2)) {
    for (int Y = 0; Y < Side; ++Y)
      for (int X = 0; X < Side; ++X)
        cutSquare(X, Y);
  }

  Array<double> Area;
  Array<edge> Edges;

private:
  int square(int X, int Y) const {
    return (Y + Side) % Side * Side + (X + Side) % Side;
  }

  Point corner(int X, int Y) const {
    return {X + Jitter[2 * square(X, Y)], Y + Jitter[2 * square(X, Y) + 1]};
  }

  static double areaOf(Point A, Point B, Point C) {
    return ((B.X - A.X) * (C.Y - A.Y) - (B.Y - A.Y) * (C.X - A.X)) / 2;
  }

  /// The edge that has the cell \p Left on its left, going from A to B.
  static edge between(int Left, int Right, Point A, Point B) {
    return {Left, Right, B.Y - A.Y, A.X - B.X};
  }

  void cutSquare(int X, int Y) {
    int Here = square(X, Y), West = square(X - 1, Y), South = square(X, Y - 1);
    int Lower = 2 * Here, Upper = Lower + 1;
    Point SW = corner(X, Y), SE = corner(X + 1, Y);
    Point NW = corner(X, Y + 1), NE = corner(X + 1, Y + 1);
    bool Rises = Rising[Here];
    Area[Lower] = areaOf(SW, SE, Rises ? NE : NW);
    Area[Upper] = areaOf(Rises ? SW : SE, NE, NW);
    Edges[3 * Here] = between(Upper, Lower, Rises ? SW : NW, Rises ? NE : SE);
    Edges[3 * Here + 1] = between(Lower, 2 * South + 1, SW, SE);
    Edges[3 * Here + 2] =
        between(2 * West + !Rising[West], Rises ? Upper : Lower, SW, NW);
  }

  int Side;
  Array<double> Jitter;
  Array<int> Rising;
};

} // namespace

static double amountOf(int Field, const Array<double> &Area, const double *Q) {
  double Sum = 0;
  for (size_t Cell = 0; Cell < Area.size(); ++Cell)
    Sum += Area[Cell] * Q[Cell * FIELDS + Field];
  return Sum;
}

void describe(Benchmark &B) {
  Mesher Mesh(B, B.size({.Usual = 300, .Quick = 21}));
  Array<double> Area = Mesh.Area;
  Array<edge> Edges = Mesh.Edges;
  int Cells = Area.size();
  auto Q = B.array<double>("q", Role::InOut, Cells * FIELDS, 0.9, 1.1);
  for (int Cell = 0; Cell < Cells; ++Cell)
    Q[Cell * FIELDS + 3] += Cell < Cells / 2 ? 4 : 2; // A pressure jump.
  auto Summary = B.array<double>("statistics", Role::Output, 3);
  B.Tolerance = 1e-10;

  B.program<statistics(int, int, const double *, int, const edge *, double *)>(
      "finite_volume", [=](auto *Solve) {
        statistics Result = Solve(10, Cells, Area, Edges.size(), Edges, Q);
        Summary[0] = Result.time;
        Summary[1] = Result.residual;
        Summary[2] = Result.top_mach;
      });
  for (int Field = 0; Field < FIELDS; ++Field)
    B.verify("mass, momentum and energy are conserved",
             [=, Before = amountOf(Field, Area, Q)] {
               return std::abs(amountOf(Field, Area, Q) / Before - 1) < 1e-11;
             });
}
