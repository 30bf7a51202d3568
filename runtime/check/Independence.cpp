#include "runtime/check/Independence.h"
#include "kfe/check.h"
#include "runtime/plan/Footprints.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <utility>

using namespace kfe::runtime;

/// Returns whether the iterations' footprints prove them independent, or
/// nothing if finding out is not yet worth its cost.
static std::optional<bool> proveByFootprints(const Plan &P,
                                             const struct kfe_launch &Launch,
                                             uint64_t Repaid) {
  if (!P.Inspected || P.Loop.levels != 1)
    return false;
  Inspection::FootprintProof &Known = P.Inspected->Proofs[footprintInputs(P)];
  const bool IsFirst = !std::exchange(Known.HasSample, true),
             MayFinish = repaysFootprints(Repaid, P.Whole.Count);
  if (!Known.AreSeparate && (MayFinish || IsFirst)) {
    bool SoFar = haveSeparateFootprints(
        P, Launch, MayFinish ? P.Whole.Count : FootprintSample);
    if (MayFinish || !SoFar)
      Known.AreSeparate = SoFar;
  }
  return Known.AreSeparate;
}

/// Everything but memory that decides a dry run's addresses.
static std::vector<uint64_t> inputsOf(const Plan &P,
                                      const struct kfe_launch &Launch) {
  const kfe_loop &Loop = P.Loop;
  std::vector<uint64_t> Inputs = footprintInputs(P);
  Inputs.push_back(reinterpret_cast<uint64_t>(Loop.runtime_state));
  Inputs.push_back(reinterpret_cast<uint64_t>(Loop.check));
  Inputs.insert(Inputs.end(), Launch.counts, Launch.counts + Loop.levels);
  Inputs.insert(Inputs.end(), Launch.bases, Launch.bases + Loop.array_count);
  const uint8_t *Decides = Loop.check ? Loop.check->address_scalars : nullptr;
  for (uint64_t Slot = 0; Decides && Slot < Loop.scalar_count; ++Slot)
    if (Decides[Slot])
      Inputs.push_back(Launch.scalars[Slot]);
  return Inputs;
}

void Prover::forget(const RangeSet &Changed) {
  std::erase_if(Proofs,
                [&](const auto &Proof) { return Proof.second.meets(Changed); });
}

void Prover::prove(const Plan &P, const struct kfe_launch &Launch,
                   uint64_t Repaid, bool HasCopies, const Fetcher &Fetch) {
  constexpr size_t MaxProofs = 256;
  const std::optional<bool> AreSeparate = proveByFootprints(P, Launch, Repaid);
  if (AreSeparate == true)
    return;
  if (Repaid == AtAnyCost && !(P.Loop.flags & KFE_LOOP_TENTATIVE)) {
    std::vector<uint64_t> Inputs = inputsOf(P, Launch);
    if (Proofs.contains(Inputs))
      return;
    if (Proofs.size() == MaxProofs)
      Proofs.clear();
    if (auto Basis = proveByDryRun(P, Launch, HasCopies, Fetch))
      Proofs.emplace(std::move(Inputs), std::move(*Basis));
    return;
  }
  if (!AreSeparate || (P.Loop.flags & KFE_LOOP_THREADED))
    throw Refusal::quiet("proving its iterations independent would cost more "
                         "than the device gains; KFE_OFFLOAD=prefer does it");
  throw Refusal(
      "there may be a dependence: its subscript takes several iterations to "
      "one element of " +
      quote(P.Loop.arrays[P.Accesses[*P.Unproven.begin()].array].name) +
      "; add a reduction clause, or make the update '#pragma kfe atomic'");
}
