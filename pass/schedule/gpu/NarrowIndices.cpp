// A GPU takes several instructions and two registers for 64-bit arithmetic. If
// an index is known to fit 32 bits, only the low halves of its terms matter.

#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Form.h"
#include "pass/schedule/gpu/Transformations.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

/// An index may be this large, and so may a constant that is added to it.
constexpr unsigned IndexBits = 30;

namespace {

class Narrower {
public:
  explicit Narrower(Function &F) : F(F) {}

  /// The low 32 bits of \p Wide.
  Value *of(Value *Wide) {
    if (!Known.contains(Wide)) {
      Value *Narrow = compute(Wide);
      Known[Wide] = Narrow;
    }
    return Known[Wide];
  }

private:
  Value *compute(Value *Wide);

  Function &F;
  DenseMap<Value *, Value *> Known;
};

} // namespace

Value *Narrower::compute(Value *Wide) {
  auto *I = dyn_cast<Instruction>(Wide);
  IRBuilder<> B(&*(I ? *I->getInsertionPointAfterDef()
                     : F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()));
  auto *Arithmetic = dyn_cast<BinaryOperator>(Wide);
  const APInt *Shift = nullptr;
  if (Arithmetic &&
      (Arithmetic->isBitwiseLogicOp() ||
       is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                    I->getOpcode()) ||
       (match(I, m_Shl(m_Value(), m_APInt(Shift))) && Shift->ult(32)))) {
    Value *Left = of(I->getOperand(0)), *Right = of(I->getOperand(1));
    return B.CreateBinOp(Arithmetic->getOpcode(), Left, Right, I->getName());
  }
  if (isa<SExtInst, ZExtInst>(Wide))
    return B.CreateIntCast(I->getOperand(0), B.getInt32Ty(), isa<SExtInst>(I));
  return B.CreateTrunc(Wide, B.getInt32Ty());
}

static bool narrowIndices(Body &Subject, const Step &, const Environment &) {
  Function &F = *Subject.F;
  SmallVector<GetElementPtrInst *> Addresses;
  for (Instruction &I : instructions(F))
    if (auto *Indexed = dyn_cast<GetElementPtrInst>(&I);
        Indexed && isNormalAddress(Indexed) &&
        !isPooled(*Indexed->getPointerOperand()))
      Addresses.push_back(Indexed);

  Narrower Narrow(F);
  Subject.Reach = uint64_t(8) << IndexBits;
  for (GetElementPtrInst *Indexed : Addresses) {
    // A constant stays outside, where it costs the access nothing.
    Value *Index = Indexed->getOperand(1), *Rest = nullptr;
    const APInt *Constant = nullptr;
    const bool Splits =
        match(Index, m_AddLike(m_Value(Rest), m_APInt(Constant))) &&
        Constant->isSignedIntN(IndexBits);
    Value *Low = Narrow.of(Splits ? Rest : Index);
    IRBuilder<> B(Indexed);
    Index = B.CreateSExt(Low, B.getInt64Ty());
    Indexed->setOperand(1, Splits ? B.CreateNSWAdd(Index, B.getInt(*Constant))
                                  : Index);
    if (isa<Argument>(Indexed->getPointerOperand()))
      Subject.Reach =
          std::min(Subject.Reach, uint64_t(F.getDataLayout().getTypeAllocSize(
                                      Indexed->getSourceElementType()))
                                      << IndexBits);
  }
  return true;
}

const Transformation kfe::schedule::NarrowIndices{"narrow-indices",
                                                  narrowIndices, Form::Any};
