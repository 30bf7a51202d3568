// Nothing here changes what a function does: it drops jumps that go where
// control would fall anyway, straightens ifs, and finds `do` and `for` loops.

#include "backend/structure/Statement.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kfe {

static void moveAll(Statements &From, Statements &To) {
  std::move(From.begin(), From.end(), std::back_inserter(To));
  From.clear();
}

static void swapArms(Statement &If) {
  std::swap(If.Body, If.Else);
  If.Source.Negated = !If.Source.Negated;
}

static bool endsInJump(const Statements &Body) {
  return !Body.empty() && Body.back().isJump();
}

static size_t weight(const Statements &Body) {
  size_t Sum = Body.size();
  for (const Statement &S : Body)
    Sum += weight(S.Body) + weight(S.Else);
  return Sum;
}

/// Drops the jumps of kind \p Implied that are the last thing \p Body does.
static void dropFinalJumps(Statements &Body, Statement::Form Implied) {
  if (Body.empty())
    return;
  Statement &Last = Body.back();
  if (Last.Kind == Implied && !Last.Source.Value) {
    Body.pop_back();
  } else if (Last.Kind == Statement::If) {
    dropFinalJumps(Last.Body, Implied);
    dropFinalJumps(Last.Else, Implied);
  }
}

/// Whether \p Body has such a jump outside the loops in it.
static bool jumps(const Statements &Body, Statement::Form Kind) {
  return any_of(Body, [&](const Statement &S) {
    return S.Kind == Kind || (S.Kind == Statement::If &&
                              (jumps(S.Body, Kind) || jumps(S.Else, Kind)));
  });
}

/// Turns the bare returns of a loop's body into breaks; false if it has none.
static bool returnsToBreaks(Statements &Body) {
  bool Found = false;
  for (Statement &S : Body)
    if (S.Kind == Statement::Return && !S.Source.Value) {
      S.Kind = Statement::Break;
      Found = true;
    } else if (S.Kind == Statement::If) {
      Found |= returnsToBreaks(S.Body);
      Found |= returnsToBreaks(S.Else);
    }
  return Found;
}

/// Lets a loop that ends only by returning end first and return afterwards.
static void hoistReturns(Statements &Body) {
  for (Statement &S : std::exchange(Body, {})) {
    hoistReturns(S.Body);
    hoistReturns(S.Else);
    bool Returns = S.Kind == Statement::Forever &&
                   !jumps(S.Body, Statement::Break) && returnsToBreaks(S.Body);
    Body.push_back(std::move(S));
    if (Returns)
      Body.push_back({Statement::Return});
  }
}

/// Appends an `if`, with no `else` where one arm is empty or jumps away.
static void appendIf(Statement If, Statements &Out) {
  if (If.Body.empty() && If.Else.empty())
    return;
  auto Rank = [](const Statements &Arm) {
    return std::tuple(Arm.empty(), !endsInJump(Arm),
                      endsInJump(Arm) && Arm.back().Kind == Statement::Continue,
                      endsInJump(Arm) ? weight(Arm) : 0);
  };
  if (Rank(If.Else) < Rank(If.Body))
    swapArms(If);
  Statements Rest;
  if (endsInJump(If.Body))
    moveAll(If.Else, Rest);
  Out.push_back(std::move(If));
  moveAll(Rest, Out);
}

static void straighten(Statements &Body) {
  Statements Old = std::exchange(Body, {});
  for (Statement &S : Old) {
    straighten(S.Body);
    straighten(S.Else);
    if (S.Kind == Statement::If)
      appendIf(std::move(S), Body);
    else
      Body.push_back(std::move(S));
  }
}

static void dropFinalContinues(Statements &Body) {
  for (Statement &S : Body) {
    dropFinalContinues(S.Body);
    dropFinalContinues(S.Else);
    if (S.Kind == Statement::Forever)
      dropFinalJumps(S.Body, Statement::Continue);
  }
}

static void formDoWhile(Statement &Loop) {
  if (Loop.Body.empty() || jumps(Loop.Body, Statement::Continue))
    return;
  const Statement &Last = Loop.Body.back();
  if (Last.Kind != Statement::If || !Last.Else.empty() ||
      Last.Body.size() != 1 || Last.Body[0].Kind != Statement::Break)
    return;
  Loop.Kind = Statement::DoWhile;
  Loop.Source = Last.Source;
  Loop.Source.Negated = !Loop.Source.Negated;
  Loop.Body.pop_back();
}

/// Forms a `for` from a `do` that ends by stepping the counter that it tests,
/// and takes the counter's start from the end of \p Before.
static void formFor(Statement &Loop, Statements &Before,
                    const Variables &Vars) {
  const auto *Test = dyn_cast_if_present<ICmpInst>(Loop.Source.Value);
  if (!Loop.TestHoldsOnEntry || Loop.Body.empty() || !Test ||
      !Vars.isNested(Test))
    return;
  const Statement &Step = Loop.Body.back();
  if (Step.Kind != Statement::Compute ||
      !is_contained(Test->operands(), Step.Source.Value) ||
      none_of(Step.Target->Values, [&](const Value *V) {
        const auto *Phi = dyn_cast<PHINode>(V);
        return Phi && Phi->getBasicBlockIndex(Test->getParent()) >= 0 &&
               is_contained(successors(Test->getParent()), Phi->getParent()) &&
               Phi->getIncomingValueForBlock(Test->getParent()) ==
                   Step.Source.Value;
      }))
    return;
  const Variable *Counter = Step.Target;
  Loop.Kind = Statement::For;
  Loop.Step.push_back(Step);
  Loop.Body.pop_back();

  for (auto S = Before.rbegin(); S != Before.rend(); ++S) {
    bool IsLast = S == Before.rbegin();
    if (S->Target == Counter && (IsLast || S->Kind == Statement::Copy)) {
      const Variable *Source = S->Source.Held;
      if (any_of(make_range(Before.rbegin(), S), [&](const Statement &Later) {
            return Later.Target == Source;
          }))
        return;
      Loop.Start.push_back(*S);
      Before.erase(std::next(S).base());
      return;
    }
    if (S->Kind != Statement::Copy || S->Source.Held == Counter)
      return;
  }
}

static void formLoops(Statements &Body, const Variables &Vars) {
  Statements Old = std::exchange(Body, {});
  for (Statement &S : Old) {
    formLoops(S.Body, Vars);
    formLoops(S.Else, Vars);
    if (S.Kind == Statement::Forever)
      formDoWhile(S);
    if (S.Kind == Statement::DoWhile)
      formFor(S, Body, Vars);
    Body.push_back(std::move(S));
  }
}

void polish(Statements &Body, const Variables &Vars) {
  hoistReturns(Body);
  dropFinalJumps(Body, Statement::Return);
  dropFinalContinues(Body);
  hoistCommonCopies(Body, Vars);
  straighten(Body);
  formLoops(Body, Vars);
  placeDeclarations(Body, Vars);
  dropLoopGuards(Body, Vars);
}

} // namespace kfe
