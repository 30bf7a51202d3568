#include "pass/schedule/Atomics.h"
#include "pass/schedule/Iteration.h"
#include "pass/schedule/Sections.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe::schedule;

static StringRef reductionOperator(AtomicRMWInst::BinOp Operation) {
  switch (Operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::FAdd:
  case AtomicRMWInst::FSub:
    return "add";
  case AtomicRMWInst::Min:
    return "smin";
  case AtomicRMWInst::Max:
    return "smax";
  case AtomicRMWInst::UMin:
  case AtomicRMWInst::UMax:
  case AtomicRMWInst::And:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
    return AtomicRMWInst::getOperationName(Operation);
  default:
    return "";
  }
}

std::optional<std::string> kfe::schedule::accumulationOf(Argument &Array) {
  std::optional<std::string> Common;
  if (Array.hasAttribute("kfe.pooled") || isSectionReduction(Array))
    return std::nullopt;
  for (Instruction *Access : accessesOf(Array)) {
    auto *Update = dyn_cast<AtomicRMWInst>(Access);
    if (!Update || !Update->use_empty())
      return std::nullopt;
    StringRef Operator = reductionOperator(Update->getOperation());
    std::string Text = (Operator + ":").str();
    raw_string_ostream(Text) << *Update->getType();
    if (Operator.empty() || Common.value_or(Text) != Text)
      return std::nullopt;
    Common = Text;
  }
  return Common;
}

bool kfe::schedule::privatiseAtomics(Function &F) {
  bool Changed = false;
  for (Argument *Array : parametersIn(Role::Array, F))
    if (std::optional<std::string> Reduction = accumulationOf(*Array)) {
      Array->addAttr(Attribute::get(F.getContext(), "kfe.reduce", *Reduction));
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
