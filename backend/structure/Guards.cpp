// LLVM puts a loop whose test it has moved to the end inside an `if`. Once the
// test is back at the top, the `if` often says the same thing twice.

#include "backend/structure/Statement.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kfe {

static bool areSame(const Operand &A, const Operand &B) {
  return A.Value == B.Value && A.Held == B.Held;
}

/// The copy in \p Arm's opening run of copies that could be its first statement
/// and that \p Wanted accepts, or the end.
static Statements::iterator
findOpeningCopy(Statements &Arm, function_ref<bool(const Statement &)> Wanted) {
  for (auto S = Arm.begin(); S != Arm.end() && S->Kind == Statement::Copy; ++S)
    if (Wanted(*S) &&
        std::none_of(Arm.begin(), S, [&](const Statement &Earlier) {
          return Earlier.Target == S->Target ||
                 Earlier.Target == S->Source.Held ||
                 Earlier.Source.Held == S->Target;
        }))
      return S;
  return Arm.end();
}

static bool reads(const Operand &Test, const Variable *V,
                  const Variables &Vars) {
  if (!Test.Value || !Vars.isNested(Test.Value))
    return Test.Held == V || Vars.holding(Test.Value) == V;
  bool Found = false;
  Vars.forEachRead(*cast<Instruction>(Test.Value),
                   [&](const Variable *Read) { Found |= Read == V; });
  return Found;
}

void hoistCommonCopies(Statements &Body, const Variables &Vars) {
  for (Statement &S : std::exchange(Body, {})) {
    hoistCommonCopies(S.Body, Vars);
    hoistCommonCopies(S.Else, Vars);
    for (;;) {
      auto Counterpart = S.Else.end();
      auto Copy = findOpeningCopy(S.Body, [&](const Statement &Own) {
        Counterpart = findOpeningCopy(S.Else, [&](const Statement &Other) {
          return Own.Target == Other.Target &&
                 areSame(Own.Source, Other.Source);
        });
        return Counterpart != S.Else.end() &&
               !reads(S.Source, Own.Target, Vars);
      });
      if (Copy == S.Body.end())
        break;
      Body.push_back(*Copy);
      S.Body.erase(Copy);
      S.Else.erase(Counterpart);
    }
    Body.push_back(std::move(S));
  }
}

namespace {

struct Comparison {
  CmpInst::Predicate Predicate;
  Operand Left, Right;
};

} // namespace

static std::optional<Comparison> comparisonIn(const Operand &Test,
                                              const Variables &Vars) {
  const auto *Compare = dyn_cast_if_present<ICmpInst>(Test.Value);
  // With `samesign`, the printer may compare with either sign.
  if (!Compare || !Vars.isNested(Compare) || Compare->hasSameSign())
    return std::nullopt;
  auto Side = [&](unsigned N) -> Operand {
    const Variable *Home = Vars.holding(Compare->getOperand(N));
    return {Home ? nullptr : Compare->getOperand(N), Home};
  };
  return Comparison{Test.Negated ? Compare->getInversePredicate()
                                 : Compare->getPredicate(),
                    Side(0), Side(1)};
}

/// Whether \p If holds just a `for` whose first test is the same as its own.
static bool isRedundant(const Statement &If, const Variables &Vars) {
  if (If.Kind != Statement::If || !If.Else.empty() || If.Body.size() != 1 ||
      If.Body[0].Kind != Statement::For)
    return false;
  const Statement &Loop = If.Body[0];
  std::optional<Comparison> Guard = comparisonIn(If.Source, Vars);
  std::optional<Comparison> First = comparisonIn(Loop.Source, Vars);
  if (!Guard || !First)
    return false;
  for (const Statement &Start : Loop.Start) {
    // It is about to run even when the loop does not.
    if (Start.Kind != Statement::Copy || !Start.Declares)
      return false;
    for (Operand *Side : {&First->Left, &First->Right})
      if (Side->Held == Start.Target)
        *Side = Start.Source;
  }
  if (areSame(Guard->Left, First->Right)) {
    std::swap(First->Left, First->Right);
    First->Predicate = CmpInst::getSwappedPredicate(First->Predicate);
  }
  return Guard->Predicate == First->Predicate &&
         areSame(Guard->Left, First->Left) &&
         areSame(Guard->Right, First->Right);
}

void dropLoopGuards(Statements &Body, const Variables &Vars) {
  for (Statement &S : Body) {
    dropLoopGuards(S.Body, Vars);
    dropLoopGuards(S.Else, Vars);
    if (isRedundant(S, Vars))
      S = Statement(std::move(S.Body[0]));
  }
}

} // namespace kfe
