// Each thread has its own allocas and blocks of the heap. One that a loop
// writes may be scratch space that nothing outside the loops looks at, which
// can as well be private to each iteration; or a thread's part of a reduction.
// Anything else is state that the thread keeps.

#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/analyse/loop/Names.h"
#include "pass/import/openmp/ThreadCode.h"
#include "pass/support/Heap.h"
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

/// Who touches a variable or a block.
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

static Usage usageOf(ThreadCode &R, Instruction &Variable) {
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
      else if (isa<ICmpInst>(I) || I->isDroppable() || isNullTest(I) ||
               (freesBlock(*I) && !L) ||
               !is_contained({Entry::None, Entry::Fork, Entry::Other},
                             entryOf(*I)))
        continue;
      else if (L)
        (onlyReads(U) ? Result.Readers : Result.Writers).insert(L);
      else if (IsStored && reduceTaking(Store->getPointerOperand()))
        Result.Reduce = reduceTaking(Store->getPointerOperand());
      else if (IsStored)
        Result.Escapes |= !R.isGuarded(I->getParent(), Guard::Reduction);
      else
        (onlyReads(U) ? Result.Reads : Result.Writes).push_back(I);
    }
  }
  return Result;
}

static Section wholeOf(Instruction &Variable) {
  IRBuilder<> Builder(&Variable);
  return {sourceName(Variable), &Variable, &Variable,
          bytesOf(Variable, Builder)};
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

/// Returns whether the variable is a plain part of a reduction. A scalar needs
/// no clause: extraction sees how the loop accumulates it.
static bool addReduction(ThreadCode &R, AllocaInst &Variable,
                         const Usage &Uses) {
  // flang reduces the threads' parts into one, and then that among the teams.
  if (Uses.Writers.empty() && Uses.Readers.empty())
    return !Uses.Escapes &&
           count_if(Uses.Writes, [&](Instruction *Write) {
             return !R.isGuarded(Write->getParent(), Guard::Reduction);
           }) == 1;
  if (Uses.Writers.size() != 1 || Uses.Escapes ||
      !isPlainReduction(Uses, *Uses.Writers[0], Variable,
                        R.get<DominatorTreeAnalysis>()))
    return false;
  Type *Element = Variable.getAllocatedType();
  if (!Variable.isArrayAllocation() && !containsArray(Element))
    return true;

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
    return true;
  }
  return false;
}

ThreadMemory openmp::findPrivateMemory(ThreadCode &Code) {
  SmallVector<Instruction *> Variables;
  for (Instruction &I : instructions(*Code.F))
    if ((isa<AllocaInst>(I) || allocatesBlock(I)) && !Code.loopAround(I) &&
        !Code.isGuarded(I.getParent()))
      Variables.push_back(&I);

  DenseSet<std::pair<Instruction *, WorksharingLoop *>> Inherited;
  for (Instruction *Variable : Variables)
    for (WorksharingLoop *L : usageOf(Code, *Variable).Writers)
      if (mayReadUnwritten(*L->Iterations, *Variable, *wholeOf(*Variable).Bytes,
                           Code.FAM))
        Inherited.insert({Variable, L});
  Code.eraseLifetimeStarts();

  ThreadMemory Found;
  for (Instruction *Variable : Variables) {
    Usage Uses = usageOf(Code, *Variable);
    if (Uses.Reduce) {
      if (isa<AllocaInst>(Variable) &&
          addReduction(Code, *cast<AllocaInst>(Variable), Uses))
        Found.Interchangeable.insert(Variable);
      else
        Found.Kept.push_back(Variable);
      continue;
    }
    bool IsSeenOutside = !Uses.Reads.empty() || !Uses.Writes.empty() ||
                         !set_is_subset(Uses.Readers, Uses.Writers) ||
                         calleeName(*Variable) == "calloc";
    bool IsSetByOne =
        !Uses.Readers.empty() && any_of(Uses.Writes, [&](Instruction *Write) {
          return Code.isGuarded(Write->getParent(), Guard::OneThread);
        });
    if (Uses.Escapes || IsSetByOne ||
        (!Uses.Writers.empty() && IsSeenOutside)) {
      Found.Kept.push_back(Variable);
      continue;
    }
    for (WorksharingLoop *L : Uses.Writers) {
      Found.Interchangeable.insert(Variable);
      L->Annotation.Privates.push_back(wholeOf(*Variable));
      L->MaySeeOrder |= Inherited.contains({Variable, L});
    }
  }
  return Found;
}
