// Each thread has its own copy of a region's allocas. Those that are not in
// registers by now, and that a loop writes, must each be one of two things:
// scratch space that nothing outside the loops looks at, which can as well be
// private to each iteration, or a thread's part of a reduction.

#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/import/openmp/Region.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

namespace {

/// Who touches an alloca.
struct Usage {
  SmallSetVector<WorksharingLoop *, 2> Readers, Writers;
  /// Outside the loops.
  SmallVector<Instruction *> Reads, Writes;
  /// Whether a pointer into it is kept where a thread's copy cannot follow.
  bool Escapes = false;
  CallInst *Reduce = nullptr;
};

} // namespace

static bool onlyReads(const Use &U) {
  if (const auto *Call = dyn_cast<CallBase>(U.getUser()))
    return Call->isArgOperand(&U) &&
           Call->onlyReadsMemory(Call->getArgOperandNo(&U));
  return isa<LoadInst>(U.getUser());
}

static Usage usageOf(Region &R, AllocaInst &Variable) {
  Usage Result;
  // Each pointer into the variable, and whether it is only an offset from it.
  SmallMapVector<Value *, bool, 16> Pointers;
  Pointers[&Variable] = true;
  for (size_t Next = 0; Next < Pointers.size(); ++Next) {
    auto [Pointer, IsOffset] = Pointers.begin()[Next];
    for (Use &U : Pointer->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      WorksharingLoop *L = R.loopAround(*I);
      Result.Escapes |=
          !IsOffset && L && L != R.loopAround(*cast<Instruction>(Pointer));
      auto *Store = dyn_cast<StoreInst>(I);
      bool IsStored = Store && Store->getValueOperand() == Pointer;
      if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
        Pointers.insert({I, IsOffset && isa<GetElementPtrInst>(I)});
      else if (isa<ICmpInst>(I) || I->isDroppable() ||
               entryOf(*I) != Entry::None)
        continue;
      else if (L)
        (onlyReads(U) ? Result.Readers : Result.Writers).insert(L);
      else if (IsStored && reduceTaking(Store->getPointerOperand()))
        Result.Reduce = reduceTaking(Store->getPointerOperand());
      else if (IsStored)
        Result.Escapes |= !R.isGuarded(I->getParent());
      else
        (onlyReads(U) ? Result.Reads : Result.Writes).push_back(I);
    }
  }
  return Result;
}

static Section wholeOf(AllocaInst &Variable) {
  IRBuilder<> Builder(Variable.getNextNode());
  Value *Bytes = Builder.CreateMul(
      Builder.CreateZExtOrTrunc(Variable.getArraySize(), Builder.getInt64Ty()),
      Builder.getInt64(Variable.getDataLayout().getTypeAllocSize(
          Variable.getAllocatedType())));
  return {sourceName(Variable), &Variable, &Variable, Bytes};
}

/// Whether every thread goes from \p L straight on to combine the variable,
/// which until \p L has only been set to the operator's identity.
static bool isPlainReduction(const Usage &Uses, const WorksharingLoop &L,
                             AllocaInst &Variable, DominatorTree &Dominators) {
  BlockSet Before;
  Before.insert(L.Init->getParent());
  for (size_t Next = 0; Next < Before.size(); ++Next)
    if (Before[Next] != Uses.Reduce->getParent())
      for (BasicBlock *Successor : successors(Before[Next])) {
        if (!L.Reach.contains(Successor) || Successor == L.Init->getParent())
          return false;
        Before.insert(Successor);
      }
  unsigned WholeStores = count_if(Uses.Writes, [&](Instruction *I) {
    return getLoadStorePointerOperand(I) == &Variable;
  });
  return WholeStores <= 1 &&
         none_of(
             Uses.Writes,
             [&](Instruction *I) { return Before.contains(I->getParent()); }) &&
         all_of(Uses.Reads, [&](Instruction *I) {
           return Dominators.dominates(Uses.Reduce, I);
         });
}

/// Reads the operator off the code that combines \p Element with the original.
static std::optional<ReductionOperator>
operatorOf(Instruction &Element, const Usage &Uses, bool &IsSigned) {
  using enum ReductionOperator;
  for (User *U : Element.users()) {
    auto *I = cast<Instruction>(U);
    if (isa<CastInst>(I)) {
      std::optional<ReductionOperator> Found = operatorOf(*I, Uses, IsSigned);
      IsSigned &= !isa<ZExtInst>(I);
      return Found;
    }
    auto *Compare = dyn_cast<CmpInst>(I);
    if (Compare && Compare->isRelational()) {
      IsSigned = !Compare->isUnsigned();
      // The test is `original < element` for min.
      bool IsLess = is_contained(
          {CmpInst::ICMP_SLT, CmpInst::ICMP_ULT, CmpInst::FCMP_OLT},
          Compare->getPredicate());
      return IsLess == (Compare->getOperand(1) == &Element) ? Min : Max;
    }
    if (Compare && Uses.Writes.size() == 1 && isa<StoreInst>(Uses.Writes[0]))
      return match(Uses.Writes[0]->getOperand(0), m_Zero()) ? LogicalOr
                                                            : LogicalAnd;
    static constexpr std::pair<unsigned, ReductionOperator> Operators[] = {
        {Instruction::Add, Add},      {Instruction::FAdd, Add},
        {Instruction::Mul, Multiply}, {Instruction::FMul, Multiply},
        {Instruction::And, And},      {Instruction::Or, Or},
        {Instruction::Xor, Xor}};
    for (auto [Opcode, Operator] : Operators)
      if (I->getOpcode() == Opcode)
        return Operator;
  }
  return std::nullopt;
}

