// Unroll-and-jam within the body. Where each iteration of a loop goes through
// the same private array with an inner loop, several iterations go together.
// They share the array's loads and stores, and hide each other's latency.
//
// The jammed loop runs while every lane has iterations to spare, so it needs no
// mask of its own even in a triangle. The old loop then does the rest.

#include "pass/analyse/dependence/Dependence.h"
#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Cloning.h"
#include "pass/ir/Emitter.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/analyse/InnerLoop.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include <deque>

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr size_t MaxJammedInstructions = 320;
/// A shorter loop would leave too much to the old one.
constexpr double MinCount = 24;

/// The copies run each block in turn. Returns whether that keeps the order of
/// those \p Accesses to one array that may meet.
static bool keepsOrder(ArrayRef<Instruction *> Accesses, const Loop &Inner,
                       ScalarEvolution &SE) {
  Instruction &First = *Accesses.front();
  const SCEVAddRecExpr *Walk =
      asRepeatedWalk(SE.getSCEV(addressOf(First)), Inner, SE);
  const auto *Step =
      Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
  auto StaysWithFirst = [&](Instruction *I) {
    return I->getParent() == First.getParent() &&
           (!Inner.contains(I) ||
            (Step && SE.getSCEV(addressOf(*I)) == Walk &&
             Step->getAPInt().abs().uge(accessedBytes(*I))));
  };
  return all_of(Accesses, StaysWithFirst) ||
         proveIndependence(Accesses, *Inner.getParentLoop(), SE);
}

static bool mayReorderMemory(const Loop &Inner, ScalarEvolution &SE) {
  MapVector<Value *, SmallVector<Instruction *>> ByArray;
  for (Instruction *I : instructionsIn(*Inner.getParentLoop()))
    if (isa<LoadInst, StoreInst>(I) && !I->isAtomic())
      ByArray[rootOf(addressOf(*I))].push_back(I);
    else if (I->mayReadOrWriteMemory())
      return false;
  return all_of(ByArray, [&](const auto &Entry) {
    const auto &[Array, Accesses] = Entry;
    const auto *Given = dyn_cast<Argument>(Array);
    return all_of(Accesses, IsaPred<LoadInst>) ||
           ((!Given || Given->hasNoAliasAttr()) &&
            keepsOrder(Accesses, Inner, SE));
  });
}

/// Whether all copies take the same branches, and need each other's results
/// only in the last block.
static bool canInterleave(const InnerLoop &Outer, const Loop &Inner,
                          ScalarEvolution &SE) {
  const Loop &L = *Outer.L;
  auto IsSameForAll = [&](BasicBlock *Block) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    return Block == L.getLoopLatch() || Inner.contains(Block) ||
           Branch->isUnconditional() ||
           L.isLoopInvariant(Branch->getCondition());
  };
  auto IsAtEnd = [&](User *By) {
    return !isa<PHINode>(By) &&
           cast<Instruction>(By)->getParent() == L.getLoopLatch();
  };
  return Inner.getNumBlocks() == 1 &&
         SE.hasLoopInvariantBackedgeTakenCount(&Inner) &&
         SE.isLoopInvariant(SE.getBackedgeTakenCount(&Inner), &L) &&
         all_of(L.blocks(), IsSameForAll) &&
         all_of(L.getHeader()->phis(), [&](PHINode &Phi) {
           return is_contained(Outer.Counters, &Phi) ||
                  all_of(Phi.users(), IsAtEnd);
         });
}

/// As many as fill the processor's pipelines, or 1 if jamming gains nothing.
static unsigned copiesFor(const Loop &Inner, const Target &Device,
                          ScalarEvolution &SE) {
  if (none_of(*Inner.getHeader(), [&](Instruction &I) {
        return addressOf(I) && isa<AllocaInst>(rootOf(addressOf(I))) &&
               asRepeatedWalk(SE.getSCEV(addressOf(I)), Inner, SE);
      }))
    return 1;
  const size_t Sums = count_if(Inner.getHeader()->phis(), [](PHINode &Phi) {
    return Phi.getType()->isFloatingPointTy();
  });
  return std::min<size_t>(Device.Latency / std::max<size_t>(Sums, 1),
                          MaxJammedInstructions /
                              instructionsIn(*Inner.getParentLoop()).size());
}

namespace {

class NestJammer {
public:
  /// Does all that needs the analyses, which any change outdates.
  NestJammer(const InnerLoop &Outer, unsigned Copies, LoopInfo &Loops,
             ScalarEvolution &SE);

  void run();

private:
  void copyBlock(BasicBlock &Block);
  void copy(Instruction &I, unsigned Copy);
  bool isCarried(const Value *V) const {
    return isa<PHINode>(V) && cast<PHINode>(V)->getParent() == Header;
  }
  Value *inCopy(unsigned Copy, Value *V) const;

  InnerLoop Outer;
  BasicBlock *Preheader, *Header, *Latch;
  SmallVector<BasicBlock *> Blocks;
  /// The inner loop's counters, which the copies share.
  SmallPtrSet<Value *, 4> Shared;
  Value *Count;
  Emitter B;
  SmallVector<DenseMap<Value *, Value *>, 0> Maps;
  SmallVector<std::pair<Instruction *, unsigned>, 0> Unmapped;
};

} // namespace

