// Each assignment of a value `e` to the key must be guarded by exactly one
// condition that depends on the key: a comparison of `e` with the key's current
// value. Any other carried scalar that depends on the key must be assigned at
// just the same points, as the position of a minimum is.

#include "pass/analyse/reductions/Extremum.h"
#include "pass/analyse/loop/Names.h"
#include "pass/support/Conditions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include <set>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

namespace {
/// Where an assignment happens: a block, and the edge into it or the condition
/// and arm of a select in it.
using Point = std::tuple<BasicBlock *, Value *, unsigned>;

/// "Candidate Predicate Current" holds.
struct Guard {
  Value *Candidate, *Current;
  CmpInst::Predicate Predicate;
};

class ExtremumMatcher {
public:
  ExtremumMatcher(ScratchLoop &Copy, PHINode &Key, const Chain &Steps,
                  const ForwardSlice &Dependents)
      : Copy(Copy), Key(Key), Steps(Steps), Dependents(Dependents) {}

  std::optional<Recurrence> run();

private:
  std::optional<Guard> asGuard(Condition Known) const;
  std::optional<Guard> guardOf(Use &Assignment) const;
  bool agreesOn(CmpInst::Predicate Predicate);
  bool matchAssignment(Use &Assignment);
  bool matchMinMax(Instruction &Call);
  bool isPayload(PHINode &Phi) const;

  ScratchLoop &Copy;
  PHINode &Key;
  const Chain &Steps;
  const ForwardSlice &Dependents;
  std::optional<CmpInst::Predicate> Replaces;
  std::set<Point> Points;
  bool TakesNaN = false;
};
} // namespace

static Point pointOf(const Use &Assignment) {
  auto *Choice = cast<Instruction>(Assignment.getUser());
  if (auto *Phi = dyn_cast<PHINode>(Choice))
    return {Phi->getParent(), Phi->getIncomingBlock(Assignment), 0};
  return {Choice->getParent(), Choice->getOperand(0),
          Assignment.getOperandNo()};
}

/// -1 for the predicates of a minimum, 1 for a maximum's, else 0.
static int directionOf(CmpInst::Predicate Predicate) {
  if (CmpInst::isIntPredicate(Predicate))
    return ICmpInst::isEquality(Predicate)
               ? 0
               : (ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate) ? -1
                                                                         : 1);
  return bool(Predicate & CmpInst::FCMP_OGT) -
         bool(Predicate & CmpInst::FCMP_OLT);
}

std::optional<Guard> ExtremumMatcher::asGuard(Condition Known) const {
  auto *Test = dyn_cast<CmpInst>(Known.Test);
  if (!Test || !Steps.Tests.contains(Test))
    return std::nullopt;
  Guard G{Test->getOperand(0), Test->getOperand(1),
          Known.Holds ? Test->getPredicate() : Test->getInversePredicate()};
  if (Steps.Members.contains(G.Candidate))
    G = {G.Current, G.Candidate, CmpInst::getSwappedPredicate(G.Predicate)};
  if (Dependents.reaches(G.Candidate) || !directionOf(G.Predicate))
    return std::nullopt;
  return G;
}

std::optional<Guard> ExtremumMatcher::guardOf(Use &Assignment) const {
  auto *Choice = cast<Instruction>(Assignment.getUser());
  auto *Phi = dyn_cast<PHINode>(Choice);
  BasicBlock *Block =
      Phi ? Phi->getIncomingBlock(Assignment) : Choice->getParent();
  auto &Dominators = Copy.get<DominatorTreeAnalysis>();
  for (const auto &[Branch, Decided] : Dependents.Branches)
    if (Decided.contains(Block) &&
        none_of(successors(Branch), [&, From = Branch](BasicBlock *Side) {
          return Dominators.dominates(BasicBlockEdge(From, Side), Block);
        }))
      return std::nullopt;

  Conditions Known = conditionsAt(*Block, Dominators);
  Known.append(conditionsOfChoice(Assignment));
  erase_if(Known, [&](Condition C) { return !Dependents.reaches(C.Test); });
  return Known.size() == 1 ? asGuard(Known[0]) : std::nullopt;
}

/// Ties matter only to payloads.
bool ExtremumMatcher::agreesOn(CmpInst::Predicate Predicate) {
  if (CmpInst::isFPPredicate(Predicate))
    Predicate = FCmpInst::getOrderedPredicate(Predicate);
  if (Dependents.Carried.size() == 1)
    Predicate = CmpInst::getStrictPredicate(Predicate);
  return std::exchange(Replaces, Predicate).value_or(Predicate) == Predicate;
}

