#include "pass/import/openmp/ThreadCode.h"
#include "pass/analyse/loop/Names.h"
#include "pass/builtins/Builtins.h"
#include "pass/import/openmp/Nest.h"
#include "pass/support/Scopes.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

/// Past this size, calls stay calls.
static constexpr unsigned MaxInlinedInstructions = 20000;

SetVector<Function *> openmp::reachableFrom(Function &Root) {
  SetVector<Function *> Found;
  auto Scan = [&](Function &F) {
    for (Instruction &I : instructions(F))
      for (Value *Operand : I.operands())
        if (auto *Used = dyn_cast<Function>(Operand); Used && !Used->empty())
          Found.insert(Used);
  };
  Scan(Root);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    Scan(*Found[Next]);
  return Found;
}

Instruction *openmp::findReachable(Function &Root,
                                   function_ref<bool(Instruction &)> Matches) {
  SetVector<Function *> All;
  All.insert(&Root);
  All.insert_range(reachableFrom(Root));
  for (Function *Part : All)
    for (Instruction &I : instructions(*Part))
      if (Matches(I))
        return &I;
  return nullptr;
}

bool openmp::callsUnknownCode(const Instruction &I,
                              FunctionAnalysisManager &FAM) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || entryOf(I) != Entry::None)
    return false;
  const Function *Callee = Call->getCalledFunction();
  if (!Callee || !Callee->empty())
    return !Callee || Callee->isInterposable();
  static const Regex Libraries("^(kfe[._]|omp_get_wt|_Fortran|__|_ZN?K?S[to])");
  auto &Known = FAM.getResult<TargetLibraryAnalysis>(
      *const_cast<Function *>(I.getFunction()));
  LibFunc Which;
  return !Callee->isIntrinsic() && !Callee->doesNotReturn() &&
         !Libraries.match(Callee->getName()) &&
         !Known.getLibFunc(Callee->getName(), Which) &&
         !isLibraryFunction(*Callee);
}

/// Iterators hide a loop's bounds in calls, and a function may hold part of the
/// region, so there is no telling what the region does before inlining.
void ThreadCode::inlineCalls(function_ref<bool(CallBase &)> Wants) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(*F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Wants(*Call))
      Calls.push_back(Call);
  unsigned Size = F->getInstructionCount();
  DenseMap<Function *, bool> IsRecursive;
  for (size_t Next = 0; Next < Calls.size(); ++Next) {
    Function *Callee = Calls[Next]->getCalledFunction();
    if (!Callee || Callee->empty() || Callee->isInterposable() ||
        Callee->isVarArg() || hasParallelLoop(*Callee) ||
        Size + Callee->getInstructionCount() > MaxInlinedInstructions ||
        Callee->getFnAttribute("target-features") !=
            F->getFnAttribute("target-features"))
      continue;
    auto [Known, IsNew] = IsRecursive.try_emplace(Callee);
    if (IsNew)
      Known->second = reachableFrom(*Callee).contains(Callee);
    if (Known->second)
      continue;
    if (!callsTo(*Callee, Entry::EndLoop).empty())
      shieldCounters(*Callee);
    InlineFunctionInfo Info;
    bool IsInlined = InlineFunction(*Calls[Next], Info).isSuccess();
    removeShields(*Callee);
    if (!IsInlined)
      continue;
    Size += Callee->getInstructionCount();
    Sources.insert(Callee);
    append_range(Calls, Info.InlinedCallSites);
  }
}

