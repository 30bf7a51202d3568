// What libkfe makes of a formula is what LLVM makes of the code.

#include "pass/extract/Formula.h"
#include "ParsedFunction.h"
#include "runtime/plan/Formula.h"
#include "llvm/IR/IRBuilder.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace kfe;
using namespace kfe::test;

namespace {

class RandomCode {
public:
  explicit RandomCode(unsigned Seed) : Dice(Seed), B(&Code.launch()) {
    for (Argument &A : Code.function().args()) {
      Values.push_back(&A);
      Fold.set(&A, number(64).getSExtValue());
    }
  }

  /// Adds an operation, unless its result would be poison.
  void grow() {
    Value *Result = operation();
    if (Fold(Result))
      Values.push_back(Result);
  }

  ParsedFunction Code{"define void @f(i64 %a, i64 %b, i64 %c) {\nret void\n}"};
  Evaluator Fold;
  std::vector<Value *> Values;

private:
  template <typename T> T oneOf(std::initializer_list<T> Choices) {
    return Choices.begin()[Dice() % Choices.size()];
  }

  APInt number(unsigned Bits) {
    return oneOf({APInt(128, {Dice(), Dice()}).trunc(Bits),
                  APInt(128, Dice() % 9 - 4, true).trunc(Bits),
                  APInt::getSignedMinValue(Bits),
                  APInt::getSignedMaxValue(Bits)});
  }

  Value *operand(unsigned Bits) {
    return Dice() % 4 == 0 ? B.getInt(number(Bits))
                           : B.CreateIntCast(Values[Dice() % Values.size()],
                                             B.getIntNTy(Bits), Dice() % 2);
  }

  Value *operation() {
    const unsigned Bits = oneOf({1, 8, 32, 33, 64, 128});
    Value *Left = operand(Bits), *Right = operand(Bits);
    switch (Dice() % 5) {
    case 0:
      return B.CreateICmp(CmpInst::Predicate(CmpInst::ICMP_EQ + Dice() % 10),
                          Left, Right);
    case 1:
      return B.CreateSelect(operand(1), Left, Right);
    case 2:
      return B.CreateBinaryIntrinsic(oneOf({Intrinsic::smin, Intrinsic::smax,
                                            Intrinsic::umin, Intrinsic::umax}),
                                     Left, Right);
    default:
      return B.CreateBinOp(
          oneOf({Instruction::Add, Instruction::Sub, Instruction::Mul,
                 Instruction::SDiv, Instruction::URem, Instruction::Shl,
                 Instruction::AShr, Instruction::LShr, Instruction::And,
                 Instruction::Or, Instruction::Xor}),
          Left, Right);
    }
  }

  std::mt19937_64 Dice;
  IRBuilder<> B;
};

std::vector<uint64_t> slotsOf(ArrayRef<Value *> Values, Evaluator &Fold) {
  std::vector<uint64_t> Slots;
  for (Value *V : Values) {
    const APInt Number = *Fold(V);
    append_range(Slots, ArrayRef(Number.getRawData(), Number.getNumWords()));
  }
  return Slots;
}

TEST(Formula, AgreesWithConstantFolding) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    RandomCode Random(Seed);
    while (Random.Values.size() < 150)
      Random.grow();
    Formula Written(Random.Code.function().getDataLayout(),
                    [](Value *) { return false; });
    for (Value *V : Random.Values)
      Written.output(V);
    ASSERT_LT(Written.inputs().size(), Random.Values.size());

    const std::vector<uint64_t> Outputs = runtime::evaluate(
        reinterpret_cast<const uint8_t *>(Written.encode().data()),
        slotsOf(Written.inputs(), Random.Fold).data(), nullptr);
    ASSERT_EQ(Outputs, slotsOf(Random.Values, Random.Fold)) << "seed " << Seed;
  }
}

} // namespace
