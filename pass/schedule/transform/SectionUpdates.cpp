// Each work-item accumulates into its own copy of a section reduction. Within
// the scheduler, an atomic update of one stands for a load, an operation and a
// store that lanes must not interleave. emit/Lowering makes it those again.

#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Accumulations.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

static bool privatiseAtomics(Body &Subject, const Step &, const Environment &) {
  bool Changed = false;
  for (Argument *Array : parametersIn(Role::Array, *Subject.F))
    if (auto Reduction = accumulationOf(*Array);
        Reduction && Array->hasNoAliasAttr()) {
      setSectionReduction(*Array, *Reduction);
      Changed = true;
    }
  return Changed;
}

static bool fuseUpdate(StoreInst &Store) {
  Value *Address = Store.getPointerOperand(), *Operand = nullptr;
  Instruction *Load = nullptr;
  auto Old =
      m_CombineAnd(m_OneUse(m_Load(m_Specific(Address))), m_Instruction(Load));
  auto Stores = [&](auto Pattern) {
    return match(Store.getValueOperand(), m_OneUse(Pattern));
  };
  AtomicRMWInst::BinOp Operation = AtomicRMWInst::BAD_BINOP;
  if (Stores(m_c_Add(Old, m_Value(Operand))))
    Operation = AtomicRMWInst::Add;
  else if (Stores(m_c_FAdd(Old, m_Value(Operand))))
    Operation = AtomicRMWInst::FAdd;
  else
    return false;
  if (Load->getParent() != Store.getParent() ||
      any_of(make_range(Load->getIterator(), Store.getIterator()),
             [](Instruction &I) { return I.mayWriteToMemory(); }))
    return false;
  IRBuilder<>(&Store).CreateAtomicRMW(Operation, Address, Operand, {},
                                      AtomicOrdering::Monotonic);
  Value *Sum = Store.getValueOperand();
  Store.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(Sum);
  return true;
}

static bool fuseSectionUpdates(Body &Subject, const Step &,
                               const Environment &) {
  bool Changed = false;
  for (Argument &Array :
       make_filter_range(Subject.F->args(), isSectionReduction))
    for (Instruction *Store :
         filter_to_vector(accessesOf(Array), IsaPred<StoreInst>))
      Changed |= fuseUpdate(*cast<StoreInst>(Store));
  return Changed;
}

/// Every device has these atomics, and their order cannot show.
static bool canUpdateInPlace(Argument &Section) {
  Type *Word = Type::getInt32Ty(Section.getContext());
  return sectionReductionOf(Section) ==
             SectionReduction{SectionReduction::Add, Word} &&
         all_of(accessesOf(Section), [&](Instruction *Access) {
           const auto *Update = dyn_cast<AtomicRMWInst>(Access);
           return Update && Update->getOperation() == AtomicRMWInst::Add &&
                  Update->getType() == Word && Update->use_empty();
         });
}

static bool updateSectionsInPlace(Body &Subject, const Step &,
                                  const Environment &) {
  auto Sections = make_filter_range(Subject.F->args(), isSectionReduction);
  if (Sections.empty() || !all_of(Sections, canUpdateInPlace))
    return false;
  for_each(Sections, eraseSectionReduction);
  return true;
}

const Transformation kfe::schedule::UpdateSectionsInPlace{
    "update-sections-in-place", updateSectionsInPlace, Form::Normal};

const Transformation kfe::schedule::PrivatiseAtomics{
    "privatise-atomics", privatiseAtomics, Form::Normal};

const Transformation kfe::schedule::FuseSectionUpdates{
    "fuse-section-updates", fuseSectionUpdates, Form::Normal};
