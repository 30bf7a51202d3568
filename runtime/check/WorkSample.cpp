#include "runtime/check/WorkSample.h"
#include "runtime/check/Checker.h"
#include "runtime/dispatch/Dispatch.h"
#include <cmath>
#include <cstring>
#include <numbers>
#include <unordered_map>

using namespace kfe::runtime;

constexpr uint64_t MaxIterations = 32;
/// A sample may do this share of the estimated work, within these limits.
constexpr uint64_t WorkPerSampled = 1024, LeastBudget = 1 << 13,
                   MostBudget = 1 << 20;

namespace {

/// Keeps what the iterations write apart from the program's memory.
class Overlay final : public kfe_checker {
public:
  explicit Overlay(const kfe_check &Check) : Sites(Check.sites) {}

  void *access(uint64_t Number, uint64_t Address, const void *) override {
    forEachLine(LastWrite, [&](uint64_t Line, Range Part, char *Bytes) {
      WrittenLine &Kept = Written[Line];
      for (uint64_t At = Part.Begin; At < Part.End; ++At)
        Kept[At] = *Bytes++;
    });
    const kfe_site &Site = Sites[Number];
    const Range Bytes = {Address, Address + Site.size};
    LastWrite = Site.flags == KFE_ACCESS_READ ? Range{} : Bytes;
    Buffer.resize(divideUp(Site.size, sizeof Buffer[0]));
    if (Site.flags == KFE_ACCESS_WRITE)
      return bytes();
    std::memcpy(bytes(), Bytes.pointer(), Site.size);
    forEachLine(Bytes, [&](uint64_t Line, Range Part, char *Read) {
      if (auto Found = Written.find(Line); Found != Written.end())
        for (uint64_t At = Part.Begin; At < Part.End; ++At, ++Read)
          *Read = Found->second[At].value_or(*Read);
    });
    return bytes();
  }

private:
  static constexpr uint64_t LineBytes = 64;
  using WrittenLine = std::array<std::optional<char>, LineBytes>;

  char *bytes() { return reinterpret_cast<char *>(Buffer.data()); }

  /// Calls Visit(a line's number, the offsets in it, their place in bytes()).
  template <typename Visitor> void forEachLine(Range Bytes, Visitor Visit) {
    forEachBlock<LineBytes>(Bytes, [&](uint64_t Line, Range Part) {
      Visit(Line, Part,
            bytes() + (Line * LineBytes + Part.Begin - Bytes.Begin));
    });
  }

  const kfe_site *Sites;
  std::unordered_map<uint64_t, WrittenLine> Written;
  /// Each access goes here, and a write is taken from here at the next.
  struct alignas(LineBytes) AlignedLine {
    char Bytes[LineBytes];
  };
  std::vector<AlignedLine> Buffer;
  Range LastWrite = {};
};

} // namespace

bool kfe::runtime::canSampleWork(const kfe_loop &Loop) {
  // Private arrays of that size might not fit the thread's stack.
  auto IsScratch = [](const kfe_parameter &P) {
    return P.kind == KFE_PARAM_SCRATCH || P.kind == KFE_PARAM_ARRAYS;
  };
  auto IsPlain = [](const kfe_variant &Variant) {
    return !(Variant.flags & (KFE_VARIANT_GPU | KFE_VARIANT_DISJOINT));
  };
  const std::span Variants(Loop.program->variants, Loop.program->variant_count);
  const auto Plain = std::ranges::find_if(Variants, IsPlain);
  return Loop.check && Loop.check->counts_work && Plain != Variants.end() &&
         std::ranges::none_of(parametersOf(*Plain->kernels), IsScratch);
}

double kfe::runtime::sampleWork(const kfe_loop &Loop,
                                const struct kfe_launch &Launch,
                                bool AreIndependent) {
  const kfe_check &Check = *Loop.check;
  const bool OnlyReads = std::ranges::all_of(
      std::span(Check.sites, Check.site_count),
      [](const kfe_site &Site) { return Site.flags == KFE_ACCESS_READ; });
  const std::vector<kfe_window> Windows(Check.site_count,
                                        {0, OnlyReads ? UINT64_MAX : 0, 0});
  const std::vector Bases = basesOnHost(Loop, Launch);
  uint64_t Iterations = 1;
  for (uint64_t Count : std::span(Launch.counts, Loop.levels))
    Iterations = multiplySaturating(Iterations, Count);

  const int64_t Allowed =
      std::clamp(Launch.work / WorkPerSampled, LeastBudget, MostBudget);
  int64_t Budget = Allowed;
  uint64_t Done = 0;
  std::optional<Overlay> Memory(Check);
  for (; Done < std::min(Iterations, MaxIterations) && Budget >= 0; ++Done) {
    uint64_t Number = Done, Indices[KFE_MAX_LEVELS] = {};
    if (AreIndependent) {
      // However soon they stop, these points are spread evenly, and with no
      // period that the data could share.
      Number = std::fmod(0.5 + Done * std::numbers::phi, 1.0) * Iterations;
      Memory.emplace(Check);
    }
    for (uint64_t Level = Loop.levels; Level-- > 0;) {
      Indices[Level] = Number % Launch.counts[Level];
      Number /= Launch.counts[Level];
    }
    Check.iterate(&*Memory, Windows.data(), Indices, Bases.data(),
                  Launch.scalars, &Budget);
  }
  const double Share = double(Allowed - Budget) / Done * Iterations /
                       std::max<uint64_t>(Launch.work, 1);
  // Of an iteration that was cut short, only a lower bound is known.
  return Done == 1 && Budget < 0 ? std::max(Share, 1.0) : Share;
}
