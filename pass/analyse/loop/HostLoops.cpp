#include "pass/analyse/loop/HostLoops.h"
#include "pass/analyse/loop/Names.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace kfe;

static constexpr char OuterOnlyProperty[] = "kfe.outermost_only";
static constexpr char OuterPrivatesAttribute[] = "kfe.outer-privates";

bool kfe::isParallelWhenNested(const Loop &L) {
  return isParallel(L) && !findOptionMDForLoop(&L, OuterOnlyProperty);
}

Loop *kfe::threadLoopAround(Loop *L) {
  for (; L && L->getParentLoop(); L = L->getParentLoop())
    if (findOptionMDForLoop(L, ConcurrentProperty))
      return L;
  return nullptr;
}

bool kfe::privatisesOuterMemory(const Function &F) {
  return F.hasFnAttribute(OuterPrivatesAttribute);
}

void kfe::eraseLoopAnnotations(Function &F, LoopInfo &Loops) {
  F.removeFnAttr(OuterPrivatesAttribute);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (isParallel(*L))
      eraseAnnotation(*L);
}

/// Whether \p Block can run without an exception having left \p L.
static bool runsWithoutUnwinding(const BasicBlock &Block, const Loop &L) {
  df_iterator_default_set<const BasicBlock *> Seen;
  SmallVector<BasicBlock *> Exits;
  L.getExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    if (Exit->isEHPad() && all_of(predecessors(Exit), [&](BasicBlock *From) {
          return L.contains(From);
        }))
      Seen.insert(Exit);
  return Seen.empty() ||
         is_contained(depth_first_ext(Block.getParent(), Seen), &Block);
}

/// A listed scalar keeps its sequential value after the loop, so it cannot
/// simply be replaced by a fresh variable if other code can see it.
static bool isScalarSeenOutside(const Section &Private, const Loop &L) {
  if (StringRef(Private.Name).ends_with("[:]"))
    return false;
  if (auto *Global = dyn_cast<GlobalVariable>(Private.Begin))
    return !containsArray(Global->getValueType());
  auto *Variable = dyn_cast<AllocaInst>(Private.Begin);
  if (!Variable) {
    auto *Bytes = dyn_cast<ConstantInt>(Private.Bytes);
    return Bytes && Bytes->getZExtValue() <= sizeof(double);
  }
  return !Variable->isArrayAllocation() &&
         !containsArray(Variable->getAllocatedType()) &&
         any_of(Variable->users(), [&](User *U) {
           auto *I = cast<Instruction>(U);
           return !L.contains(I) && !isClauseCall(*I) &&
                  !I->isLifetimeStartOrEnd() &&
                  runsWithoutUnwinding(*I->getParent(), L);
         });
}

/// Adds the clauses of \p Level, which is \p Into or a loop inside it.
static void addClauses(HostLoop &Into, Loop &Level) {
  LoopAnnotation Stated = readAnnotation(Level);
  auto Privates = std::move(Stated.Privates);
  Stated.Privates.clear();
  erase_if(Stated.Reductions, [&](const ReductionClause &Clause) {
    if (Clause.IsScalar)
      Into.ReducedScalars.insert(Clause.Memory.Name);
    return Clause.IsScalar;
  });
  if (&Level == Into.Sequential)
    Into.Clauses = std::move(Stated);

  for (const Section &Private : Privates) {
    if (isScalarSeenOutside(Private, *Into.Sequential)) {
      Into.PrivateScalars.insert(Private.Name);
      continue;
    }
    if (!isa<AllocaInst>(Private.Begin))
      Level.getHeader()->getParent()->addFnAttr(OuterPrivatesAttribute);
    Into.Clauses.Privates.push_back(Private);
  }
}

static void markIfOuterOnly(Loop &L) {
  const LoopAnnotation Stated = readAnnotation(L);
  if (Stated.Condition || Stated.InOrder || Stated.IsTentative ||
      !all_of(Stated.Reductions, std::mem_fn(&ReductionClause::IsScalar)))
    addStringMetadataToLoop(&L, OuterOnlyProperty, 1);
}

static void collect(Loop &L, std::vector<HostLoop> &Found) {
  if (isParallel(L)) {
    Found.push_back({&L, {}, {}, {}});
    for (Loop *Level : L.getLoopsInPreorder())
      if (isParallel(*Level))
        addClauses(Found.back(), *Level);
    if (!Found.back().Clauses.IsTentative)
      return;
  }
  for (Loop *Inner : L)
    collect(*Inner, Found);
}

