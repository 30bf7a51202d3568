#include "pass/transfers/IndirectCalls.h"
#include "pass/transfers/Effects.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace kfe::transfers;

constexpr unsigned MaxTests = 32;
/// In the Itanium ABI, the offset and the type come before a table's methods.
constexpr unsigned FirstMethod = 2;

bool kfe::transfers::bypassAliases(Module &M) {
  bool Changed = false;
  for (GlobalAlias &Alias : M.aliases()) {
    auto *F = dyn_cast<Function>(Alias.getAliasee());
    if (!F || Alias.isInterposable() || F->isInterposable())
      continue;
    Alias.replaceUsesWithIf(F, [&](Use &U) {
      const auto *Call = dyn_cast<CallBase>(U.getUser());
      const bool IsCallee = Call && Call->isCallee(&U);
      Changed |= IsCallee;
      return IsCallee;
    });
  }
  return Changed;
}

IndirectCalls::IndirectCalls(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isIndirectCall() && !Call->isMustTailCall())
        Sites[Call->getFunctionType()].push_back({Call});
}

/// If \p Call looks virtual: the number of its method.
static std::optional<uint64_t> methodOf(const CallBase &Call) {
  const auto *Load = dyn_cast<LoadInst>(Call.getCalledOperand());
  if (!Load)
    return std::nullopt;
  int64_t Offset = 0;
  const auto *Table = dyn_cast<LoadInst>(GetPointerBaseWithConstantOffset(
      Load->getPointerOperand(), Offset, Call.getDataLayout()));
  if (!Table || !is_contained(Call.args(), Table->getPointerOperand()))
    return std::nullopt;
  return Offset / Call.getDataLayout().getPointerSize();
}

static bool mayLeadTo(const CallBase &Call, const Function &F) {
  return any_of(F.uses(), [&](const Use &U) {
    if (const auto *Direct = dyn_cast<CallBase>(U.getUser()))
      return !Direct->isCallee(&U);
    const auto *Table = dyn_cast<ConstantArray>(U.getUser());
    const bool IsVirtual = Table && Table->getOperand(0)->isNullValue() &&
                           U.getOperandNo() >= FirstMethod;
    return !IsVirtual || methodOf(Call) == U.getOperandNo() - FirstMethod;
  });
}

void IndirectCalls::promote(Function &F) {
  if (!isCopyable(F))
    return;
  // Each test is another use of its address.
  SmallVector<Site *> Chosen;
  for (Site &Each : Sites[F.getFunctionType()])
    if (Each.Tests < MaxTests && mayLeadTo(*Each.Call, F) &&
        Each.Call->getCallingConv() == F.getCallingConv() &&
        isLegalToPromote(*Each.Call, &F))
      Chosen.push_back(&Each);
  for (Site *Each : Chosen) {
    ++Each->Tests;
    promoteCallWithIfThenElse(*Each->Call, &F);
  }
}
