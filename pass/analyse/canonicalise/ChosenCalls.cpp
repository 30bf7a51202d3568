#include "pass/analyse/canonicalise/ChosenCalls.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;
using namespace kfe;

constexpr unsigned MaxCallees = 32;

/// What \p Load reads from, if that is a table that never changes.
static const Constant *fixedTable(const LoadInst &Load) {
  const auto *Table = dyn_cast<GlobalVariable>(
      getUnderlyingObject(Load.getPointerOperand(), 0));
  if (!Table || !Table->hasDefinitiveInitializer())
    return nullptr;
  GlobalStatus Uses;
  bool IsFixed =
      Table->isConstant() ||
      (Table->hasLocalLinkage() && !GlobalStatus::analyzeGlobal(Table, Uses) &&
       Uses.StoredType == GlobalStatus::NotStored);
  return IsFixed ? Table->getInitializer() : nullptr;
}

/// Every function that \p Call may run, or none if that is not known.
static SmallVector<Function *> possibleCallees(CallInst &Call,
                                               const ScratchLoop &Copy) {
  SmallVector<Function *> Callees;
  SmallSetVector<const Value *, 8> Sources;
  Sources.insert_range(objectsOf(Call.getCalledOperand()));
  for (unsigned Next = 0; Next < Sources.size(); ++Next) {
    const Value *Source = Sources[Next];
    const auto *LiveIn = dyn_cast<Argument>(Source);
    const auto *Load = dyn_cast<LoadInst>(Source);
    if (const auto *Callee = dyn_cast<Function>(Source))
      Callees.push_back(const_cast<Function *>(Callee));
    else if (LiveIn && LiveIn->getParent() == Copy.F)
      Sources.insert_range(objectsOf(Copy.LiveIns[LiveIn->getArgNo()]));
    else if (const Constant *Table = Load ? fixedTable(*Load) : nullptr)
      Sources.insert(Table);
    else if (const auto *Entries = dyn_cast<ConstantAggregate>(Source))
      Sources.insert_range(Entries->operand_values());
    else if (!isa<ConstantData, GlobalVariable>(Source))
      return {};
  }
  // A table may also hold functions of other types, for other calls.
  bool AllAreTyped =
      none_of(Callees, [](Function *F) { return F->isVarArg(); }) &&
      !Call.getFunctionType()->isVarArg();
  erase_if(Callees, [&](Function *F) {
    return F->getFunctionType() != Call.getFunctionType();
  });
  return AllAreTyped && Callees.size() <= MaxCallees
             ? Callees
             : SmallVector<Function *>();
}

bool kfe::expandChosenCalls(ScratchLoop &Copy) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(*Copy.F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isIndirectCall())
      Calls.push_back(Call);
  bool Changed = false;
  for (CallInst *Call : Calls) {
    SmallVector<Function *> Callees = possibleCallees(*Call, Copy);
    if (Callees.empty())
      continue;
    for (Function *Callee : drop_end(Callees))
      promoteCallWithIfThenElse(*Call, Callee);
    promoteCall(*Call, Callees.back());
    Changed = true;
  }
  return Changed;
}
