#include "runtime/plan/Footprints.h"
#include <array>
#include <cassert>
#include <unordered_map>

using namespace kfe::runtime;

namespace {

/// Notes of each byte whether it has been used, and whether written.
class Marks {
public:
  bool conflictsWith(Range Bytes, bool Writes) {
    bool Conflicts = false;
    forEachWord(Bytes, [&](Word &Marked, uint64_t Mask) {
      Conflicts |= ((Writes ? Marked.Used : Marked.Written) & Mask) != 0;
    });
    return Conflicts;
  }

  void add(Range Bytes, bool Writes) {
    forEachWord(Bytes, [&](Word &Marked, uint64_t Mask) {
      Marked.Used |= Mask;
      Marked.Written |= Writes ? Mask : 0;
    });
  }

private:
  static constexpr uint64_t WordBytes = 64, PageWords = 256;
  struct Word {
    uint64_t Used, Written;
  };

  template <typename Action> void forEachWord(Range Bytes, Action Visit) {
    while (!Bytes.empty()) {
      uint64_t Number = Bytes.Begin / WordBytes, Bit = Bytes.Begin % WordBytes;
      uint64_t Count = std::min(WordBytes - Bit, Bytes.size());
      if (!Latest || Latest->first != Number / PageWords)
        Latest = &*Pages.try_emplace(Number / PageWords).first;
      Visit(Latest->second[Number % PageWords],
            UINT64_MAX >> (WordBytes - Count) << Bit);
      Bytes.Begin += Count;
    }
  }

  std::unordered_map<uint64_t, std::array<Word, PageWords>> Pages;
  decltype(Pages)::value_type *Latest = nullptr;
};

} // namespace

bool kfe::runtime::haveSeparateFootprints(const Plan &P,
                                          const struct kfe_launch &Launch,
                                          uint64_t Count) {
  assert(P.Inspected && P.Loop.levels == 1);
  std::vector<kfe_range> Bounds = inspectorRanges(P.Loop);
  kfe_spans Spans;
  Spans.OfAccess.resize(P.Accesses.size());
  Spans.SkipsRepeats = false;
  Marks Earlier;
  std::vector<std::pair<Range, bool>> Touched;
  for (uint64_t Iteration = 0; Iteration < Count; ++Iteration) {
    P.Loop.inspect(&Launch, Bounds.data(), &Spans, Iteration, 1);
    Touched.clear();
    for (size_t K : P.Unproven) {
      const kfe_access &A = P.Accesses[K];
      if (P.spansOf(K)) {
        Spans.OfAccess[K].flush();
        for (Range Span : Spans.OfAccess[K].Spans)
          Touched.emplace_back(Span, writes(A));
      } else if (has(A, KFE_ACCESS_INSPECTED)) {
        Touched.emplace_back(Range{Bounds[K].begin, Bounds[K].end}, writes(A));
      } else {
        Touched.emplace_back(boundsOf(A, {Iteration, 1}), writes(A));
      }
    }
    for (SpanCollector &Done : Spans.OfAccess)
      Done.clear();

    for (auto [Bytes, Writes] : Touched)
      if (Earlier.conflictsWith(Bytes, Writes))
        return false;
    for (auto [Bytes, Writes] : Touched)
      Earlier.add(Bytes, Writes);
  }
  return true;
}

std::vector<uint64_t> kfe::runtime::footprintInputs(const Plan &P) {
  std::vector<uint64_t> Inputs;
  for (size_t K : P.Unproven) {
    const kfe_access &A = P.Accesses[K];
    Inputs.insert(Inputs.end(), {K, A.flags, A.begin, A.end, A.origin});
    for (kfe_axis Axis : axesOf(A))
      Inputs.insert(Inputs.end(), {uint64_t(Axis.stride), Axis.count});
  }
  return Inputs;
}
