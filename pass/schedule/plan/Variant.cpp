#include "pass/schedule/plan/Variant.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// This many stores may be the fields of a struct, which are best done
/// together.
constexpr int ManyStores = 2;

void VariantTraits::print(raw_ostream &OS) const {
  static constexpr std::pair<uint64_t, StringLiteral> Names[] = {
      {KFE_VARIANT_DISJOINT, "disjoint"},
      {KFE_VARIANT_POINTWISE, "pointwise"},
      {KFE_VARIANT_LONG_CHUNKS, "long-chunks"},
      {KFE_VARIANT_TEAMS, "teams"},
      {KFE_VARIANT_RESERVES, "reserves"},
      {KFE_VARIANT_FASTER, "faster"},
      {KFE_VARIANT_FAR_FASTER, "far-faster"},
      {KFE_VARIANT_MAY_LOSE, "may-lose"}};
  OS << (Flags ? "  flags:" : "  flags: none");
  for (auto [Flag, Name] : Names)
    if (Flags & Flag)
      OS << ' ' << Name;
  OS << '\n';
  if (MaxCopyBytes)
    OS << "  copies: up to " << MaxCopyBytes << " bytes\n";
  if (MaxReach)
    OS << "  32-bit indices: up to " << MaxReach << " bytes\n";
}

bool kfe::schedule::gainsFromDisjointArrays(const Candidate &Source) {
  Function &F = Source.function();
  return !Source.environment().Passes.get<LoopAnalysis>(F).empty() ||
         count_if(instructions(F), IsaPred<StoreInst>) >= ManyStores ||
         any_of(instructions(F), IsaPred<AtomicRMWInst>);
}

static bool hasTables(const Candidate &Source) {
  return any_of(Source.function().args(), [](Argument &Array) {
    return !Array.use_empty() && !contentsOf(Array).empty();
  });
}

std::optional<Candidate> kfe::schedule::prepare(const Candidate &Source,
                                                bool Disjoint) {
  std::optional<Candidate> Normal = Source.then(Normalise(Disjoint));
  if (!Normal)
    return std::nullopt;
  // Subscripts that come from a table can be compared only once they are known.
  if (hasTables(*Normal))
    Normal = Normal->thenAnyOf(UnrollShortLoops(/*nests=*/true));
  return Normal->thenAnyOf({SplitWideProducts(), GuardMath()});
}

bool kfe::schedule::hasPrivateArrays(const Candidate &Source) {
  return any_of(Source.function().getEntryBlock(), IsaPred<AllocaInst>);
}

std::optional<Candidate> kfe::schedule::withoutCopies(const Candidate &Source) {
  if (!hasSectionReduction(Source.function()))
    return std::nullopt;
  return Source.then({Normalise(/*Disjoint=*/false), FuseSectionUpdates(),
                      UpdateSectionsInPlace()});
}
