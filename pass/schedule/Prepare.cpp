#include "pass/schedule/Prepare.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/ChosenMath.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/LaneShapes.h"
#include "pass/schedule/WideProducts.h"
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

/// A tuned kernel holds several copies of the body, and a driver must build it.
constexpr unsigned MaxTunedInstructions = 1500;

/// This many stores may be the fields of a struct, which are best done
/// together.
constexpr int ManyStores = 2;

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

static bool isBase(const Value *V) { return isa<Argument, AllocaInst>(V); }

static bool isNormalAddress(const Value *Address) {
  const auto *Indexed = dyn_cast<GetElementPtrInst>(Address);
  return isBase(Address) ||
         (Indexed && isBase(Indexed->getPointerOperand()) &&
          Indexed->getNumIndices() == 1 &&
          Indexed->getOperand(1)->getType()->isIntegerTy(64));
}

static bool rebaseAddresses(Function &F) {
  Offsets Offset(F.getContext());
  for (Instruction &I : instructions(F)) {
    Use *Address = addressUse(I);
    if (!Address || isNormalAddress(*Address))
      continue;
    SmallVector<const Value *, 1> Bases;
    getUnderlyingObjects(*Address, Bases, nullptr, /*MaxLookup=*/0);
    if (Bases.size() != 1 || !isBase(Bases[0]))
      return false;
    Value *Bytes = Offset.of(*Address);
    Address->set(
        IRBuilder<>(&I).CreatePtrAdd(const_cast<Value *>(Bases[0]), Bytes));
  }
  return true;
}

/// Gives each access an address of its own, so that none crosses a loop exit.
static void sinkAddresses(Function &F) {
  for (Instruction &I : instructions(F)) {
    Use *Address = addressUse(I);
    auto *Indexed = Address ? dyn_cast<GetElementPtrInst>(Address) : nullptr;
    if (Indexed && Indexed->getParent() != I.getParent())
      Address->set(IRBuilder<>(&I).Insert(Indexed->clone()));
  }
}

bool kfe::schedule::normalise(Function &F, Optimiser &Passes) {
  Passes.run(F, "instsimplify,simplifycfg,lower-switch,loop-simplify,"
                "unify-loop-exits");
  if (!rebaseAddresses(F))
    return false;
  guardChosenMath(F);
  sinkAddresses(F);
  Passes.run(F, "adce,loop-simplify,lcssa");
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    BasicBlock *Exit = L->getUniqueExitBlock();
    if (!L->isLoopSimplifyForm() || !Exit ||
        Loops.getLoopFor(Exit) != L->getParentLoop() ||
        any_of(predecessors(Exit),
               [&](BasicBlock *From) { return Loops.getLoopFor(From) != L; }))
      return false;
  }
  auto EndsOddly = [](BasicBlock &Block) {
    return !isa<BranchInst, ReturnInst>(Block.getTerminator());
  };
  auto Returns = [](BasicBlock &Block) { return succ_empty(&Block); };
  return none_of(F, EndsOddly) && count_if(F, Returns) == 1 &&
         !is_contained(returnedState(F), nullptr);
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

/// LICM reassociates sums, which loses the flags that show they do not wrap.
static void markExactExtensions(Function &F) {
  SmallVector<Instruction *> Exact(make_pointer_range(
      make_filter_range(instructions(F), IsaPred<SExtInst, ZExtInst>)));
  for (unsigned Level : seq(levelCount(F))) {
    LaneShapes Shapes(F, Level);
    erase_if(Exact, [&](Instruction *I) {
      return Shapes.of(I).Kind == Shape::Varying;
    });
  }
  for (Instruction *I : Exact)
    I->setMetadata(ExactMetadata, MDNode::get(F.getContext(), {}));
}

Function *kfe::schedule::unrollShortLoops(Function &F, Optimiser &Passes) {
  auto LoopCount = [&](Function &In) {
    return Passes.get<LoopAnalysis>(In).getLoopsInPreorder().size();
  };
  if (LoopCount(F) == 0)
    return &F;
  Function &Unrolled = *clone(F);
  Passes.run(
      Unrolled,
      "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,sroa");
  if (Unrolled.getInstructionCount() > MaxTunedInstructions ||
      !normalise(Unrolled, Passes))
    return &F;
  if (LoopCount(Unrolled) == 0 || LoopCount(Unrolled) == LoopCount(F))
    return &Unrolled;
  markExactExtensions(Unrolled);
  Passes.run(Unrolled, "loop-mssa(licm)");
  return normalise(Unrolled, Passes) ? &Unrolled : &F;
}

bool kfe::schedule::gainsFromDisjointArrays(Function &Iteration,
                                            Optimiser &Passes) {
  auto Stores = count_if(instructions(Iteration), IsaPred<StoreInst>);
  return !Passes.get<LoopAnalysis>(Iteration).empty() || Stores >= ManyStores ||
         any_of(instructions(Iteration), IsaPred<AtomicRMWInst>);
}

Function *kfe::schedule::prepare(Function &Iteration, bool Disjoint,
                                 Optimiser &Passes) {
  if (Iteration.getInstructionCount() > MaxTunedInstructions)
    return nullptr;
  Function *F = clone(Iteration);
  for (Argument *Array : parametersIn(Role::Array, *F))
    if (Disjoint && !isPooled(*Array))
      Array->addAttr(Attribute::NoAlias);
  Passes.run(*F, "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),"
                 "early-cse<memssa>,dse");
  // Lookups in the pool's table have now left the loops that they can.
  inlineAllCalls(*F);
  splitWideProducts(*F);
  exposeClamps(*F);
  exposeCounts(*F);
  return normalise(*F, Passes) ? F : nullptr;
}
