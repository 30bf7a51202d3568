#include "runtime/plan/Footprints.h"
#include <cassert>
#include <unordered_map>

using namespace kfe::runtime;

namespace {

/// Notes of each byte whether it has been used, and whether written.
class Marks {
public:
  bool conflictsWith(Range Bytes, bool Writes) {
    bool Conflicts = false;
    forEachPage(Bytes, [&](Page &Marked, Range Part) {
      Conflicts |= Marked.Whole.conflictsWith(UINT64_MAX, Writes);
      if (!Marked.Words.empty())
        forEachWord(Marked, Part, [&](Word &Bits, uint64_t Mask) {
          Conflicts |= Bits.conflictsWith(Mask, Writes);
        });
    });
    return Conflicts;
  }

  void add(Range Bytes, bool Writes) {
    forEachPage(Bytes, [&](Page &Marked, Range Part) {
      if (Part.size() == PageBytes)
        return Marked.Whole.add(UINT64_MAX, Writes);
      Marked.Words.resize(PageBytes / WordBytes);
      forEachWord(Marked, Part,
                  [&](Word &Bits, uint64_t Mask) { Bits.add(Mask, Writes); });
    });
  }

private:
  static constexpr uint64_t WordBytes = 64, PageBytes = 16 << 10;

  /// A bit for each byte.
  struct Word {
    uint64_t Used = 0, Written = 0;

    bool conflictsWith(uint64_t Mask, bool Writes) const {
      return (Writes ? Used : Written) & Mask;
    }
    void add(uint64_t Mask, bool Writes) {
      Used |= Mask;
      Written |= Writes ? Mask : 0;
    }
  };

  /// A page that is only ever marked as a whole needs no words.
  struct Page {
    Word Whole;
    std::vector<Word> Words;
  };

  template <typename Action> void forEachPage(Range Bytes, Action Visit) {
    forEachBlock<PageBytes>(Bytes, [&](uint64_t Number, Range Part) {
      if (!Latest || Latest->first != Number)
        Latest = &*Pages.try_emplace(Number).first;
      Visit(Latest->second, Part);
    });
  }

  template <typename Action>
  static void forEachWord(Page &Marked, Range Part, Action Visit) {
    forEachBlock<WordBytes>(Part, [&](uint64_t Number, Range Bits) {
      Visit(Marked.Words[Number], UINT64_MAX >> (WordBytes - Bits.size())
                                                    << Bits.Begin);
    });
  }

  std::unordered_map<uint64_t, Page> Pages;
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
