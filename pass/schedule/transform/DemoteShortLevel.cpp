// The channels of a pixel, say, are better unrolled, with the lanes across the
// level around them.

#include "pass/ir/Cloning.h"
#include "pass/schedule/emit/TileCaller.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/Functions.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr uint64_t MaxDemotedCount = MaxLanes - 1;

/// Declares a function with all the parameters of \p F but \p Dropped.
static Function *declareWithout(Function &F, const Argument &Dropped) {
  SmallVector<Type *> Types;
  SmallVector<AttributeSet> Attributes;
  for (Argument &A : F.args())
    if (&A != &Dropped) {
      Types.push_back(A.getType());
      Attributes.push_back(A.getAttributes());
    }
  Function *New = declareLike(F, F.getReturnType(), Types);
  New->setAttributes(AttributeList::get(
      F.getContext(), F.getAttributes().getFnAttrs(), {}, Attributes));
  return New;
}

static bool demoteShortLevel(Body &Subject, const Step &,
                             const Environment &Env) {
  Function &Iteration = *Subject.F;
  unsigned Last = levelCount(Iteration) - 1;
  Argument *Index = indexOf(Iteration, Last);
  uint64_t Count = constantCountOf(*Index).value_or(UINT64_MAX);
  if (Last == 0 || Count > MaxDemotedCount)
    return false;
  Function *Outer = declareWithout(Iteration, *Index);
  auto Same = [&](const Argument &A) -> Value * {
    return Outer->getArg(A.getArgNo() - (A.getArgNo() > Index->getArgNo()));
  };
  for (Argument &A : Outer->args())
    A.setName("");
  for (Argument &A : Iteration.args())
    if (&A != Index)
      Same(A)->setName(A.getName());

  Emitter B(BasicBlock::Create(Iteration.getContext(), "entry", Outer));
  TileCaller Caller(B, Iteration,
                    to_vector_of<Value *>(parametersIn(Role::State, *Outer)),
                    Same);
  Values Indices;
  for (unsigned Level : seq(Last + 1))
    Indices.push_back(indexOf(*Outer, Level));
  B.loop(B.getInt64(0), B.getInt64(Count), 1, "inner", [&](Value *Inner) {
    Indices.back() = Inner;
    Caller.call(Indices);
  });
  returnState(B, Caller.total());
  inlineAllCalls(*Outer);
  Env.Passes.run(*Outer, "sroa,instsimplify,simplifycfg");
  Subject.F = Outer;
  return true;
}

const Transformation kfe::schedule::DemoteShortLevel{
    "demote-short-level", demoteShortLevel, Form::Untransformed};
