#include "pass/analyse/Exactness.h"
#include "pass/analyse/loop/Contraction.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/ir/Operations.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

static bool isReal(const Value *V) { return V->getType()->isFloatingPointTy(); }

/// Whether IEEE 754 and OpenCL leave the result of \p Call no freedom.
static bool isCorrectlyRounded(const CallInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::ceil:
  case Intrinsic::copysign:
  case Intrinsic::fabs:
  case Intrinsic::floor:
  case Intrinsic::fma:
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
  case Intrinsic::is_fpclass:
  case Intrinsic::maximum:
  case Intrinsic::minimum:
  case Intrinsic::nearbyint:
  case Intrinsic::rint:
  case Intrinsic::round:
  case Intrinsic::roundeven:
  case Intrinsic::sqrt:
  case Intrinsic::trunc:
    return true;
  case Intrinsic::maxnum:
  case Intrinsic::minnum:
    // Of two zeros, either may be the result.
    return any_of(Call.args(),
                  [](Value *Operand) { return match(Operand, m_NonZeroFP()); });
  default:
    return isMarker(&Call) || mathBuiltinOf(Call) == "fmod";
  }
}

static bool hasOneResult(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I);
      Call && (isReal(Call) || any_of(Call->args(), isReal))) {
    if (!isCorrectlyRounded(*Call))
      return false;
    // Clang gives every minimum and maximum the flag for either zero.
    if (is_contained({Intrinsic::maxnum, Intrinsic::minnum},
                     Call->getIntrinsicID()))
      return !I.hasNoNaNs();
  }
  if (!isa<FPMathOperator>(I))
    return true;
  FastMathFlags Freedoms = I.getFastMathFlags();
  Freedoms.setAllowContract(false);
  return Freedoms.none() && !mayContractOnHost(I);
}

/// Whether either side may reorder what the inner loop \p L accumulates.
static bool mayReorder(Loop &L) {
  return (isParallelWhenNested(L) || threadLoopAround(&L) == &L ||
          getBooleanLoopAttribute(&L, "llvm.loop.vectorize.enable")) &&
         any_of(make_pointer_range(L.getHeader()->phis()), isReal);
}

bool kfe::isExact(const ScratchLoop &Copy, const Nest &Loops) {
  // The host's threads, too, give a NaN and a zero no fixed place.
  auto ShowsOrder = [&](const Recurrence &R) {
    return R.Accumulator && isReal(R.Accumulator) &&
           (R.Kind == Recurrence::Arithmetic || Copy.Host.isImported());
  };
  auto IsRealReduction = [](const ScratchSection &Section) {
    return Section.Reduction && Section.Reduction->Element->isFloatingPointTy();
  };
  return !Copy.Regroups && none_of(Loops.Recurrences, ShowsOrder) &&
         none_of(Copy.Sections, IsRealReduction) &&
         none_of(Loops.outermost().getLoopsInPreorder(),
                 [&](Loop *L) {
                   return L->getLoopDepth() > Loops.Levels.size() &&
                          mayReorder(*L);
                 }) &&
         all_of(instructions(*Copy.F), hasOneResult);
}
