// LLVM's RecurrenceDescriptor serves a vectoriser that has already flattened an
// innermost loop. Here a reduction may pass through branches and inner loops.
//
// A reduction clause is not taken on trust, because a wrong one would silently
// change the result; the loop must be seen to reduce.

#include "pass/analyse/reductions/Recurrences.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/analyse/reductions/Extremum.h"
#include "pass/analyse/reductions/Flags.h"
#include "pass/support/Conditions.h"

using namespace llvm;
using namespace kfe;

SmallVector<PHINode *> Recurrence::phis() const {
  SmallVector<PHINode *> All(SawNaN != nullptr, SawNaN);
  All.append(Accumulator != nullptr, Accumulator);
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

/// A new header phi that is 1 once \p Key has been assigned a NaN. Each of the
/// key's values gets a flag that goes wherever it goes.
static PHINode *trackNaNs(ScratchLoop &Copy, PHINode &Key) {
  Loop &L = *Copy.loop();
  Chain Steps(Key, Key, L);
  IRBuilder<> Builder(Key.getContext());
  auto IsMember = [&](Value *V) { return Steps.Members.contains(V); };
  DenseMap<Value *, Value *> Flags;
  auto Choices = make_filter_range(Steps.Members, IsaPred<PHINode, SelectInst>);
  for (Value *Choice : Choices)
    Flags[Choice] = cloneChoice(*cast<Instruction>(Choice),
                                Builder.getInt32Ty(), "saw_nan");
  for (Instruction *Step : Steps.Operations) {
    Value *Passed = Flags.at(*find_if(Step->operand_values(), IsMember));
    Flags[Step] = Passed;
  }

  for (Value *Choice : Choices)
    for (Use &Input : inputsOf(*Choice)) {
      Value *Flag = IsMember(Input) ? Flags.at(Input) : Builder.getInt32(0);
      if (is_contained(Steps.Assignments, &Input)) {
        auto *Phi = dyn_cast<PHINode>(Choice);
        Instruction *Before =
            Phi ? Phi->getIncomingBlock(Input)->getTerminator()
                : cast<Instruction>(Flags.at(Choice));
        // The value that it replaces is the latest that is known there.
        auto &Dominators = Copy.get<DominatorTreeAnalysis>();
        Value *Replaced = &Key;
        for (Value *Other : make_filter_range(inputsOf(*Choice), IsMember))
          if (Dominators.dominates(Other, Before) &&
              Dominators.dominates(cast<Instruction>(Replaced)->getParent(),
                                   cast<Instruction>(Other)->getParent()))
            Replaced = Other;
        Builder.SetInsertPoint(Before);
        Flag = Builder.CreateOr(
            Flags.at(Replaced),
            Builder.CreateZExt(Builder.CreateFCmpUNO(Input, Input),
                               Builder.getInt32Ty()));
      }
      setChoiceInput(*Flags.at(Choice), Input, Flag);
    }
  return cast<PHINode>(Flags.at(&Key));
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
  ForwardSlice Dependents(Copy, L, &Phi);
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
      if (Next && Copy.Host.Clauses.IsAutomatic && Steps.mustKeepOrder())
        return refuse(Reason::OrderedSum, Steps.Operations.front(), Name);
      if (!Next && (OnlyReplaced || Copy.Host.PrivateScalars.contains(Name)))
        Next = {.Kind = Recurrence::Last, .Payloads = {Phi}};
      if (!Next ||
          !all_of(Next->phis(), [&](PHINode *P) { return Rest.remove(P); }))
        return refuse(Reason::CarriedScalar,
                      dyn_cast<Instruction>(Steps.Members.back()), Name);
      Found.push_back(*Next);
    }
  for (Recurrence &Each : Found) {
    if (!Each.Payloads.empty())
      Each.Order = trackOrder(*Each.Payloads.front(), L);
    if (Each.TakesNaN)
      Each.SawNaN = trackNaNs(Copy, *Each.Accumulator);
  }
  return Found;
}
