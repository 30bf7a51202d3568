// LLVM's RecurrenceDescriptor serves a vectoriser that has already flattened an
// innermost loop. Here a reduction may pass through branches and inner loops.
//
// A reduction clause is not taken on trust, because a wrong one would silently
// change the result; the loop must be seen to reduce.

#include "pass/analyse/Recurrences.h"
#include "pass/analyse/Chain.h"
#include "pass/analyse/Extremum.h"
#include "pass/analyse/Flags.h"
#include "pass/analyse/Influence.h"
#include "pass/analyse/Markers.h"
#include "pass/analyse/Names.h"
#include "pass/analyse/Refusal.h"

using namespace llvm;
using namespace kfe;

SmallVector<PHINode *> Recurrence::phis() const {
  SmallVector<PHINode *> All(Accumulator != nullptr, Accumulator);
  All.append(Payloads);
  All.append(Order != nullptr, Order);
  return All;
}

/// The number of the iteration that last assigned \p Payload, or -1.
static PHINode *trackOrder(PHINode &Payload, const Loop &L) {
  IRBuilder<> Builder(&*L.getHeader()->getFirstInsertionPt());
  Value *Now = createMarker(Builder, Marker::IterationNumber,
                            Builder.getInt64Ty(), {}, "iteration");
  return followAssignments(Payload, L, *Builder.getInt64(-1), *Now, "order");
}

static std::optional<Recurrence> findReduction(ScratchLoop &Copy, PHINode &Phi,
                                               const Chain &Steps) {
  Loop &L = *Copy.loop();
  RecurKind Operation = Steps.commonOperation();
  if (Operation != RecurKind::None && !Steps.Escapes && Steps.Tests.empty() &&
      Steps.Assignments.empty()) {
    Steps.allowReordering();
    return Recurrence{Recurrence::Arithmetic, &Phi, Operation};
  }
  Influence Dependents(Copy, L, &Phi);
  if (Dependents.HasEffects)
    return std::nullopt;
  if (auto Flag = findFlag(Copy, Phi, Dependents))
    return Flag;
  return findExtremum(Copy, Phi, Steps, Dependents);
}

Expected<SmallVector<Recurrence, 0>>
kfe::findRecurrences(ScratchLoop &Copy, ArrayRef<PHINode *> Carried) {
  Loop &L = *Copy.loop();
  SmallVector<Recurrence, 0> Found;
  SmallSetVector<PHINode *, 4> Rest(from_range, Carried);
  // A payload on its own looks like a flag or a last value, so those come last.
  for (bool OnlyReplaced : {false, true})
    for (PHINode *Phi : Carried) {
      Chain Steps(*Phi, *Phi, L);
      if (!Rest.contains(Phi) || Steps.isOnlyReplaced() != OnlyReplaced)
        continue;
      std::optional<Recurrence> Next = findReduction(Copy, *Phi, Steps);
      std::string Name = displayName(*Phi);
      if (!Next && (OnlyReplaced || Copy.Host.PrivateScalars.contains(Name)))
        Next = {.Kind = Recurrence::Last, .Payloads = {Phi}};
      if (!Next ||
          !all_of(Next->phis(), [&](PHINode *P) { return Rest.remove(P); }))
        return refuse(Reason::CarriedScalar,
                      dyn_cast<Instruction>(Steps.Members.back()), Name);
      Found.push_back(*Next);
    }
  for (Recurrence &Each : Found)
    if (!Each.Payloads.empty())
      Each.Order = trackOrder(*Each.Payloads.front(), L);
  return Found;
}