bool ExtremumMatcher::matchAssignment(Use &Assignment) {
  std::optional<Guard> G = guardOf(Assignment);
  if (!G || Dependents.reaches(Assignment))
    return false;
  // LLVM turns `5 <= m` into `4 < m`.
  if (auto *Limit = dyn_cast<ConstantInt>(G->Candidate))
    if (auto Flipped = getFlippedStrictnessPredicateAndConstant(
            CmpInst::getSwappedPredicate(G->Predicate), Limit);
        Flipped && Flipped->second == Assignment)
      G = {Assignment, G->Current,
           CmpInst::getSwappedPredicate(Flipped->first)};
  // A float may be compared with a double, since rounding keeps their order.
  bool IsRounded =
      Dependents.Carried.size() == 1 &&
      match(Assignment.get(), m_FPTrunc(m_Specific(G->Candidate))) &&
      match(G->Current, m_FPExt(m_Value(G->Current)));
  // With a clause, the candidate may be computed twice, as a macro would.
  bool IsSame = G->Candidate == Assignment || IsRounded ||
                Copy.Host.ReducedScalars.contains(displayName(Key));
  Points.insert(pointOf(Assignment));
  TakesNaN |= CmpInst::isUnordered(G->Predicate);
  return IsSame && is_contained(Assignment.getUser()->operands(), G->Current) &&
         agreesOn(G->Predicate);
}

/// LLVM turns the key's own select into an intrinsic, and leaves the payloads'.
bool ExtremumMatcher::matchMinMax(Instruction &Call) {
  CmpInst::Predicate Predicate;
  if (auto *Integer = dyn_cast<MinMaxIntrinsic>(&Call))
    Predicate = Integer->getPredicate();
  else if (match(&Call, m_FMinNum(m_Value(), m_Value())))
    Predicate = CmpInst::FCMP_OLT;
  else if (match(&Call, m_FMaxNum(m_Value(), m_Value())))
    Predicate = CmpInst::FCMP_OGT;
  else
    return false;
  if (Dependents.reaches(Call.getOperand(0)) &&
      Dependents.reaches(Call.getOperand(1)))
    return false;

  Point Where = {Call.getParent(), &Call, 0};
  for (CmpInst *Test : Steps.Tests)
    for (bool Holds : {true, false}) {
      std::optional<Guard> G = asGuard({Test, Holds});
      if (G && is_contained(Call.operands(), G->Candidate) &&
          is_contained(Call.operands(), G->Current) &&
          directionOf(G->Predicate) == directionOf(Predicate) &&
          CmpInst::isSigned(G->Predicate) == CmpInst::isSigned(Predicate)) {
        Where = {Call.getParent(), Test, Holds ? 1 : 2};
        Predicate = G->Predicate;
      }
    }
  Points.insert(Where);
  return agreesOn(Predicate);
}

bool ExtremumMatcher::isPayload(PHINode &Phi) const {
  Chain Passed(Phi, Phi, *Copy.loop());
  std::set<Point> Own;
  for (Use *Assignment : Passed.Assignments) {
    if (Dependents.reaches(*Assignment))
      return false;
    Own.insert(pointOf(*Assignment));
  }
  return Passed.isOnlyReplaced() && Own == Points;
}

std::optional<Recurrence> ExtremumMatcher::run() {
  if (Steps.Escapes || Steps.Tests.empty() ||
      !all_of(Steps.Assignments, [&](Use *U) { return matchAssignment(*U); }) ||
      !all_of(Steps.Operations,
              [&](Instruction *I) {
                return (isa<FPExtInst>(I) &&
                        all_of(I->users(), IsaPred<FCmpInst>)) ||
                       matchMinMax(*I);
              }) ||
      !Replaces)
    return std::nullopt;
  // A choice between two of the key's values must not depend on the key.
  for (Value *Member : Steps.Members)
    if (auto *Select = dyn_cast<SelectInst>(Member))
      if (Dependents.reaches(Select->getCondition()) &&
          none_of(Steps.Assignments,
                  [&](Use *U) { return U->getUser() == Select; }))
        return std::nullopt;

  Recurrence Found{
      .Kind = Recurrence::Extremum, .Accumulator = &Key, .Replaces = *Replaces};
  if (CmpInst::isFPPredicate(*Replaces)) {
    Found.TakesNaN = TakesNaN && !all_of(Steps.Tests, [](CmpInst *Test) {
                       return Test->hasNoNaNs();
                     });
    Found.HeedsZeroSign = !all_of(
        Steps.Tests, [](CmpInst *Test) { return Test->hasNoSignedZeros(); });
  }
  for (PHINode *Phi : Dependents.Carried) {
    if (Phi == &Key)
      continue;
    if (!isPayload(*Phi))
      return std::nullopt;
    Found.Payloads.push_back(Phi);
  }
  return Found;
}

std::optional<Recurrence> kfe::findExtremum(ScratchLoop &Copy, PHINode &Phi,
                                            const Chain &Steps,
                                            const ForwardSlice &Dependents) {
  return ExtremumMatcher(Copy, Phi, Steps, Dependents).run();
}
