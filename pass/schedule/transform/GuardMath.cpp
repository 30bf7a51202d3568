// SimplifyCFG turns a short `if` into a select, even around `sin`.

#include "pass/ir/Operations.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// The arithmetic in the block of \p Arm's user that serves \p Arm alone, with
/// each step before its operands.
static SmallVector<Instruction *> stepsOf(Use &Arm) {
  BasicBlock *Home = cast<Instruction>(Arm.getUser())->getParent();
  SmallVector<Instruction *> Steps;
  auto Consider = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (I && I->getParent() == Home && I->hasOneUse() && !isa<PHINode>(I) &&
        I->getType()->isFloatingPointTy() && !I->mayReadOrWriteMemory())
      Steps.push_back(I);
  };
  Consider(Arm);
  for (size_t Next = 0; Next < Steps.size(); ++Next)
    for_each(Steps[Next]->operand_values(), Consider);
  return Steps;
}

static bool guard(SelectInst &Choice) {
  SmallVector<Instruction *> Steps[] = {stepsOf(Choice.getOperandUse(1)),
                                        stepsOf(Choice.getOperandUse(2))};
  if (none_of(concat<Instruction *>(Steps[0], Steps[1]),
              [](Instruction *I) { return isTranscendental(*I); }))
    return false;
  // Unlike a select, a branch on poison is undefined.
  Value *Test = IRBuilder<>(&Choice).CreateFreeze(Choice.getCondition());
  Instruction *Ends[2];
  SplitBlockAndInsertIfThenElse(Test, Choice.getIterator(), &Ends[0], &Ends[1]);
  PHINode *Result = PHINode::Create(Choice.getType(), 2);
  for (unsigned Side : {0, 1}) {
    for (Instruction *Step : reverse(Steps[Side]))
      Step->moveBefore(Ends[Side]->getIterator());
    Result->addIncoming(Choice.getOperand(Side + 1), Ends[Side]->getParent());
  }
  ReplaceInstWithInst(&Choice, Result);
  return true;
}

static bool guardMath(Body &Subject, const Step &, const Environment &Env) {
  SmallVector<Instruction *> Choices(make_pointer_range(
      make_filter_range(instructions(*Subject.F), IsaPred<SelectInst>)));
  bool Changed = false;
  // An outer choice takes the inner ones along.
  for (Instruction *Choice : reverse(Choices))
    Changed |= guard(*cast<SelectInst>(Choice));
  return Changed && normalise(*Subject.F, Env.Passes);
}

const Transformation kfe::schedule::GuardMath{"guard-math", guardMath,
                                              Form::Normal};
