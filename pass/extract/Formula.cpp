#include "pass/extract/Formula.h"
#include "pass/analyse/loop/Markers.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

constexpr unsigned MaxWidth = 128;

/// LLVM's own encoder stops at 64 bits.
static void appendNumber(std::string &Code, APInt Number) {
  for (; !Number.isSignedIntN(7); Number.ashrInPlace(7))
    Code += char(Number.extractBitsAsZExtValue(7, 0) | 0x80);
  Code += char(Number.getSExtValue() & 0x7f);
}

static APInt wide(int64_t Number) {
  return {MaxWidth, uint64_t(Number), /*isSigned=*/true};
}

unsigned Formula::widthOf(const Value *V) const {
  return Layout.getTypeSizeInBits(V->getType());
}

Formula::Step Formula::withNumber(kfe_operation Operation, unsigned Width,
                                  const APInt &Number) {
  assert(isPowerOf2_32(Width) && Width <= MaxWidth && "no such width");
  Steps += char(Operation | Log2_32(Width) << KFE_OPERATION_BITS);
  appendNumber(Steps, Number);
  return StepCount++;
}

Formula::Step Formula::append(kfe_operation Operation, unsigned Width,
                              ArrayRef<Step> Operands) {
  auto Encode = [Own = StepCount](Step Operand) {
    return wide(Operand < 0 ? Operand : Own - Operand);
  };
  const Step Own = withNumber(Operation, Width, Encode(Operands[0]));
  for (Step Operand : Operands.drop_front())
    appendNumber(Steps, Encode(Operand));
  return Own;
}

Formula::Step Formula::apply(kfe_operation Operation, unsigned Width,
                             ArrayRef<Step> Operands) {
  auto [Entry, IsNew] = Applied.try_emplace({Operation, Width, Operands});
  if (IsNew)
    Entry->second = append(Operation, Width, Operands);
  return Entry->second;
}

void Formula::appendOutput(Step Result) {
  append(KFE_OP_OUTPUT, 64, Result);
  ++OutputCount;
}

Formula::Step Formula::constant(const APInt &Number) {
  if (Number.isNonNegative() && Number.isIntN(63))
    return ~Number.getSExtValue();
  auto [Entry, IsNew] = Constants.try_emplace(Number.sext(MaxWidth));
  if (IsNew)
    Entry->second = withNumber(KFE_OP_CONSTANT, MaxWidth, Entry->first);
  return Entry->second;
}

Formula::Step Formula::zeroExtend(Value *V, unsigned Width) {
  return apply(KFE_OP_AND, Width,
               {of(V), constant(APInt::getLowBitsSet(MaxWidth, widthOf(V)))});
}

Formula::Step Formula::compare(CmpInst::Predicate P, Value *Left,
                               Value *Right) {
  switch (P) {
  case CmpInst::ICMP_EQ:
    return apply(KFE_OP_EQUAL, 1, {of(Left), of(Right)});
  case CmpInst::ICMP_SLT:
    return apply(KFE_OP_LESS, 1, {of(Left), of(Right)});
  case CmpInst::ICMP_SLE:
    return apply(KFE_OP_AT_MOST, 1, {of(Left), of(Right)});
  case CmpInst::ICMP_ULT:
    return apply(KFE_OP_BELOW, 1, {of(Left), of(Right)});
  case CmpInst::ICMP_NE:
  case CmpInst::ICMP_UGE:
    return apply(KFE_OP_XOR, 1,
                 {compare(CmpInst::getInversePredicate(P), Left, Right),
                  constant(wide(-1))});
  default:
    return compare(CmpInst::getSwappedPredicate(P), Right, Left);
  }
}

std::optional<Formula::Step> Formula::translateCall(CallInst &Call,
                                                    unsigned Width) {
  if (asMarker(&Call, Marker::Member))
    return of(Call.getArgOperand(0));
  if (asMarker(&Call, Marker::Read))
    return apply(constantOperand(Call, 1) & ReadIsGuarded ? KFE_OP_PEEK
                                                          : KFE_OP_LOAD,
                 Width, of(Call.getArgOperand(0)));
  auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call);
  if (!Extreme)
    return std::nullopt;
  Value *Left = Extreme->getLHS(), *Right = Extreme->getRHS();
  if (Extreme->isSigned())
    return apply(Extreme->isMin() ? KFE_OP_MIN : KFE_OP_MAX, Width,
                 {of(Left), of(Right)});
  return apply(
      KFE_OP_SELECT, Width,
      {compare(Extreme->getPredicate(), Left, Right), of(Left), of(Right)});
}

