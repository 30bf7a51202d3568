#include "runtime/check/Independence.h"
#include "runtime/plan/Footprints.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"

using namespace kfe::runtime;

/// Returns whether the iterations' footprints prove them independent, or
/// nothing if finding out is not yet worth its cost.
static std::optional<bool> proveByFootprints(const Plan &P,
                                             const struct kfe_launch &Launch,
                                             bool AtAnyCost) {
  if (!P.Inspected || P.Loop.levels != 1)
    return false;
  Inspection::FootprintProof &Known = P.Inspected->Proofs[footprintInputs(P)];
  bool IsFirst = Known.RequestedWork == 0;
  Known.RequestedWork += Launch.work;
  bool MayFinish =
      AtAnyCost || repaysFootprints(Known.RequestedWork, P.Whole.Count);
  if (!Known.AreSeparate && (MayFinish || IsFirst)) {
    bool SoFar = haveSeparateFootprints(
        P, Launch, MayFinish ? P.Whole.Count : FootprintSample);
    if (MayFinish || !SoFar)
      Known.AreSeparate = SoFar;
  }
  return Known.AreSeparate;
}

void kfe::runtime::proveIndependence(const Plan &P,
                                     const struct kfe_launch &Launch,
                                     bool AtAnyCost, const Fetcher &Fetch) {
  const std::optional<bool> AreSeparate =
      proveByFootprints(P, Launch, AtAnyCost);
  if (AreSeparate == true)
    return;
  if (AtAnyCost)
    return proveByDryRun(P, Launch, Fetch);
  if (!AreSeparate || (P.Loop.flags & KFE_LOOP_THREADED))
    throw Refusal::quiet("proving its iterations independent would cost more "
                         "than the device gains; KFE_OFFLOAD=prefer does it");
  throw Refusal(
      "there may be a dependence: its subscript takes several iterations to "
      "one element of " +
      quote(P.Loop.arrays[P.Accesses[*P.Unproven.begin()].array].name) +
      "; add a reduction clause, or make the update '#pragma kfe atomic'");
}
