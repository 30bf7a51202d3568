#include "pass/schedule/Atomics.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/Sections.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

static std::optional<SectionReduction::Kind>
operatorOf(const AtomicRMWInst &Update) {
  switch (Update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::FAdd:
  case AtomicRMWInst::FSub:
    return SectionReduction::Add;
  case AtomicRMWInst::Min:
    return SectionReduction::SMin;
  case AtomicRMWInst::Max:
    return SectionReduction::SMax;
  case AtomicRMWInst::UMin:
    return SectionReduction::UMin;
  case AtomicRMWInst::UMax:
    return SectionReduction::UMax;
  case AtomicRMWInst::And:
    return SectionReduction::And;
  case AtomicRMWInst::Or:
    return SectionReduction::Or;
  case AtomicRMWInst::Xor:
    return SectionReduction::Xor;
  default:
    return std::nullopt;
  }
}

std::optional<SectionReduction> kfe::schedule::accumulationOf(Argument &Array) {
  if (isPooled(Array) || isSectionReduction(Array))
    return std::nullopt;
  std::optional<SectionReduction> Common;
  for (Instruction *Access : accessesOf(Array)) {
    auto *Update = dyn_cast<AtomicRMWInst>(Access);
    auto Operator = Update ? operatorOf(*Update) : std::nullopt;
    if (!Operator || !Update->use_empty())
      return std::nullopt;
    SectionReduction Own{*Operator, Update->getType()};
    if (Common.value_or(Own) != Own)
      return std::nullopt;
    Common = Own;
  }
  return Common;
}

bool kfe::schedule::privatiseAtomics(Function &F) {
  bool Changed = false;
  for (Argument *Array : parametersIn(Role::Array, F))
    if (std::optional<SectionReduction> Reduction = accumulationOf(*Array)) {
      setSectionReduction(*Array, *Reduction);
      Changed = true;
    }
  return Changed;
}

static void fuseUpdate(StoreInst &Store) {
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
    return;
  if (Load->getParent() != Store.getParent() ||
      any_of(make_range(Load->getIterator(), Store.getIterator()),
             [](Instruction &I) { return I.mayWriteToMemory(); }))
    return;
  IRBuilder<>(&Store).CreateAtomicRMW(Operation, Address, Operand, {},
                                      AtomicOrdering::Monotonic);
  Value *Sum = Store.getValueOperand();
  Store.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(Sum);
}

void kfe::schedule::fuseSectionUpdates(Function &F) {
  for (Argument &Array : make_filter_range(F.args(), isSectionReduction))
    for (Instruction *Store :
         filter_to_vector(accessesOf(Array), IsaPred<StoreInst>))
      fuseUpdate(*cast<StoreInst>(Store));
}

void kfe::schedule::splitSectionUpdates(Function &F) {
  for (Argument &Array : make_filter_range(F.args(), isSectionReduction))
    for (Instruction *Access : accessesOf(Array))
      if (auto *Update = dyn_cast<AtomicRMWInst>(Access))
        lowerAtomicRMWInst(Update);
}
