// `for i, for m < 5: u[i][m] += r[i][m]` treats every field alike, and is one
// loop over adjacent elements. Lanes across `i` would transpose each struct in
// and out for nothing.

#include "pass/analyse/dependence/Offsets.h"
#include "pass/schedule/analyse/InnerLoop.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

/// An access whose address rises evenly through both loops.
struct Sweep {
  Instruction *Access;
  const SCEV *Start, *Step;
};

} // namespace

/// Whether the loops carry only counters, which give nothing but addresses.
static bool onlyCounts(const InnerLoop &Outer, const InnerLoop &Inner) {
  SetVector<Instruction *> Counted;
  for (const InnerLoop *Each : {&Outer, &Inner}) {
    if (range_size(Each->L->getHeader()->phis()) != Each->Counters.size())
      return false;
    Counted.insert_range(Each->Counters);
  }
  for (size_t Next = 0; Next < Counted.size(); ++Next)
    for (Use &U : Counted[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (!Outer.L->contains(I) ||
          (I->mayReadOrWriteMemory() && &U != addressUse(*I)))
        return false;
      if (!I->mayReadOrWriteMemory())
        Counted.insert(I);
    }
  return Outer.L->getExitBlock()->phis().empty();
}

static std::optional<SmallVector<Sweep>>
findSweeps(const Loop &Outer, const Loop &Inner, ScalarEvolution &SE) {
  const SCEV *Count = SE.getConstant(Type::getInt64Ty(SE.getContext()),
                                     SE.getSmallConstantTripCount(&Inner));
  SmallVector<Sweep> Sweeps;
  for (Instruction *I : instructionsIn(Outer)) {
    if (!I->mayReadOrWriteMemory())
      continue;
    if (!Inner.contains(I) || !addressOf(*I))
      return std::nullopt;
    const auto *Fields = dyn_cast<SCEVAddRecExpr>(
        SE.removePointerBase(expandedAddress(*addressOf(*I), SE)));
    const auto *Structs =
        Fields ? dyn_cast<SCEVAddRecExpr>(Fields->getStart()) : nullptr;
    if (!Structs || Fields->getLoop() != &Inner ||
        Structs->getLoop() != &Outer ||
        !isa<SCEVConstant>(Fields->getStepRecurrence(SE)) ||
        Structs->getStepRecurrence(SE) !=
            SE.getMulExpr(Count, Fields->getStepRecurrence(SE)) ||
        !SCEVExpander(SE, "").isSafeToExpand(Structs->getStart()))
      return std::nullopt;
    Sweeps.push_back({I, Structs->getStart(), Fields->getStepRecurrence(SE)});
  }
  return Sweeps;
}

/// The inner loop takes over all iterations, and the outer one runs once.
static bool coalesce(Loop &L, ScalarEvolution &SE) {
  if (L.getSubLoops().size() != 1 || L.getNumBlocks() != 3)
    return false;
  Loop &Fields = *L.getSubLoops().front();
  std::optional<InnerLoop> Outer = countInnerLoop(L, SE);
  std::optional<InnerLoop> Inner = countInnerLoop(Fields, SE);
  if (!Outer || !Inner || !SE.getSmallConstantTripCount(&Fields) ||
      !L.getHeader()->getSingleSuccessor() || !onlyCounts(*Outer, *Inner))
    return false;
  std::optional<SmallVector<Sweep>> Sweeps = findSweeps(L, Fields, SE);
  if (!Sweeps)
    return false;

  SCEVExpander Expander(SE, "element");
  auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, nullptr,
                                  L.getLoopPreheader()->getTerminator());
  };
  BasicBlock *Block = Fields.getHeader();
  IRBuilder<> B(&Block->front());
  PHINode *Element = B.CreatePHI(B.getInt64Ty(), 2, "element");
  for (auto [Access, Start, Step] : *Sweeps) {
    B.SetInsertPoint(Access);
    Value *Offset =
        B.CreateAdd(B.CreateMul(Element, Expand(Step)), Expand(Start));
    addressUse(*Access)->set(
        B.CreatePtrAdd(rootOf(addressOf(*Access)), Offset));
  }
  auto *Repeat = cast<BranchInst>(Block->getTerminator());
  B.SetInsertPoint(Repeat);
  Value *Next = B.CreateAdd(Element, B.getInt64(1), "", true, true);
  Element->addIncoming(B.getInt64(0), Fields.getLoopPreheader());
  Element->addIncoming(Next, Block);
  Repeat->setCondition(B.CreateICmp(
      Repeat->getSuccessor(0) == Block ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
      Next, Expand(SE.getMulExpr(Outer->Count, Inner->Count))));
  // What was said of either loop need not hold for the whole.
  Repeat->setMetadata(LLVMContext::MD_loop, nullptr);
  auto *Again = cast<BranchInst>(L.getLoopLatch()->getTerminator());
  Again->setCondition(B.getInt1(Again->getSuccessor(0) != L.getHeader()));
  SE.forgetLoop(&L);
  return true;
}

static bool coalesceLoops(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  bool Changed = false;
  for (Loop *L : Env.Passes.get<LoopAnalysis>(F).getLoopsInPreorder())
    Changed |= coalesce(*L, Env.Passes.get<ScalarEvolutionAnalysis>(F));
  return Changed && normalise(F, Env.Passes);
}

const Transformation kfe::schedule::CoalesceLoops{"coalesce-loops",
                                                  coalesceLoops, Form::Normal};