NestJammer::NestJammer(const InnerLoop &Outer, unsigned Copies, LoopInfo &Loops,
                       ScalarEvolution &SE)
    : Outer(Outer), Preheader(Outer.L->getLoopPreheader()),
      Header(Outer.L->getHeader()), Latch(Outer.L->getLoopLatch()),
      Count(
          SCEVExpander(SE, "count")
              .expandCodeFor(Outer.Count, nullptr, Preheader->getTerminator())),
      B(Header->getContext()), Maps(Copies) {
  LoopBlocksRPO Order(Outer.L);
  Order.perform(&Loops);
  Blocks.assign(Order.begin(), Order.end());
  const Loop &Inner = *Outer.L->getSubLoops().front();
  for (PHINode &Phi : Inner.getHeader()->phis())
    if (SE.isSCEVable(Phi.getType()) &&
        asRepeatedWalk(SE.getSCEV(&Phi), Inner, SE))
      Shared.insert(&Phi);
}

Value *NestJammer::inCopy(unsigned Copy, Value *V) const {
  if (isa<BasicBlock>(V) || Shared.contains(V))
    Copy = 0;
  if (Copy != 0 && isCarried(V) && !Maps[Copy].contains(V))
    return inCopy(Copy - 1, cast<PHINode>(V)->getIncomingValueForBlock(Latch));
  return Maps[Copy].lookup_or(V, V);
}

void NestJammer::copy(Instruction &I, unsigned Copy) {
  if (Copy != 0 && (isCarried(&I) || Shared.contains(&I)))
    return;
  Instruction *New = B.Insert(I.clone(), I.getName());
  Maps[Copy][&I] = New;
  if (!isCarried(&I))
    Unmapped.emplace_back(New, Copy);
}

void NestJammer::copyBlock(BasicBlock &Block) {
  const auto Copies = seq<unsigned>(Maps.size());
  B.SetInsertPoint(cast<BasicBlock>(inCopy(0, &Block)));
  for (unsigned Copy : Copies)
    for (PHINode &Phi : Block.phis())
      copy(Phi, Copy);
  for (unsigned Copy : Copies) {
    if (&Block == Header && Copy != 0)
      for (PHINode *Counter : Outer.Counters) {
        Instruction *Next =
            B.Insert(cast<Instruction>(Counter->getIncomingValueForBlock(Latch))
                         ->clone());
        Next->replaceUsesOfWith(Counter, inCopy(Copy - 1, Counter));
        Maps[Copy][Counter] = Next;
      }
    for (Instruction &I :
         drop_end(make_range(Block.getFirstNonPHIIt(), Block.end())))
      copy(I, Copy);
  }
  if (&Block != Latch)
    copy(*Block.getTerminator(), 0);
}

void NestJammer::run() {
  B.SetInsertPoint(Preheader);
  for (BasicBlock *Block : Blocks)
    Maps[0][Block] = B.newBlock(Block->getName());
  auto *Top = cast<BasicBlock>(inCopy(0, Header));
  auto *Bottom = cast<BasicBlock>(inCopy(0, Latch));
  BasicBlock *Rest = B.newBlock("rest");

  // The old loop must still run once.
  Preheader->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Preheader);
  Value *Groups =
      B.CreateUDiv(createLeastOfLanes(B, B.CreateSub(Count, B.getInt64(1))),
                   B.getInt64(Maps.size()));
  B.CreateCondBr(B.CreateIsNull(Groups), Rest, Top);
  B.SetInsertPoint(Top);
  PHINode *Group = B.CreatePHI(B.getInt64Ty(), 2, "group");
  for (BasicBlock *Block : Blocks)
    copyBlock(*Block);
  B.SetInsertPoint(Bottom);
  Value *Next = B.add(Group, 1);
  B.CreateCondBr(B.CreateICmpULT(Next, Groups), Top, Rest);
  Group->addIncoming(B.getInt64(0), Preheader);
  Group->addIncoming(Next, Bottom);

  for (auto [I, Copy] : Unmapped)
    remapOperands(*I, [&](Value *V) { return inCopy(Copy, V); });
  B.SetInsertPoint(Rest);
  for (PHINode &Phi : Header->phis()) {
    auto *Jammed = cast<PHINode>(inCopy(0, &Phi));
    Jammed->setIncomingValueForBlock(
        Latch, inCopy(Maps.size() - 1, Phi.getIncomingValueForBlock(Latch)));
    Jammed->replaceIncomingBlockWith(Latch, Bottom);
    Phi.setIncomingValueForBlock(Preheader, B.Insert(Jammed->clone()));
    Phi.replaceIncomingBlockWith(Preheader, Rest);
  }
  B.CreateBr(Header);
}

static bool jamInnerLoops(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  auto &Loops = Env.Passes.get<LoopAnalysis>(F);
  auto &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  std::deque<NestJammer> Nests;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (L->getSubLoops().size() != 1 || expectedCount(*L, SE) < MinCount)
      continue;
    const Loop &Inner = *L->getSubLoops().front();
    const unsigned Copies = copiesFor(Inner, Env.Device, SE);
    std::optional<InnerLoop> Outer = countInnerLoop(*L, SE);
    if (Copies > 1 && Outer && canInterleave(*Outer, Inner, SE) &&
        mayReorderMemory(Inner, SE))
      Nests.emplace_back(*Outer, Copies, Loops, SE);
  }
  if (Nests.empty())
    return false;
  for (NestJammer &Nest : Nests)
    Nest.run();
  Env.Passes.run(F, "early-cse<memssa>,dse");
  return normalise(F, Env.Passes);
}

const Transformation kfe::schedule::JamInnerLoops{"jam-inner-loops",
                                                  jamInnerLoops, Form::Normal};