static bool isSupported(const Value *V) {
  const Type *T = V->getType();
  return T->isPointerTy() || T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() && isPowerOf2_32(T->getIntegerBitWidth()) &&
          T->getIntegerBitWidth() <= MaxWidth);
}

std::optional<Formula::Step> Formula::translate(Instruction &I,
                                                unsigned Width) {
  static constexpr std::pair<unsigned, kfe_operation> Direct[] = {
      {Instruction::Add, KFE_OP_ADD},
      {Instruction::Sub, KFE_OP_SUBTRACT},
      {Instruction::Mul, KFE_OP_MULTIPLY},
      {Instruction::SDiv, KFE_OP_DIVIDE},
      {Instruction::Shl, KFE_OP_SHIFT_LEFT},
      {Instruction::AShr, KFE_OP_SHIFT_RIGHT},
      {Instruction::And, KFE_OP_AND},
      {Instruction::Or, KFE_OP_OR},
      {Instruction::Xor, KFE_OP_XOR},
      {Instruction::Select, KFE_OP_SELECT},
      {Instruction::Trunc, KFE_OP_TRUNCATE},
      {Instruction::PtrToInt, KFE_OP_TRUNCATE}};
  if (!isSupported(&I) || !all_of(I.operand_values(), isSupported))
    return std::nullopt;
  if (isa<SExtInst, FreezeInst, BitCastInst>(I) ||
      (isa<PtrToIntInst>(I) && Width == 64))
    return of(I.getOperand(0));
  if (isa<ZExtInst, PtrToIntInst>(I) && Width > widthOf(I.getOperand(0)))
    return zeroExtend(I.getOperand(0), Width);
  for (auto [Opcode, Operation] : Direct)
    if (I.getOpcode() == Opcode)
      return apply(Operation, Width, map_to_vector(I.operands(), [&](Value *V) {
                     return of(V);
                   }));
  if (auto *Test = dyn_cast<ICmpInst>(&I))
    return compare(Test->getPredicate(), I.getOperand(0), I.getOperand(1));
  if (auto *Call = dyn_cast<CallInst>(&I))
    return translateCall(*Call, Width);
  APInt Offset(64, 0);
  if (auto *Field = dyn_cast<GetElementPtrInst>(&I);
      Field && Field->accumulateConstantOffset(Layout, Offset))
    return apply(KFE_OP_ADD, Width, {of(I.getOperand(0)), constant(Offset)});
  return std::nullopt;
}

Formula::Step Formula::of(Value *V) {
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return constant(Number->getValue());
  if (auto Found = Known.find(V); Found != Known.end())
    return Found->second;
  const unsigned Width = PowerOf2Ceil(widthOf(V));
  auto *I = dyn_cast<Instruction>(V);
  std::optional<Step> Result =
      I && !IsAtHand(I) ? translate(*I, Width) : std::nullopt;
  if (!Result) {
    Result = withNumber(KFE_OP_INPUT, Width, wide(InputSlots));
    Inputs.push_back(V);
    InputSlots += divideCeil(Width, 64);
  }
  return Known[V] = *Result;
}

void Formula::output(Value *V) {
  const unsigned Width = widthOf(V);
  const Step Padded =
      Width % 64 == 0 ? of(V) : zeroExtend(V, PowerOf2Ceil(alignTo(Width, 64)));
  appendOutput(Padded);
  if (Width > 64)
    appendOutput(
        apply(KFE_OP_SHIFT_RIGHT, MaxWidth, {Padded, constant(wide(64))}));
}

Value *Formula::nextAddress(LLVMContext &Context) {
  Value *Address =
      Addresses.emplace_back(new Argument(PointerType::get(Context, 0))).get();
  Known[Address] =
      withNumber(KFE_OP_ADDRESS, widthOf(Address), wide(OutputCount));
  return Address;
}

std::string Formula::encode() const {
  std::string Code;
  appendNumber(Code, wide(OutputCount));
  appendNumber(Code, wide(StepCount));
  return Code + Steps;
}
