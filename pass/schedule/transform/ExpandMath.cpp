// A CPU driver's math functions are calls, which spill every register and
// cannot overlap. The expansions are in builtins/libc.

#include "pass/builtins/Builtins.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/analyse/Form.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Each adds twenty to eighty instructions, and some a branch.
constexpr size_t MaxCalls = 12;
constexpr unsigned MaxShortCount = 16;

static bool expandMath(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  SmallVector<CallInst *> Calls;
  // Beside a long loop a call costs little, and its series would keep the loop
  // from being jammed.
  const auto &Loops = Env.Passes.get<LoopAnalysis>(F);
  const bool AreShort = all_of(Loops.getLoopsInPreorder(), [&](Loop *L) {
    const unsigned Count =
        Env.Passes.get<ScalarEvolutionAnalysis>(F).getSmallConstantMaxTripCount(
            L);
    return Count != 0 && Count <= MaxShortCount;
  });
  for (Instruction &I : instructions(F))
    if (hasSeries(I) && (AreShort || Loops.getLoopFor(I.getParent())) &&
        (I.getType()->isFloatTy() || I.getType()->isDoubleTy()))
      Calls.push_back(cast<CallInst>(&I));
  if (Calls.empty() || Calls.size() > MaxCalls)
    return false;
  const bool WasNormal = isNormal(F);
  for (CallInst *Call : Calls) {
    StringRef Name = Intrinsic::getBaseName(Call->getIntrinsicID());
    Function *InLibrary =
        Function::Create(Call->getFunctionType(), GlobalValue::ExternalLinkage,
                         "kfe_" + Name.split('.').second +
                             (Call->getType()->isFloatTy() ? "f" : ""),
                         F.getParent());
    Call->setCalledFunction(InLibrary);
    expandLibraryCall(*Call);
    InLibrary->eraseFromParent();
  }
  return !WasNormal || normalise(F, Env.Passes);
}

const Transformation kfe::schedule::ExpandMath{"expand-math", expandMath,
                                               Form::Any};
