// C++ as people write it: classes, operators, templates, lambdas, containers
// and algorithms.

// RUN: clang++ -std=c++20 %{expect}
// RUN: kfe-c++ -std=c++20 -O0 %{flags} %s -o %t && %{check}

#include "support.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

template <typename T> struct Point {
  T x{}, y{};
  Point operator+(const Point &other) const {
    return {x + other.x, y + other.y};
  }
  friend Point operator*(T by, Point p) { return {by * p.x, by * p.y}; }
  T length() const { return std::abs(x) + std::abs(y); }
};

enum class Kind : unsigned char { Still, Drifting, Falling };

struct Particle {
  Point<float> place, speed;
  Kind kind = Kind::Still;
  int score = 0;
};

static std::optional<int> slotOf(float length) {
  if (length > 60)
    return std::nullopt;
  return std::clamp(static_cast<int>(length) / 8, 1, 4);
}

class Swarm {
public:
  explicit Swarm(std::size_t count) : particles(count) {
    for (Particle &p : particles)
      p = {{1.0f * randomBelow(50), 1.0f * randomBelow(50)},
           {0.25f * randomBelow(9), -1},
           static_cast<Kind>(randomBelow(3))};
  }

  template <typename Rule> void advance(std::span<const int> bonus, Rule rule) {
    static constexpr std::string_view code = "swarm";
#pragma kfe parallel in(bonus[0 : bonus.size()])
    for (Particle &p : particles) {
      if (p.kind != Kind::Still)
        p.place = p.place + step * p.speed;
      auto [low, high] = std::minmax(p.place.x, p.place.y);
      std::array<int, 4> marks{int(low), int(high), rule(p), 7};
      std::swap(marks[0], *std::max_element(marks.begin(), marks.end()));
      std::reverse(marks.begin(), marks.end());
      auto turned = std::complex<float>(low, high) * std::complex<float>(2, 1);
      auto [slot, sum] =
          std::tuple(slotOf(p.place.length()).value_or(0),
                     std::accumulate(marks.begin(), marks.end(), 0));
      p.score += bonus[slot] + code[slot] + sum * marks[0] + int(turned.imag());
    }
  }

  void print() const {
    long digest = 0;
    for (const Particle &p : particles)
      digest = (digest * 31 + p.score + long(8 * p.place.length())) % 1000003;
    PRINT(digest);
  }

private:
  std::vector<Particle> particles;
  float step = 0.5f;
};

int main() {
  Swarm swarm(150);
  std::vector<int> bonus{5, 4, 3, 2, 1};
  for (int round = 0; round < 3; round++) {
    swarm.advance(bonus, [&](const auto &p) { return p.score % (round + 2); });
    swarm.print();
  }
}
