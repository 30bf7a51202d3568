#include "pass/analyse/Stages.h"
#include "pass/analyse/LibraryState.h"
#include "pass/analyse/Prospects.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/analyse/stages/Combiners.h"
#include "pass/analyse/stages/Remainder.h"
#include "pass/analyse/stages/Scans.h"
#include "pass/support/MemoryAccesses.h"

using namespace llvm;
using namespace kfe;

/// Undivided, the host would hide a remainder's time behind the other work.
constexpr double MinAdvantage = 2;

static std::optional<Nest> count(ScratchLoop &Copy) {
  eraseDeadCode(*Copy.F, Copy.FAM);
  return Copy.loop() ? expectedToOptional(countNest(Copy)) : std::nullopt;
}

static bool mayBeReduction(PHINode &Phi, const Loop &L) {
  const Chain Steps(Phi, Phi, L);
  return !Steps.Escapes &&
         (Steps.Operations.empty() ||
          (Steps.commonOperation() != RecurKind::None && Steps.Tests.empty() &&
           Steps.Assignments.empty() && !Steps.mustKeepOrder()));
}

static SmallVector<Value *> findOrdered(ScratchLoop &Copy, const Nest &Loops) {
  Loop &L = Loops.outermost();
  auto Ordered = to_vector_of<Value *>(findDependentStores(Copy, Loops));
  for (PHINode &Phi : L.getHeader()->phis())
    if (!Loops.inductionOf(Phi) &&
        (!mayBeReduction(Phi, L) || ForwardSlice(Copy, L, &Phi).HasEffects))
      Ordered.push_back(&Phi);
  return Ordered;
}

/// Whether a recurrence decides where the loop stores.
static bool packs(ScratchLoop &Copy, const Nest &Loops) {
  Loop &L = Loops.outermost();
  const ForwardSlice Ordered(Copy, L, findOrdered(Copy, Loops));
  return any_of(instructionsIn(L), [&](Instruction *I) {
    return writesMemory(*I) && Ordered.reaches(addressOf(*I));
  });
}

bool kfe::splitIntoStages(ScratchLoop &Copy, Reason Why) {
  const bool IsAutomatic = Copy.Host.Clauses.IsAutomatic;
  const bool IsAboutScalar =
      is_contained({Reason::CarriedScalar, Reason::OrderedSum}, Why);
  const bool IsAboutArray = is_contained(
      {Reason::Dependence, Reason::SharedTemporary, Reason::Unproven}, Why);
  if (!(IsAboutScalar || (IsAutomatic && IsAboutArray)) ||
      errorToBool(checkLibraryState(Copy)))
    return false;
  std::optional<Nest> Loops = count(Copy);
  if (!Loops)
    return false;
  // A thread's own variables are all that OpenMP carries.
  if (Copy.Host.isImported())
    return splitByCombiners(Copy, *Loops);
  if (IsAutomatic) {
    if (splitOffRemainder(Copy, *Loops, findOrdered(Copy, *Loops),
                          MinAdvantage))
      return true;
    Loops = count(Copy);
  }
  // To prove that a compaction keeps to its own elements would be to run it.
  return Loops && !(Copy.Host.needsProof() && packs(Copy, *Loops)) &&
         splitScan(Copy, *Loops, [](ScratchLoop &Other) {
           return std::optional<CountedNest>(count(Other));
         });
}
