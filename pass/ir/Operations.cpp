#include "pass/ir/Operations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace kfe;

static constexpr StringLiteral MathPrefix = "kfe.math.";
static constexpr StringLiteral LeastOfLanesName = "kfe.least_of_lanes";

std::optional<StringRef> kfe::mathBuiltinOf(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
  if (!Name.consume_front(MathPrefix))
    return std::nullopt;
  return Name.split('.').first;
}

FunctionCallee kfe::widenMathBuiltin(Function &Scalar, FunctionType *Wide) {
  assert(Scalar.getName().starts_with(MathPrefix) && "not a math built-in");
  auto [Stem, Element] = Scalar.getName().rsplit('.');
  unsigned Lanes =
      cast<FixedVectorType>(Wide->getReturnType())->getNumElements();
  return Scalar.getParent()->getOrInsertFunction(
      (Stem + ".v" + Twine(Lanes) + Element).str(), Wide,
      AttributeList::get(Scalar.getContext(),
                         Scalar.getAttributes().getFnAttrs(), {}, {}));
}

static Value *callPure(IRBuilderBase &B, const Twine &Name, Type *Result,
                       ArrayRef<Value *> Arguments) {
  auto *Signature = FunctionType::get(
      Result, map_to_vector(Arguments, std::mem_fn(&Value::getType)), false);
  auto *Callee = cast<Function>(B.GetInsertBlock()
                                    ->getModule()
                                    ->getOrInsertFunction(Name.str(), Signature)
                                    .getCallee());
  Callee->setDoesNotAccessMemory();
  Callee->setDoesNotThrow();
  Callee->setWillReturn();
  Callee->setSpeculatable();
  return B.CreateCall(Callee, Arguments);
}

Value *kfe::createHighProduct(IRBuilderBase &B, Value *X, Value *Y) {
  return callPure(B, MathPrefix + "mul_hi.i64", B.getInt64Ty(), {X, Y});
}

Value *kfe::createDistanceSums(IRBuilderBase &B, Value *X, Value *Y) {
  return callPure(B, "kfe.distance_sums",
                  FixedVectorType::get(B.getInt32Ty(), 4), {X, Y});
}

Value *kfe::createLeastOfLanes(IRBuilderBase &B, Value *X) {
  // Were it hoisted, a lane that does not reach it could give poison.
  return callPure(B, LeastOfLanesName, X->getType(), B.CreateFreeze(X));
}

bool kfe::isLeastOfLanes(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && Call->getCalledOperand()->getName() == LeastOfLanesName;
}

bool kfe::isHighProduct(const Value &V) {
  return mathBuiltinOf(V) == "mul_hi" && !V.getType()->isVectorTy();
}

bool kfe::isTranscendental(const Value &V) {
  static const Regex Names(
      R"(^(llvm|kfe\.math)\.(a?(sin|cos|tan)|exp|log|pow|erf|cbrt|.gamma))");
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && V.getType()->isFPOrFPVectorTy() &&
         Names.match(Call->getCalledOperand()->getName());
}

bool kfe::hasSeries(const Value &V) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call && is_contained({Intrinsic::exp, Intrinsic::log, Intrinsic::pow,
                               Intrinsic::sin, Intrinsic::cos, Intrinsic::tanh},
                              Call->getIntrinsicID());
}

bool kfe::isRareCall(const Value &V) {
  // The program's own calls of these are intrinsics.
  return is_contained<StringRef>({"pow", "sin", "cos"},
                                 mathBuiltinOf(V).value_or(""));
}

unsigned kfe::scalarCost(const Instruction &I) {
  constexpr unsigned Division = 5, MathCall = 20;
  if (I.isIntDivRem() || I.getOpcode() == Instruction::FDiv)
    return Division;
  const auto *Call = dyn_cast<CallInst>(&I);
  bool IsMath =
      Call && I.getType()->isFPOrFPVectorTy() &&
      !is_contained({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::fabs,
                     Intrinsic::minnum, Intrinsic::maxnum},
                    Call->getIntrinsicID());
  return IsMath ? MathCall : 1;
}

unsigned kfe::workOfOne(const Instruction &I) {
  return isa<PHINode, CastInst, GetElementPtrInst>(I) ? 0 : scalarCost(I);
}