/// A variable that is declared in a loop's body keeps nothing from an earlier
/// iteration. A write of `undef` says so in a way that survives promotion.
static void replaceLifetimes(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!I.isLifetimeStartOrEnd())
      continue;
    auto *Variable = dyn_cast<AllocaInst>(I.getOperand(0));
    if (Variable && Variable->isStaticAlloca() &&
        cast<IntrinsicInst>(I).getIntrinsicID() == Intrinsic::lifetime_start) {
      IRBuilder<> Builder(&I);
      Type *Content = Variable->getAllocatedType();
      if (Content->isSingleValueType() && !Variable->isArrayAllocation())
        Builder.CreateStore(UndefValue::get(Content), Variable);
      else
        Builder.CreateMemSet(Variable, UndefValue::get(Builder.getInt8Ty()),
                             *Variable->getAllocationSize(F.getDataLayout()),
                             Variable->getAlign());
    }
    I.eraseFromParent();
  }
}

void ThreadCode::eraseLifetimeStarts() const {
  for (Instruction &I : make_early_inc_range(instructions(*F)))
    if ((isa<StoreInst>(I) && isa<UndefValue>(I.getOperand(0))) ||
        (isa<MemSetInst>(I) && isa<UndefValue>(I.getOperand(1))))
      I.eraseFromParent();
}

/// Leaves arithmetic alone, because findCollapse depends on its form.
void ThreadCode::simplify() {
  removeUnreachableBlocks(*F);
  nameValuesAfterVariables(*F);
  noteScopes(*F);
  replaceLifetimes(*F);
  run(SROAPass(SROAOptions::PreserveCFG));
  for (Instruction &I : instructions(*F))
    if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
      if (Value *Field = FindInsertedValue(Extract->getAggregateOperand(),
                                           Extract->getIndices()))
        I.replaceAllUsesWith(Field);
  run(ADCEPass(), SROAPass(SROAOptions::PreserveCFG), ADCEPass());
}

/// Adds the blocks that are entered only if \p Flag is not zero.
static void addGuarded(Value &Flag, Guard::Kind Of, ThreadCode &Code) {
  for (User *U : Flag.users()) {
    if (auto *Switch = dyn_cast<SwitchInst>(U))
      for (auto Case : Switch->cases())
        if (!Case.getCaseValue()->isZero())
          Code.Guards.push_back(
              {Of, {Switch->getParent(), Case.getCaseSuccessor()}});
    if (match(U, m_SpecificICmp(ICmpInst::ICMP_NE, m_Value(), m_Zero())))
      for (User *Test : U->users())
        if (auto *Branch = dyn_cast<BranchInst>(Test))
          Code.Guards.push_back(
              {Of, {Branch->getParent(), Branch->getSuccessor(0)}});
  }
}

void ThreadCode::findGuards() {
  Guards.clear();
  for (Instruction &I : instructions(*F))
    if (entryOf(I) == Entry::OneThread)
      addGuarded(I, Guard::OneThread, *this);
    else if (entryOf(I) == Entry::Reduce)
      addGuarded(I, Guard::Reduction, *this);
    else
      for (LoadInst *IsLast : askedIfLast(I))
        addGuarded(*IsLast, Guard::LastIteration, *this);
}

bool ThreadCode::isGuarded(const BasicBlock *Block,
                           std::optional<Guard::Kind> By) const {
  return any_of(Guards, [&](const Guard &Each) {
    return By.value_or(Each.Of) == Each.Of &&
           get<DominatorTreeAnalysis>().dominates(Each.Entry, Block);
  });
}

WorksharingLoop *ThreadCode::loopAround(const Instruction &I) {
  auto Found = find_if(
      Loops, [&](WorksharingLoop &L) { return L.Iterations->contains(&I); });
  return Found == Loops.end() ? nullptr : &*Found;
}

Value *openmp::readAt(Instruction &Point, AllocaInst &Variable) {
  LoadInst *Load =
      IRBuilder<>(&Point).CreateLoad(Variable.getAllocatedType(), &Variable);
  BasicBlock::iterator From = Load->getIterator();
  auto *Known = dyn_cast_or_null<Constant>(FindAvailableLoadedValue(
      Load, Load->getParent(), From, /*MaxInstsToScan=*/0));
  if (!Known || Known->getType() != Load->getType())
    return Load;
  Load->eraseFromParent();
  return Known;
}
