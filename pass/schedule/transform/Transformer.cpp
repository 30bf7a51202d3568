#include "pass/schedule/transform/Transformer.h"
#include "pass/ir/Cloning.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

#define DEBUG_TYPE "kfe-transform"

STATISTIC(NumTried, "Number of steps tried");
STATISTIC(NumApplied, "Number of steps that applied");

const Environment &Candidate::environment() const { return Owner->Env; }

bool Candidate::uses(const Transformation &Kind) const {
  return any_of(Steps, [&](const Step &S) { return S.Kind == &Kind; });
}

std::optional<Candidate> Candidate::then(ArrayRef<Step> Further) const {
  Candidate Next = *this;
  for (const Step &S : Further) {
    Next.Steps.push_back(S);
    const std::optional<Body> &Made = Owner->apply(*Next.Result, Next.Steps);
    if (!Made)
      return std::nullopt;
    Next.Result = &*Made;
  }
  return Next;
}

Candidate Candidate::thenAnyOf(ArrayRef<Step> Further) const {
  Candidate Next = *this;
  for (const Step &S : Further)
    Next = Next.then(S).value_or(Next);
  return Next;
}

Candidate Transformer::follow(ArrayRef<Step> Steps) {
  std::optional<Candidate> Made = start().then(Steps);
  assert(Made && "a planned step does not apply");
  return *Made;
}

const std::optional<Body> &Transformer::apply(const Body &Input,
                                              ArrayRef<Step> Steps) {
  const Step &Last = Steps.back();
  auto [Entry, IsNew] = Results.try_emplace(toPipeline(Steps));
  auto &[Pipeline, Result] = *Entry;
  if (!IsNew || !Env.allows(Last.Kind->Name))
    return Result;

  Body Subject = Input;
  Subject.F = clone(*Input.F);
  bool Applies = Last.Kind->Apply(Subject, Last, Env);
  Env.Passes.forget(*Subject.F);
  ++NumTried;
  LLVM_DEBUG(dbgs() << infoOf(*Input.F).Name << ": " << Pipeline
                    << (Applies ? " applies\n" : " does not apply\n"));
  if (!Applies)
    return Result;

  ++NumApplied;
  assert(!verifyFunction(*Subject.F, &errs()) && "a step has left broken IR");
  if (Env.Asked.Printed.contains(Last.Kind->Name))
    errs() << "; '" << infoOf(*Input.F).Name << "' after " << Pipeline << '\n'
           << *Subject.F;
  return Result = Subject;
}
