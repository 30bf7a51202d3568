#include "pass/schedule/analyse/Boxes.h"
#include "pass/ir/Iteration.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned BoundBits = 64;

static Argument *asParameter(const SCEV *S) {
  const auto *Opaque = dyn_cast<SCEVUnknown>(S);
  auto *Parameter = Opaque ? dyn_cast<Argument>(Opaque->getValue()) : nullptr;
  return Parameter && Parameter->getType()->isIntegerTy() &&
                 !numberIn(Role::State, *Parameter)
             ? Parameter
             : nullptr;
}

bool kfe::schedule::isBoundable(const SCEV *S, ScalarEvolution &SE) {
  return SCEVRanges::canBound(S, SE, BoundBits, asParameter);
}

bool kfe::schedule::isFixedForLaunch(const SCEV *S, ScalarEvolution &SE) {
  return isBoundable(S, SE) && !SCEVExprContains(S, [](const SCEV *Part) {
           const Argument *Parameter = asParameter(Part);
           return isa<SCEVAddRecExpr>(Part) ||
                  (Parameter && !numberIn(Role::Scalar, *Parameter));
         });
}

BoxRanges::BoxRanges(Instruction &Before, ScalarEvolution &SE)
    : Math(Before, BoundBits),
      Ranges(Math, SE,
             [this, &F = *Before.getFunction()](
                 const SCEV *S) -> std::optional<Interval> {
               Argument *Parameter = asParameter(S);
               if (!Parameter)
                 return std::nullopt;
               std::optional<unsigned> Level =
                   numberIn(Role::Index, *Parameter);
               if (!Level)
                 return Math.exactly(F.getArg(Parameter->getArgNo()));
               Argument *Last = F.arg_end() - levelCount(F) + *Level;
               return Interval{Last - levelCount(F), Last};
             }) {}
