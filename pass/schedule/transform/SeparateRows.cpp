// LLVM must assume that `x[j][m]` and `x[j - 1][r]` may be one element, since
// the rows could be shorter than the subscripts. So it repeats loads and keeps
// every store, which is costly where lanes are strided. Accesses at constant
// distances form a group, and a test shows that a loop's groups are apart.

#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Boxes.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxGroups = 12;

namespace {

struct Group {
  const Loop *Around;
  const SCEV *Offset;
  /// The bytes that it covers, from Offset.
  int64_t Begin = 0, End = 0;
  SmallVector<Instruction *> Members = {};
  /// For alias analysis: its own scope, and those that it is apart from.
  MDNode *Scope = nullptr;
  SmallVector<Metadata *> Apart = {};
};

} // namespace

static SmallVector<Group, 0> groupsOf(Argument &Array, LoopInfo &Loops,
                                      ScalarEvolution &SE) {
  SmallVector<Group, 0> Groups;
  for (Instruction *I : accessesOf(Array)) {
    const Loop *Around = Loops.getLoopFor(I->getParent());
    const SCEV *Offset = lowOffset(*addressOf(*I), SE);
    Group *Own = find_if(Groups, [&](const Group &G) {
      return G.Around == Around && knownDistance(G.Offset, Offset, SE);
    });
    if (I->isAtomic() || (Own == Groups.end() && Groups.size() == MaxGroups))
      return {};
    if (Own == Groups.end())
      Own = &Groups.emplace_back(Group{Around, Offset});
    int64_t Shift = *knownDistance(Own->Offset, Offset, SE);
    Own->Begin = std::min(Own->Begin, Shift);
    Own->End = std::max<int64_t>(Own->End, Shift + accessedBytes(*I));
    Own->Members.push_back(I);
  }
  return Groups;
}

/// Whether \p Distance is a multiple of a scalar, such as a row's length, give
/// or take a constant. Two scalars might well cancel.
static bool isWholeRows(const SCEV *Distance, ScalarEvolution &SE) {
  if (isa<SCEVAddExpr>(Distance) &&
      (Distance->operands().size() != 2 ||
       !isa<SCEVConstant>(Distance->operands()[0])))
    return false;
  return isFixedForLaunch(Distance, SE);
}

static void separate(MutableArrayRef<Group> Groups, BoxRanges &Test,
                     ScalarEvolution &SE) {
  auto &[Math, Ranges] = Test;
  MDBuilder Nodes(SE.getContext());
  MDNode *Domain = Nodes.createAnonymousAliasScopeDomain();
  for (Group &G : Groups)
    G.Scope = Nodes.createAnonymousAliasScope(Domain);
  auto Writes = [](const Group &G) {
    return any_of(G.Members, IsaPred<StoreInst>);
  };
  for (auto [Number, A] : enumerate(Groups))
    for (Group &B : Groups.take_front(Number)) {
      if (A.Around != B.Around || (!Writes(A) && !Writes(B)))
        continue;
      const SCEV *Distance = SE.getMinusSCEV(B.Offset, A.Offset);
      if (!isWholeRows(Distance, SE))
        continue;
      Interval Shift = Ranges.of(Distance);
      Value *IsAfter = Math.isAtMost(Math.wide(A.End - B.Begin), Shift.Low);
      Ranges.require(Math.IR.CreateOr(
          IsAfter, Math.isAtMost(Shift.High, Math.wide(A.Begin - B.End))));
      A.Apart.push_back(B.Scope);
    }
  for (Group &G : Groups)
    for (Instruction *I : G.Members) {
      I->setMetadata(LLVMContext::MD_alias_scope,
                     MDNode::get(I->getContext(), G.Scope));
      if (!G.Apart.empty())
        I->setMetadata(LLVMContext::MD_noalias,
                       MDNode::get(I->getContext(), G.Apart));
    }
}

static size_t accessCount(Function &F) {
  return count_if(instructions(F), [](Instruction &I) { return addressOf(I); });
}

static bool separateRows(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  auto &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  if (!addPrecondition(Subject, SE, [&](BoxRanges &Test) {
        for (Argument &Array : F.args())
          if (Array.getType()->isPointerTy() &&
              any_of(accessesOf(Array), IsaPred<StoreInst>)) {
            auto Groups = groupsOf(Array, Env.Passes.get<LoopAnalysis>(F), SE);
            separate(Groups, Test, SE);
          }
      }))
    return false;

  // The groups are apart only within an iteration of their loop, which is as
  // far as these passes look.
  const size_t Before = accessCount(F);
  Env.Passes.run(F, "early-cse<memssa>,dse");
  for (Instruction &I : instructions(F)) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
  }
  return accessCount(F) < Before && normalise(F, Env.Passes);
}

const Transformation kfe::schedule::SeparateRows{"separate-rows", separateRows,
                                                 Form::Normal};
