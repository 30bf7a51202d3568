#include "benchmarks/runner/Markup.h"

#include "benchmarks/runner/Tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

namespace kfe::bench {

std::string escape(const std::string &Text) {
  std::string Result;
  for (char C : Text)
    if (C == '<' || C == '>' || C == '&' || C == '"' || C == '\'')
      Result.append("&#").append(std::to_string(C)).append(";");
    else
      Result += C;
  return Result;
}

namespace {

/// A ratio of medians, and the ratios of the quartiles on either side.
struct Bar {
  std::string Opponent;
  double Low, Value, High;
};

std::vector<Bar> barsOf(const Measurement &M) {
  std::vector<Bar> Bars;
  const Entry &KFE = *M.timed(KFEName);
  for (const Entry &E : M.Entries)
    if (!E.ByKFE && M.timed(E.Name))
      Bars.push_back({E.Name, E.quantile(0.25) / KFE.quantile(0.75),
                      *M.speedUp(E.Name),
                      E.quantile(0.75) / KFE.quantile(0.25)});
  return Bars;
}

/// Horizontal bars on a logarithmic axis, which start from a ratio of one.
class Chart {
public:
  Chart(const std::vector<const Measurement *> &Programs, int Width)
      : Programs(Programs), Width(Width) {
    for (const Measurement *M : Programs)
      for (const Bar &B : barsOf(*M)) {
        Lowest = std::min(Lowest, B.Low);
        Highest = std::max(Highest, B.High);
        if (std::ranges::find(Opponents, B.Opponent) == Opponents.end())
          Opponents.push_back(B.Opponent);
      }
  }

  std::string draw() {
    drawLegend();
    int Top = Y;
    for (const Measurement *M : Programs)
      drawProgram(*M);
    std::ostringstream Out;
    int Height = Y + 24;
    Out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " << Width
        << ' ' << Height << "' width='" << Width
        << "' role='img' font-family='system-ui,sans-serif' font-size='12' "
           "fill='#1f2328'><title>KFE's speed-up over each contestant</title>"
           "<rect width='100%' height='100%' fill='#fff'/>\n";
    drawAxis(Out, Top);
    Out << Body.str() << "</svg>\n";
    return Out.str();
  }

private:
  static constexpr int Left = 124, Right = 48, BarPitch = 12;

  double position(double Ratio) const {
    return Left + (Width - Left - Right) * std::log(Ratio / Lowest) /
                      std::log(Highest / Lowest);
  }

  const char *colour(const std::string &Opponent) const {
    // Okabe and Ito's colours, which colour-blind readers can tell apart.
    static constexpr std::array Colours{"#999999", "#e69f00", "#56b4e9",
                                        "#009e73", "#0072b2", "#cc79a7",
                                        "#d55e00"};
    size_t Index = std::ranges::find(Opponents, Opponent) - Opponents.begin();
    return Colours[Index % Colours.size()];
  }

  void drawLegend() {
    Body << "<text x='4' y='16' font-weight='600'>KFE's speed-up over:</text>";
    int X = 4;
    Y = 26;
    for (const std::string &Name : Opponents) {
      int Room = 30 + 8 * Name.size();
      if (X + Room > Width) {
        X = 4;
        Y += 18;
      }
      Body << "<rect x='" << X << "' y='" << Y
           << "' width='10' height='10' fill='" << colour(Name)
           << "'/><text x='" << X + 14 << "' y='" << Y + 9 << "'>"
           << escape(Name) << "</text>\n";
      X += Room;
    }
    Y += 22;
  }

  void drawProgram(const Measurement &M) {
    std::vector<Bar> Bars = barsOf(M);
    Body << "<text x='" << Left - 8 << "' y='"
         << Y + Bars.size() * BarPitch / 2 + 3 << "' text-anchor='end'>"
         << escape(M.Program) << "</text>\n";
    for (const Bar &B : Bars) {
      auto [From, To] = std::minmax({position(1), position(B.Value)});
      Body << "<rect class='bar' x='" << From << "' y='" << Y << "' width='"
           << std::max(To - From, 2.0) << "' height='10' fill='"
           << colour(B.Opponent) << "'><title>" << escape(B.Opponent) << ": "
           << formatNumber(B.Low) << " to " << formatNumber(B.High)
           << "</title></rect><path d='M" << position(B.Low) << ' ' << Y + 5
           << 'H' << position(B.High) << "' stroke='#1f2328'/><text x='"
           << std::max(To, position(B.High)) + 4 << "' y='" << Y + 9
           << "' font-size='10'>" << formatNumber(B.Value) << "×</text>\n";
      Y += BarPitch;
    }
    Y += 10;
  }

  void drawAxis(std::ostream &Out, int Top) const {
    constexpr int LabelWidth = 44;
    int Step = position(2) - position(1) > LabelWidth ? 2 : 10;
    for (int Power = std::ceil(std::log(Lowest) / std::log(Step));
         std::pow(Step, Power) <= Highest; ++Power) {
      double Tick = std::pow(Step, Power);
      Out << "<path d='M" << position(Tick) << ' ' << Top - 4 << 'V' << Y
          << "' stroke='" << (Power == 0 ? "#57606a" : "#e1e4e8")
          << "'/><text x='" << position(Tick) << "' y='" << Y + 14
          << "' text-anchor='middle'>" << Tick << "×</text>\n";
    }
  }

  const std::vector<const Measurement *> &Programs;
  int Width, Y = 0;
  double Lowest = 0.8, Highest = 2;
  std::vector<std::string> Opponents;
  std::ostringstream Body;
};

} // namespace

std::string drawSpeedUps(const std::vector<const Measurement *> &Programs,
                         int Width) {
  return Chart(Programs, Width).draw();
}

} // namespace kfe::bench
