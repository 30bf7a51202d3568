// A benchmark at one size: its data, its contestants and their checks.

#ifndef KFE_BENCHMARKS_RUNNER_WORKLOAD_H
#define KFE_BENCHMARKS_RUNNER_WORKLOAD_H

#include "benchmarks/runner/Folder.h"
#include "kfe/bench.h"

#include <memory>
#include <random>
#include <string>
#include <vector>

namespace kfe::bench {

struct Size {
  const char *Name;
  int Sizes::*Choice;
};

inline constexpr Size UsualSize{"usual", &Sizes::Usual},
    OddSize{"odd", &Sizes::Odd}, TenfoldSize{"tenfold", &Sizes::Tenfold},
    QuickSize{"quick", &Sizes::Quick};

class Workload final : public Benchmark {
public:
  struct Rival {
    std::string Name;
    std::function<void(Device &)> Run;
  };

  /// Runs the `describe` function of \p Source.
  Workload(const Folder &Source, Size At);

  /// The size parameter, or zero if the benchmark has no such size.
  int n() const { return N; }
  uint64_t arrayBytes() const;
  const std::vector<Recipe> &recipes() const { return Recipes; }
  const std::vector<Rival> &rivals() const { return Rivals; }

  /// A function that calls the program as it was built into \p Library.
  std::function<void()> load(const Path &Library) const;

  /// Prepares the arrays for a call.
  void reset();

  /// Says what is wrong with the results of a call, if anything. The first
  /// results that pass become the reference for all later ones.
  std::string check();

private:
  struct Allocation {
    Storage Values;
    size_t FloatBytes;
    std::vector<char> Memory, Initial, Expected;
  };

  struct Property {
    std::string Claim;
    std::function<bool()> Holds;
  };

  int size(Sizes Choices) override;
  double random(double Low, double High) override;
  void rival(const char *Name, std::function<void(Device &)> Run) override;
  void build(const char *Name, Compiler With,
             std::initializer_list<const char *> Flags) override;
  void importOpenMP() override;
  void verify(const char *Claim, std::function<bool()> Holds) override;
  Storage allocate(const char *Name, Role Use, size_t Bytes,
                   size_t FloatBytes) override;
  void setProgram(const char *Name, std::function<void(void *)> Call) override;

  std::string compare(const Allocation &Result) const;

  Size At;
  int N = 0;
  std::mt19937_64 Generator;
  std::string EntryName;
  std::function<void(void *)> CallEntry;
  std::vector<Allocation> Allocations;
  std::vector<Recipe> Recipes;
  std::vector<Rival> Rivals;
  std::vector<Property> Properties;
  bool HasReference = false;
};

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_WORKLOAD_H
