#include "pass/schedule/analyse/Accumulations.h"

using namespace llvm;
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

bool kfe::schedule::updatesCopiesInSteps(Function &F) {
  return any_of(F.args(), [](Argument &Array) {
    return isSectionReduction(Array) &&
           any_of(accessesOf(Array), IsaPred<LoadInst, StoreInst>);
  });
}
