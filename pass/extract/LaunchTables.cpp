// A kfe_launch and all that it points to are the outputs of one formula.

#include "pass/extract/Formula.h"
#include "pass/extract/LauncherBuilder.h"
#include "pass/support/Functions.h"
#include <map>

using namespace llvm;
using namespace kfe;

using Fields = SmallVector<Value *>;
/// Returns where the fields will be.
using Tabulate = function_ref<Value *(ArrayRef<Value *>)>;

/// Extends the scratch code that computes the flags.
static Value *flagsOf(const Access &A, IRBuilderBase &Builder) {
  Value *Fixed = Builder.getInt64(A.Flags);
  if (auto *Varying = dyn_cast_or_null<Instruction>(A.LaunchFlags))
    return BinaryOperator::CreateOr(Varying, Fixed, "",
                                    *Varying->getInsertionPointAfterDef());
  return A.LaunchFlags ? Builder.CreateOr(A.LaunchFlags, Fixed) : Fixed;
}

static Fields accessRows(const ParallelLoop &Parallel, IRBuilderBase &Builder,
                         Tabulate Table) {
  auto OrZero = [&](Value *V) { return V ? V : Builder.getInt64(0); };
  std::map<Fields, Value *> SharedAxes;
  Fields Rows;
  for (const Access &A : Parallel.Accesses) {
    Fields Axes;
    for (auto [Stride, Count] : A.Axes)
      Axes.append({Stride, Count});
    Value *&AxisTable = SharedAxes[Axes];
    if (!AxisTable)
      AxisTable = Table(Axes);
    append_range(Rows, Record<kfe_access, Value>(Builder.getContext())
                           .set(&kfe_access::array, A.ArrayIndex)
                           .set(&kfe_access::flags, flagsOf(A, Builder))
                           .set(&kfe_access::size, A.Size)
                           .set(&kfe_access::begin, OrZero(A.Begin))
                           .set(&kfe_access::end, OrZero(A.End))
                           .set(&kfe_access::origin, OrZero(A.Origin))
                           .set(&kfe_access::axes, AxisTable)
                           .set(&kfe_access::axis_count, A.Axes.size())
                           .slots());
  }
  return Rows;
}

/// A fused loop lists its members' sections.
static Fields sectionRows(const Extraction &Parts) {
  Fields Rows;
  for (const Extraction *Each : Parts.loops())
    for (const ScratchSection &Stated : Each->Parallel.Copy->Sections)
      for (auto [Index, A] : enumerate(Each->Parallel.Arrays))
        if (Stated.Way && A.Root && A.Root == Stated.Base && !A.Reduction)
          append_range(Rows, Record<kfe_section, Value>(A.Root->getContext())
                                 .set(&kfe_section::array, Index)
                                 .set(&kfe_section::is_out,
                                      uint64_t(Stated.Way == Direction::Out))
                                 .set(&kfe_section::begin, Stated.Begin)
                                 .set(&kfe_section::bytes, Stated.Bytes)
                                 .slots());
  return Rows;
}

Value *LauncherBuilder::describeLaunch(Value *State) {
  Record<struct kfe_launch, Value> Launch(F->getContext());
  Launch.set(&kfe_launch::state, State);
  Launch.set(&kfe_launch::work,
             Builder.CreateIntrinsic(Builder.getInt64Ty(),
                                     Intrinsic::fptosi_sat, {totalWork()}));
  for (unsigned Level : seq<unsigned>(KFE_MAX_LEVELS))
    Launch.set(&kfe_launch::counts,
               Level < Loops.Levels.size() ? Loops.Levels[Level].Count
                                           : Builder.getInt64(1),
               Level);

  Formula Tables(F->getDataLayout(),
                 [&](Value *V) { return Copies.contains(V); });
  auto Table = [&](ArrayRef<Value *> Slots) {
    Value *Address = Tables.nextAddress(F->getContext());
    for (Value *Field : Slots)
      Tables.output(Field);
    return Address;
  };
  Fields Bases;
  for (const Array &A : Parallel.Arrays)
    Bases.push_back(A.Root ? A.Root : Builder.getInt64(0));
  Launch.set(&kfe_launch::bases, Table(Bases));
  Fields Scalars = startingState(/*ForWorkItems=*/true);
  append_range(Scalars, Parts.Body.Scalars);
  Launch.set(&kfe_launch::scalars, Table(Scalars));
  Launch.set(&kfe_launch::accesses,
             Table(accessRows(Parallel, Builder, Table)));
  const Fields Sections = sectionRows(Parts);
  Launch.set(&kfe_launch::sections, Table(Sections));
  Launch.set(&kfe_launch::section_count,
             Sections.size() * 8 / sizeof(kfe_section));
  for (Value *Field : Launch.slots())
    Tables.output(Field);
  defineFormula(Descriptor, Tables.encode());

  Fields Inputs;
  for (Value *Input : Tables.inputs())
    Inputs.push_back(copyOf(Input));
  return record(Inputs);
}