/// Whether \p Memory is a scalar that is assigned before any use. In a register
/// it is as private, and can be the counter of a loop that is taken instead.
static bool needsNoClause(const Section &Memory,
                          const DominatorTree &Dominators) {
  auto *Variable = dyn_cast<AllocaInst>(Memory.Begin);
  if (!Variable || !isAllocaPromotable(Variable))
    return false;
  return any_of(Variable->users(), [&](User *Store) {
    return isa<StoreInst>(Store) && all_of(Variable->users(), [&](User *Load) {
             return !isa<LoadInst>(Load) ||
                    Dominators.dominates(Store, cast<LoadInst>(Load));
           });
  });
}

static SmallVector<Value **> operandsOf(MutableArrayRef<HostLoop> Loops) {
  SmallVector<Value **> Operands;
  auto Add = [&](Section &S) {
    Operands.append({&S.Base, &S.Begin, &S.Bytes});
  };
  for (HostLoop &L : Loops) {
    Operands.append({&L.Clauses.Condition, &L.Clauses.InOrder});
    for (DataClause &Clause : L.Clauses.Data)
      Add(Clause.Memory);
    for (ReductionClause &Clause : L.Clauses.Reductions)
      Add(Clause.Memory);
    for (CombinerClause &Clause : L.Clauses.Combiners)
      Add(Clause.Memory);
    for_each(L.Clauses.Privates, Add);
  }
  return Operands;
}

/// Unlike SROA, this leaves the allocas that it cannot promote as they are, so
/// the clauses still name them.
static void promoteScalars(Function &F, DominatorTree &Dominators,
                           std::vector<HostLoop> &Loops) {
  SmallVector<Value **> Operands = operandsOf(Loops);
  SmallVector<WeakTrackingVH> Tracked(make_pointee_range(Operands));
  SmallPtrSet<Value *, 16> Named(from_range, make_pointee_range(Operands));
  SmallVector<AllocaInst *> Scalars;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      if (!Named.contains(Variable) && isAllocaPromotable(Variable))
        Scalars.push_back(Variable);
  PromoteMemToReg(Scalars, Dominators);
  for (auto [Operand, Current] : zip(Operands, Tracked))
    *Operand = Current;
}

/// Routes what the loops compute through phis at their exits. A later loop's
/// clauses may use such a value too, so each gets a stand-in for a user.
static void closeLoops(std::vector<HostLoop> &Found, DominatorTree &Dominators,
                       LoopInfo &Loops) {
  SmallVector<std::pair<Value **, Instruction *>> StandIns;
  for (HostLoop &L : Found)
    for (Value **Operand : operandsOf(L))
      if (*Operand && L.Sequential->isLoopInvariant(*Operand))
        StandIns.emplace_back(Operand,
                              new FreezeInst(*Operand, "",
                                             L.Sequential->getLoopPreheader()
                                                 ->getTerminator()
                                                 ->getIterator()));
  for (HostLoop &L : Found)
    formLCSSARecursively(*L.Sequential, Dominators, &Loops, nullptr);
  for (auto [Operand, StandIn] : StandIns) {
    *Operand = StandIn->getOperand(0);
    StandIn->eraseFromParent();
  }
}

std::vector<HostLoop> kfe::takeHostLoops(Function &F,
                                         FunctionAnalysisManager &FAM) {
  removeUnreachableBlocks(F);
  FAM.invalidate(F, PreservedAnalyses::none());
  auto &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  nameValuesAfterVariables(F);

  std::vector<HostLoop> Found;
  for (Loop *L : reverse(Loops))
    collect(*L, Found);
  // In another loop's copy, an automatic loop is an ordinary one.
  for (HostLoop &L : Found)
    if (L.Clauses.IsAutomatic)
      eraseAnnotation(*L.Sequential);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (isParallel(*L))
      markIfOuterOnly(*L);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isClauseCall(I))
      I.eraseFromParent();
  for (HostLoop &L : Found)
    if (L.Clauses.IsTentative)
      erase_if(L.Clauses.Privates, [&](const Section &Private) {
        return needsNoClause(Private, Dominators);
      });
  promoteScalars(F, Dominators, Found);

  for (HostLoop &L : Found) {
    if (!L.Sequential->getLoopPreheader())
      InsertPreheaderForLoop(L.Sequential, &Dominators, &Loops, nullptr, false);
    formDedicatedExitBlocks(L.Sequential, &Dominators, &Loops, nullptr, false);
  }
  closeLoops(Found, Dominators, Loops);
  return Found;
}
