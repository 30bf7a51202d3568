// Extending bytes and packing them again takes shuffles, of which a processor
// does few at a time. Where no operation cares which lane has which iteration,
// one vector can take the even iterations and a second the odd ones. Their
// bytes are then the low and high halves of one access of 16-bit numbers.

#include "pass/schedule/transform/UnrollAndJam.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

static bool hasLanes(const Value *V) { return V->getType()->isVectorTy(); }

/// Whether \p I loads adjacent bytes to extend them, or stores truncated ones.
static bool convertsBytes(Instruction &I, const LaneShapes &Shapes) {
  return I.getAccessType()->isIntOrIntVectorTy(8) &&
         Shapes.of(addressOf(I)).Stride == 1 &&
         (isa<LoadInst>(I) ? all_of(I.users(), IsaPred<ZExtInst, SExtInst>)
                           : isa<TruncInst>(I.getOperand(0)));
}

/// Whether \p I would do the same with the iterations in any other lanes.
static bool ignoresLaneOrder(Instruction &I, const LaneShapes &Shapes) {
  if (isVectorAccess(I))
    return convertsBytes(I, Shapes);
  if (!hasLanes(&I) && none_of(I.operands(), hasLanes))
    return !I.mayHaveSideEffects();
  if (isa<InsertElementInst>(I))
    return Shapes.isUniform(&I) && all_of(I.users(), getSplatValue);
  if (isa<ShuffleVectorInst>(I))
    return getSplatValue(&I);
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return (Call ? isTriviallyVectorizable(Call->getIntrinsicID())
               : isa<BinaryOperator, UnaryOperator, CastInst, CmpInst,
                     SelectInst, PHINode>(I) &&
                     !isa<BitCastInst>(I)) &&
         all_of(I.operands(), [&](Value *V) {
           return hasLanes(V) ? isa<Instruction>(V) || getSplatValue(V)
                              : Shapes.isUniform(V);
         });
}

/// Makes one access of \p Even and the copy that follows it.
static void pairAccess(Instruction &Even) {
  Instruction &Odd = *Even.getNextNode();
  assert(Odd.isSameOperationAs(&Even) && "copies are made in place");
  Type *Bytes = Even.getAccessType(), *Pairs = Bytes->getWithNewBitWidth(16);
  IRBuilder<> B(&Even);
  if (isa<LoadInst>(Even)) {
    Value *Both = B.CreateAlignedLoad(Pairs, addressOf(Even), Align(1));
    Even.replaceAllUsesWith(B.CreateTrunc(Both, Bytes));
    Odd.replaceAllUsesWith(B.CreateTrunc(B.CreateLShr(Both, 8), Bytes));
  } else {
    Value *Low = B.CreateZExt(Even.getOperand(0), Pairs);
    Value *High = B.CreateShl(B.CreateZExt(Odd.getOperand(0), Pairs), 8);
    B.CreateAlignedStore(B.CreateOr(Low, High), addressOf(Even), Align(1));
  }
  Even.eraseFromParent();
  Odd.eraseFromParent();
}

static bool pairBytes(Body &Subject, const Step &Given, const Environment &) {
  Function &F = *Subject.F;
  if (!F.getReturnType()->isVoidTy() ||
      none_of(instructions(F), [](Instruction &I) {
        return isVectorAccess(I) && I.getAccessType()->isIntOrIntVectorTy(8);
      }))
    return false;
  const LaneShapes Shapes(F, Given.get("level"));
  if (!canJam(Shapes) || !all_of(instructions(F), [&](Instruction &I) {
        return ignoresLaneOrder(I, Shapes);
      }))
    return false;
  Subject.F = jam(Shapes, /*Copies=*/2, /*Distance=*/1);
  SmallVector<Instruction *> Accesses(make_pointer_range(
      make_filter_range(instructions(*Subject.F), isVectorAccess)));
  for (size_t Even = 0; Even < Accesses.size(); Even += 2)
    pairAccess(*Accesses[Even]);
  return true;
}

static constexpr Parameter Parameters[] = {Parameter::level("level")};
const Transformation kfe::schedule::PairBytes{"pair-bytes", pairBytes,
                                              Form::SimpleLoops, Parameters};
