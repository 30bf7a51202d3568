#include "pass/extract/Descriptor.h"
#include "kfe/abi.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

bool Extraction::hasThreads() const {
  return any_of(loops(), [](const Extraction *Loop) {
    return Loop->Parallel.Copy->Host.isImported();
  });
}

bool Extraction::computesReals() const {
  return any_of(loops(), [](const Extraction *Loop) {
    return Loop->Parallel.Reals != RealArithmetic::None;
  });
}

static uint64_t flagsOf(const Extraction &Parts) {
  bool IsFastMath = none_of(Parts.loops(), [](const Extraction *Loop) {
    return Loop->Parallel.Reals == RealArithmetic::Strict;
  });
  const ScratchLoop &Copy = *Parts.Parallel.Copy;
  // OpenMP leaves the order of a reduction open. With no directive, not even
  // the sign of a zero is.
  bool TakesNaN =
      !Parts.hasThreads() &&
      any_of(Parts.Parallel.Loops.Recurrences, [&](const Recurrence &R) {
        return R.TakesNaN ||
               (Copy.Host.Clauses.IsAutomatic && R.hasSignedTies());
      });
  bool HasAtomics = any_of(Parts.Parallel.Accesses, [](const Access &A) {
    return A.I && A.I->isAtomic();
  });
  bool IsAbandoned = Parts.Carried.abandonsAtChecks();
  bool IsExact = all_of(Parts.loops(), [](const Extraction *Loop) {
    return Loop->Parallel.IsExact;
  });
  return (Parts.hasThreads() ? KFE_LOOP_THREADED : 0) |
         (IsExact ? KFE_LOOP_EXACT : 0) |
         (Copy.Host.needsProof() && !Parts.Parallel.Loops.IsProven
              ? KFE_LOOP_NEEDS_PROOF
              : 0) |
         (Copy.Host.Clauses.IsTentative ? KFE_LOOP_TENTATIVE : 0) |
         (Copy.Host.isInTarget() ? KFE_LOOP_TARGET : 0) |
         (HasAtomics ? KFE_LOOP_HAS_ATOMICS : 0) |
         (TakesNaN ? KFE_LOOP_TAKES_NAN : 0) |
         (IsAbandoned ? KFE_LOOP_HAS_CHECKS : 0) |
         (IsAbandoned && Copy.MayStop ? KFE_LOOP_MAY_STOP : 0) |
         (Parts.computesReals() ? KFE_LOOP_COMPUTES_REALS : 0) |
         (IsFastMath ? KFE_LOOP_FAST_MATH : 0);
}

GlobalVariable *kfe::createDescriptor(const Extraction &Parts) {
  const ParallelLoop &Parallel = Parts.Parallel;
  Module &M = *Parts.Body.F->getParent();
  // The profile counts a fused loop's time and bytes under its first member.
  const Extraction &First = *Parts.loops().front();
  const LoopAnnotation &Clauses = First.Parallel.Copy->Host.Clauses;
  const bool HasState = !Parts.Carried.Fields.empty();

  LoopDescriptor Loop{Clauses.Place, First.Name};
  Loop.Program = declareProgram(M, Parts.Name + ".program");
  // The clause lists the innermost level first.
  append_range(Loop.Group, Parallel.Copy->Host.Clauses.Group);
  Loop.Group.resize(Parallel.Loops.Levels.size());
  std::ranges::reverse(Loop.Group);
  for (const Array &A : Parallel.Arrays)
    Loop.Arrays.emplace_back(A.Name, A.Flags);
  Loop.AccessCount = Parallel.Accesses.size();
  Loop.StateCount = Parts.Carried.Slots;
  Loop.ScalarCount = Loop.StateCount + Parts.Body.Scalars.size();
  Loop.Flags = flagsOf(Parts);
  if (HasState)
    Loop.Combine = Parts.Carried.createHostCombine(Parts.Name + ".fold");
  Loop.OrderFlags = Parts.Carried.orderFlags();
  Loop.Inspector = Parts.Inspection.F;
  Loop.InspectorPercent = Parts.Inspection.Percent;
  Loop.InspectorScalars.resize(Loop.ScalarCount);
  for (unsigned Slot : Parts.Inspection.Slots)
    Loop.InspectorScalars[Slot] = 1;
  for (const Extraction *Member : Parts.Members)
    Loop.Members.push_back(Member->Descriptor);

  writeInfo(*Parts.Body.F,
            {.Name = Parts.Name,
             .File = Clauses.Place.File,
             .Line = Clauses.Place.Line,
             .Source = Clauses.SourceText,
             .ArrayCount = unsigned(Loop.Arrays.size()),
             .SlotCount = Loop.ScalarCount,
             .Program = Loop.Program,
             .Combine = HasState ? Parts.Carried.createDeviceCombine(
                                       Parts.Name + ".combine")
                                 : nullptr});
  return defineLoop(M, Loop);
}
