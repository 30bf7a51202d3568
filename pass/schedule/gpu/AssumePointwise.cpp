// Two arrays that meet only pointwise may be the same memory, so the accesses
// of one iteration keep their order. But they carry no dependence in any loop.

#include "pass/ir/Iteration.h"
#include "pass/schedule/gpu/Transformations.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

static bool assumePointwise(Body &Subject, const Step &, const Environment &) {
  const SmallVector<Argument *> Arrays = parametersIn(Role::Array, *Subject.F);
  if (Arrays.size() < 2 || hasSectionReduction(*Subject.F) ||
      any_of(make_pointee_range(Arrays), isPooled))
    return false;
  for (Argument *Array : Arrays)
    if (mayCoincide(*Array))
      setPointwise(*Array);
    else
      Array->addAttr(Attribute::NoAlias);
  return true;
}

const Transformation kfe::schedule::AssumePointwise{"assume-pointwise",
                                                    assumePointwise, Form::Any};
