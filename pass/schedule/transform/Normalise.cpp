#include "pass/schedule/transform/Normalise.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Form.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

namespace {

/// Loop rotation and hoisting leave phis of pointers, and chains of indexing.
/// This computes such an address as an offset from its base instead.
class Offsets {
public:
  explicit Offsets(LLVMContext &Context) : B(Context) {}

  Value *of(Value *Address) {
    if (Value *Known = Found.lookup(Address))
      return Known;
    auto *I = dyn_cast<Instruction>(Address);
    if (!isa<GetElementPtrInst, PHINode, SelectInst>(Address))
      return B.getInt64(0);
    if (auto *Phi = dyn_cast<PHINode>(I)) {
      auto *Offset = PHINode::Create(B.getInt64Ty(), 2, "", I->getIterator());
      Found[Phi] = Offset;
      for (Use &Incoming : Phi->incoming_values())
        Offset->addIncoming(of(Incoming), Phi->getIncomingBlock(Incoming));
      return Offset;
    }
    bool Chooses = isa<SelectInst>(I);
    Value *First = of(I->getOperand(Chooses ? 1 : 0));
    Value *Second = Chooses ? of(I->getOperand(2)) : nullptr;
    B.SetInsertPoint(I);
    Value *Offset =
        Chooses ? B.CreateSelect(I->getOperand(0), First, Second)
                : B.CreateAdd(emitGEPOffset(&B, I->getDataLayout(), I), First);
    return Found[I] = Offset;
  }

private:
  IRBuilder<> B;
  DenseMap<Value *, Value *> Found;
};

} // namespace

static bool rebaseAddresses(Function &F) {
  Offsets Offset(F.getContext());
  for (Instruction &I : instructions(F)) {
    Use *Address = addressUse(I);
    if (!Address || isNormalAddress(*Address))
      continue;
    SmallVector<const Value *, 1> Bases;
    getUnderlyingObjects(*Address, Bases, nullptr, /*MaxLookup=*/0);
    if (Bases.size() != 1 || !isa<Argument, AllocaInst>(Bases[0]))
      return false;
    Value *Bytes = Offset.of(*Address);
    Address->set(
        IRBuilder<>(&I).CreatePtrAdd(const_cast<Value *>(Bases[0]), Bytes));
  }
  return true;
}

/// Gives each access an address of its own, so that none enters or leaves a
/// loop.
static void sinkAddresses(Function &F) {
  for (Instruction &I : instructions(F)) {
    Use *Address = addressUse(I);
    auto *Indexed = Address ? dyn_cast<GetElementPtrInst>(Address) : nullptr;
    if (!Indexed || Indexed->getParent() == I.getParent())
      continue;
    Address->set(IRBuilder<>(&I).Insert(Indexed->clone()));
    if (Indexed->use_empty())
      Indexed->eraseFromParent();
  }
}

void kfe::schedule::undoTruncations(Function &F) {
  for (Instruction &I : instructions(F))
    if (Value *Wide = nullptr; match(&I, m_SExt(m_NSWTrunc(m_Value(Wide)))) &&
                               Wide->getType() == I.getType())
      I.replaceAllUsesWith(Wide);
}

bool kfe::schedule::normalise(Function &F, Optimiser &Passes) {
  undoTruncations(F);
  Passes.run(F, "instsimplify,simplifycfg,lower-switch,loop-simplify,"
                "unify-loop-exits");
  if (!rebaseAddresses(F))
    return false;
  sinkAddresses(F);
  Passes.run(F, "adce,loop-simplify,lcssa");
  // Loop-simplify hoists what is invariant at the start of an exiting block.
  sinkAddresses(F);
  return hasSimpleLoops(F);
}

/// Rotation leaves `k + 1 <= n`, which ScalarEvolution cannot count. This makes
/// it `k < n`. InstCombine would too, but it loses the indices' no-wrap flags.
static void exposeCounts(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Compare = dyn_cast<ICmpInst>(&I);
    Value *Counter = nullptr;
    if (!Compare || !isa<BranchInst>(I.getNextNode()))
      continue;
    CmpInst::Predicate P = Compare->getPredicate();
    bool Rises = ICmpInst::isLE(P) || ICmpInst::isGT(P);
    Value *Next = I.getOperand(0);
    if (Compare->isSigned()
            ? (Rises ? match(Next, m_NSWAdd(m_Value(Counter), m_One()))
                     : match(Next, m_NSWAdd(m_Value(Counter), m_AllOnes())))
            : Rises && match(Next, m_NUWAdd(m_Value(Counter), m_One()))) {
      Compare->setOperand(0, Counter);
      Compare->setPredicate(Compare->getFlippedStrictnessPredicate());
      Compare->dropPoisonGeneratingFlags();
    }
  }
}

/// Spells `usub.sat` as the clamp that it is.
static void exposeClamps(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<SaturatingInst>(&I);
    if (!Call || Call->getIntrinsicID() != Intrinsic::usub_sat ||
        I.getType()->getScalarSizeInBits() < 32)
      continue;
    IRBuilder<> B(&I);
    Value *Clamped = B.CreateBinaryIntrinsic(Intrinsic::umax, Call->getLHS(),
                                             Call->getRHS());
    I.replaceAllUsesWith(B.CreateNUWSub(Clamped, Call->getRHS()));
  }
}

bool kfe::schedule::hoistAndNormalise(Function &F, Optimiser &Passes) {
  Passes.run(F, "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),"
                "early-cse<memssa>,dse");
  // Lookups in the pool's table have now left the loops that they can.
  inlineAllCalls(F);
  exposeClamps(F);
  exposeCounts(F);
  return normalise(F, Passes);
}

static bool prepareForTuning(Body &Subject, const Step &Given,
                             const Environment &Env) {
  Function &F = *Subject.F;
  if (F.getInstructionCount() > MaxTunedInstructions)
    return false;
  for (Argument *Array : parametersIn(Role::Array, F))
    if (Given.get("disjoint") && !isPooled(*Array) && !mayBeInPlace(*Array))
      Array->addAttr(Attribute::NoAlias);
  return hoistAndNormalise(F, Env.Passes);
}

static constexpr Parameter Parameters[] = {{"disjoint", 0, 0, 1}};
const Transformation kfe::schedule::Normalise{"normalise", prepareForTuning,
                                              Form::Any, Parameters};
