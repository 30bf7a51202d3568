// The last vector of a row can then end with the row, and overlap the one
// before, where otherwise up to a vector's iterations would run one by one.

#include "pass/ir/Cloning.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Whether something that \p IsStale decides a branch, an address or a divisor.
static bool steers(Function &F, function_ref<bool(LoadInst &)> IsStale) {
  SetVector<Value *> Slice;
  for (Instruction &I : instructions(F))
    if (Value *Address = addressOf(I))
      Slice.insert(Address);
    else if (I.isTerminator() || I.isIntDivRem())
      Slice.insert_range(I.operand_values());
  for (size_t Next = 0; Next < Slice.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Slice[Next]);
    if (isa_and_nonnull<LoadInst>(I) && IsStale(*cast<LoadInst>(I)))
      return true;
    if (I)
      Slice.insert_range(I->operand_values());
  }
  return false;
}

static bool allowRepeats(Body &Subject, const Step &Given,
                         const Environment &Env) {
  Function &Source = *Subject.F;
  auto ArrayOf = [](Instruction &I) { return rootOf(addressOf(I)); };
  if (!Source.getReturnType()->isVoidTy() ||
      !parametersIn(Role::Extra, Source).empty())
    return false;
  SmallPtrSet<Value *, 4> Written;
  for (Instruction &I : instructions(Source)) {
    if (I.isAtomic())
      return false;
    if (isa<StoreInst>(I))
      Written.insert(ArrayOf(I));
  }
  // A repeated iteration finds its own results where its inputs were.
  auto IsStale = [&](Instruction &Load) {
    auto *Array = dyn_cast<Argument>(ArrayOf(Load));
    return Array && (Written.contains(Array) || !Array->hasNoAliasAttr());
  };
  if (none_of(instructions(Source),
              [&](Instruction &I) { return isa<LoadInst>(I) && IsStale(I); }))
    return true;
  if (steers(Source, [&](LoadInst &Load) {
        return IsStale(Load) || isa<AllocaInst>(ArrayOf(Load));
      }))
    return false;

  ValueToValueMapTy Map;
  Function &F =
      *cloneWithExtras(Source, Type::getInt64Ty(Source.getContext()), 0, Map);
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  // In 32 bits, which is enough for a vector's lanes.
  Value *Ahead = B.CreateSub(indexOf(F, Given.get("level")), F.arg_end() - 1);
  Value *IsNew = B.CreateIsNotNeg(B.CreateTrunc(Ahead, B.getInt32Ty()), "new");
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || isa<AllocaInst>(ArrayOf(I)))
      continue;
    B.SetInsertPoint(Store);
    Value *Old = B.CreateAlignedLoad(
        Store->getAccessType(), Store->getPointerOperand(), Store->getAlign());
    Store->setOperand(0, B.CreateSelect(IsNew, Store->getValueOperand(), Old));
  }
  Subject.F = &F;
  Env.Passes.run(F, "early-cse<memssa>");
  return normalise(F, Env.Passes);
}

static constexpr Parameter Parameters[] = {Parameter::level("level")};
const Transformation kfe::schedule::AllowRepeats{"allow-repeats", allowRepeats,
                                                 Form::Normal, Parameters};
