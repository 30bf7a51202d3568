// A reduction becomes an independent loop that fills an array of partial
// results, and a shorter reduction of those. Share s of n takes the iterations
// s, s + n and so on, so that neighbouring shares coalesce.

#include "pass/ir/Iteration.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// A share of an innermost loop has this many iterations, unless there would be
/// too many shares.
constexpr uint64_t ShareLength = 32, MaxShares = 1 << 15;
/// One work-group is soon through a shorter loop.
constexpr unsigned MinCount = 2048;

static std::optional<InnerLoop> asLongReduction(Loop &L, ScalarEvolution &SE) {
  if (!mayReach(L, L.isInnermost() ? MinCount : ShareLength, SE))
    return std::nullopt;
  std::optional<InnerLoop> Inner = analyseInnerLoop(L, SE);
  auto HasWholeBytes = [](const InnerReduction &Reduction) {
    const unsigned Bits = Reduction.Phi->getType()->getScalarSizeInBits();
    return Bits >= 8 && isPowerOf2_32(Bits);
  };
  if (!Inner || Inner->Reductions.empty() || Inner->hasOrderedSum() ||
      !all_of(Inner->Reductions, HasWholeBytes))
    return std::nullopt;
  return Inner;
}

static void split(const InnerLoop &Inner, ScalarEvolution &SE) {
  const OutlinedLoop Outlined = outline(Inner);
  const uint64_t Length = Inner.L->isInnermost() ? ShareLength : 1;
  replaceLoop(Inner, SE, [&](Emitter &B, Value *Count, const Values &Neutral) {
    Value *Shares =
        B.min(B.divideUp(Count, B.getInt64(Length)), B.getInt64(MaxShares));
    Values Partials;
    for (Value *Start : Neutral)
      Partials.push_back(
          B.variable(ArrayType::get(Start->getType(), MaxShares), "partials"));
    auto At = [&](unsigned Field, Value *Share) {
      return B.CreateGEP(Neutral[Field]->getType(), Partials[Field], Share);
    };

    B.loop(B.getInt64(0), Shares, 1, "share", [&](Value *Share) {
      TileCaller Own(B, *Outlined.Iteration, Neutral, Outlined.liveIns());
      B.loop(Share, Count, Shares, "step",
             [&](Value *Index) { Own.call(Index); });
      for (auto [Field, Partial] : enumerate(Own.total()))
        B.CreateStore(Partial, At(Field, Share));
    });
    setIndependent(B.lastBackedge());

    SmallVector<AllocaInst *> Totals;
    for (Value *Start : Neutral)
      B.CreateStore(Start,
                    Totals.emplace_back(B.variable(Start->getType(), "total")));
    B.loop(B.getInt64(0), Shares, 1, "partial", [&](Value *Share) {
      for (auto [Field, Total] : enumerate(Totals)) {
        Value *Partial =
            B.CreateLoad(Total->getAllocatedType(), At(Field, Share));
        B.CreateStore(Inner.Reductions[Field].fold(B, B.read(Total), Partial),
                      Total);
      }
    });
    setIndependent(B.lastBackedge());
    return Values(map_range(Totals, [&](AllocaInst *T) { return B.read(T); }));
  });
}

static bool splitReductions(Body &Subject, const Step &,
                            const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  bool HasSplit = false;
  for (BasicBlock *Header : map_to_vector(Passes.get<LoopAnalysis>(F),
                                          std::mem_fn(&Loop::getHeader))) {
    auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
    Loop &L = *Passes.get<LoopAnalysis>(F).getLoopFor(Header);
    if (std::optional<InnerLoop> Inner = asLongReduction(L, SE)) {
      split(*Inner, SE);
      Passes.forget(F);
      HasSplit = true;
    }
  }
  if (!HasSplit)
    return false;
  inlineAllCalls(F);
  Passes.run(F, "mem2reg");
  return normalise(F, Passes);
}

const Transformation kfe::schedule::SplitReductions{
    "split-reductions", splitReductions, Form::Normal};