/// The name of the array with which \p Read's element is combined.
static std::string originalName(Instruction &Read) {
  for (Instruction &I : *Read.getParent())
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load != &Read)
      return sourceName(
          *getUnderlyingObjectAggressive(Load->getPointerOperand()));
  return "";
}

/// The copy of a section is shifted, so that the loop's subscripts still fit.
static Value *baseOf(AllocaInst &Variable, const WorksharingLoop &L) {
  auto IsInLoop = [&](User *U) {
    return L.Iterations->contains(cast<Instruction>(U));
  };
  for (User *U : Variable.users())
    if (isa<GetElementPtrInst>(U) && !IsInLoop(U) &&
        any_of(U->users(), IsInLoop))
      return U;
  return &Variable;
}

/// A scalar needs no clause: extraction sees how the loop accumulates it.
static Error addReduction(Region &R, AllocaInst &Variable, const Usage &Uses) {
  if (Uses.Writers.size() != 1 || Uses.Escapes ||
      !isPlainReduction(Uses, *Uses.Writers[0], Variable,
                        R.get<DominatorTreeAnalysis>()))
    return leave("its region has a reduction that is not confined to one loop",
                 "move the 'reduction' clause to the loop's own directive");
  Type *Element = Variable.getAllocatedType();
  if (!Variable.isArrayAllocation() && !containsArray(Element))
    return Error::success();

  while (Element->isArrayTy())
    Element = Element->getArrayElementType();
  bool IsBuiltIn = !Element->isAggregateType() &&
                   all_of(Uses.Reads, IsaPred<LoadInst>) &&
                   none_of(R.Sources, [](const Function *Source) {
                     return Source->getName().starts_with(".omp_combiner.");
                   });
  for (Instruction *Read : Uses.Reads) {
    bool IsSigned = true;
    auto Operator = operatorOf(*Read, Uses, IsSigned);
    if (!IsBuiltIn || !Operator)
      continue;
    Section Memory = wholeOf(Variable);
    Memory.Name = originalName(*Read);
    Memory.Base = baseOf(Variable, *Uses.Writers[0]);
    Uses.Writers[0]->Annotation.Reductions.push_back(
        {*Operator, Memory, Element, IsSigned, /*IsScalar=*/false});
    return Error::success();
  }
  return leave("its region reduces an array with an operator of its own",
               "use a built-in operator on an array of numbers");
}

Error openmp::findPrivateMemory(Region &R) {
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : instructions(*R.F))
    if (auto *Variable = dyn_cast<AllocaInst>(&I); Variable && !R.loopAround(I))
      Variables.push_back(Variable);

  DenseSet<std::pair<AllocaInst *, WorksharingLoop *>> Inherited;
  for (AllocaInst *Variable : Variables)
    for (WorksharingLoop *L : usageOf(R, *Variable).Writers)
      if (auto Bytes = Variable->getAllocationSize(Variable->getDataLayout());
          Bytes && mayReadUnwritten(*L->Iterations, *Variable, *Bytes, R.FAM))
        Inherited.insert({Variable, L});
  eraseLifetimeStarts(*R.F);

  for (AllocaInst *Variable : Variables) {
    Usage Uses = usageOf(R, *Variable);
    if (Uses.Reduce) {
      if (Error Failure = addReduction(R, *Variable, Uses))
        return Failure;
      continue;
    }
    bool IsSeenOutside = !Uses.Reads.empty() || !Uses.Writes.empty() ||
                         !set_is_subset(Uses.Readers, Uses.Writers);
    bool IsSetByOne =
        !Uses.Readers.empty() && any_of(Uses.Writes, [&](Instruction *Write) {
          return R.isGuarded(Write->getParent(), Guard::OneThread);
        });
    if (Uses.Escapes || IsSetByOne ||
        (!Uses.Writers.empty() && IsSeenOutside)) {
      std::string Name = sourceName(*Variable);
      return leave("each thread of its region keeps " +
                       (Name.empty() ? "private memory" : "'" + Name + "'") +
                       " from one iteration to the next",
                   "declare it inside the loop's body");
    }
    for (WorksharingLoop *L : Uses.Writers) {
      L->Annotation.Privates.push_back(wholeOf(*Variable));
      L->MaySeeOrder |= Inherited.contains({Variable, L});
    }
  }
  return Error::success();
}
