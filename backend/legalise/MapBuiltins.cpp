// Turns intrinsics and kfe.* calls into OpenCL C's built-ins, and refuses those
// that are left. Only llvm.fmuladd stays.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kfe::legalise {

/// The elementwise math built-ins, by how many operands they take.
static constexpr StringLiteral MathFunctions[] = {
    "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh "
    "cospi erf erfc exp exp10 exp2 expm1 fabs floor lgamma log log10 log1p "
    "log2 logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma "
    "trunc",
    "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter "
    "pow powr remainder",
    "fma"};

static bool isMath(StringRef Name, const CallInst &Call) {
  Type *T = Call.getType();
  return T->isFPOrFPVectorTy() && !Call.arg_empty() &&
         Call.arg_size() <= std::size(MathFunctions) &&
         is_contained(split(MathFunctions[Call.arg_size() - 1], ' '), Name) &&
         all_of(Call.args(), [&](const Value *V) { return V->getType() == T; });
}

static std::optional<Builtin> integerBuiltin(const IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::abs:
    // pocl computes a vector's abs() two lanes at a time.
    if (Call.getType()->isVectorTy())
      return std::nullopt;
    return Builtin{"abs", Signature::SignedToUnsigned};
  case Intrinsic::smin:
    return Builtin{"min", Signature::Signed};
  case Intrinsic::smax:
    return Builtin{"max", Signature::Signed};
  case Intrinsic::umin:
    return Builtin{"min", Signature::Unsigned};
  case Intrinsic::umax:
    return Builtin{"max", Signature::Unsigned};
  case Intrinsic::sadd_sat:
    return Builtin{"add_sat", Signature::Signed};
  case Intrinsic::ssub_sat:
    return Builtin{"sub_sat", Signature::Signed};
  case Intrinsic::uadd_sat:
    return Builtin{"add_sat", Signature::Unsigned};
  case Intrinsic::usub_sat:
    return Builtin{"sub_sat", Signature::Unsigned};
  case Intrinsic::ctpop:
    return Builtin{"popcount", Signature::Unsigned};
  case Intrinsic::ctlz:
    return Builtin{"clz", Signature::Unsigned};
  case Intrinsic::fshl:
    if (Call.getArgOperand(0) == Call.getArgOperand(1))
      return Builtin{"rotate", Signature::Unsigned};
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

static StringRef mathName(Intrinsic::ID ID) {
  switch (ID) {
  case Intrinsic::minnum:
    return "fmin";
  case Intrinsic::maxnum:
    return "fmax";
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return "rint";
  default:
    return Intrinsic::getBaseName(ID).split('.').second;
  }
}

static std::optional<Builtin> builtinFor(const IntrinsicInst &Call) {
  Type *Element = Call.getType()->getScalarType();
  if (Element->isIntegerTy())
    return isLegalType(Element) && !Element->isIntegerTy(1)
               ? integerBuiltin(Call)
               : std::nullopt;
  if (Call.getIntrinsicID() != Intrinsic::not_intrinsic)
    if (StringRef Name = mathName(Call.getIntrinsicID()); isMath(Name, Call))
      return Builtin{Name, Signature::Signed};
  return std::nullopt;
}

bool hasBuiltin(const IntrinsicInst &Call) {
  return builtinFor(Call).has_value();
}

static Value *mapIntrinsic(IntrinsicInst &Call, IRBuilderBase &B) {
  std::optional<Builtin> Callee = builtinFor(Call);
  if (!Callee)
    return nullptr;
  SmallVector<Value *> Arguments(Call.args());
  // The flags of abs and ctlz only allow poison.
  erase_if(Arguments, [&](Value *V) { return V->getType() != Call.getType(); });
  if (Call.getIntrinsicID() == Intrinsic::fshl)
    Arguments.erase(Arguments.begin());
  return callBuiltin(B, *Callee, Call.getType(), Arguments);
}

static Value *mapOwn(CallInst &Call, StringRef Name, IRBuilderBase &B) {
  SmallVector<Value *> Arguments(Call.args());
  Type *T = Call.getType();
  if (Name == "barrier" && Arguments.empty() && T->isVoidTy())
    return callBuiltin(B, {Name, Signature::Fence}, T, {});
  if (is_contained({"global_id", "global_size", "local_id", "local_size",
                    "group_id", "num_groups"},
                   Name) &&
      Call.getFunctionType() ==
          FunctionType::get(B.getInt64Ty(), B.getInt32Ty(), false))
    return callBuiltin(B, {("get_" + Name).str(), Signature::ReturnsSize}, T,
                       Arguments);
  if (Name == "sub_group_size" && Arguments.empty() && T->isIntegerTy(32))
    return callBuiltin(B, {SubGroupSize, Signature::Signed}, T, {});
  if (Name == "cache_bytes" && Arguments.empty() && T->isIntegerTy(64))
    return callBuiltin(B, {CacheBytes, Signature::Unsigned}, T, {});
  if (Name == "shuffle_down" && T->isIntegerTy(32) &&
      Call.getFunctionType() == FunctionType::get(T, {T, T}, false)) {
    // It must stay where all of the sub-group reaches it.
    CallInst *Shuffle =
        callBuiltin(B, {ShuffleDown, Signature::Unsigned}, T, Arguments);
    Shuffle->getCalledFunction()->setConvergent();
    Shuffle->getCalledFunction()->setMemoryEffects(MemoryEffects::unknown());
    return Shuffle;
  }
  if (Name == "next_item" &&
      Call.getFunctionType() ==
          FunctionType::get(
              B.getInt64Ty(),
              {B.getPtrTy(GlobalSpace), B.getInt64Ty(), B.getInt64Ty()}, false))
    return callBuiltin(B, {NextItem, Signature::Signed}, T, Arguments);
  if (Type *Bytes = FixedVectorType::get(B.getInt8Ty(), 16);
      Name == "distance_sums" &&
      Call.getFunctionType() ==
          FunctionType::get(FixedVectorType::get(B.getInt32Ty(), 4),
                            {Bytes, Bytes}, false))
    return callBuiltin(B, {DistanceSums, Signature::Unsigned}, T, Arguments);
  if (Name.starts_with("math.mul_hi.") && T->isIntOrIntVectorTy(64) &&
      Call.getFunctionType() == FunctionType::get(T, {T, T}, false))
    return callBuiltin(
        B, {T->isVectorTy() ? "mul_hi" : HighProduct, Signature::Unsigned}, T,
        Arguments);
  if (Name.consume_front("math.") && isMath(Name.split('.').first, Call))
    return callBuiltin(B, {Name.split('.').first, Signature::Signed}, T,
                       Arguments);
  return nullptr;
}

static Expected<Value *> map(Instruction &I, IRBuilderBase &B) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->getCalledFunction()->isDeclaration() ||
      calledBuiltin(Call) || Call->getIntrinsicID() == Intrinsic::fmuladd)
    return nullptr;
  if (Call->getIntrinsicID() == Intrinsic::prefetch) {
    Value *Address = Call->getArgOperand(0);
    if (Address->getType()->getPointerAddressSpace() != GlobalSpace)
      return &I;
    return callBuiltin(B, {Prefetch, Signature::Signed}, I.getType(), Address);
  }
  StringRef Name = Call->getCalledFunction()->getName();
  if (Value *Mapped = isa<IntrinsicInst>(Call)
                          ? mapIntrinsic(cast<IntrinsicInst>(I), B)
                          : mapOwn(*Call, Name.split('.').second, B))
    return Mapped;
  return refuse(I, "OpenCL C has nothing like '" + Name + "' on these types");
}

Error mapBuiltins(Module &M) { return rewrite(M, map); }

} // namespace kfe::legalise
