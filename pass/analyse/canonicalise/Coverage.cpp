// A forward data-flow analysis over one iteration finds the spans that have
// surely been written at each point. A span that an inner loop moves along
// without gaps stands, after that loop, for all that it has swept.

#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/analyse/loop/Roots.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

namespace {

/// Byte offsets from the variable. It is empty unless Begin < End.
struct Span {
  const SCEV *Begin, *End;
  bool operator==(const Span &) const = default;
};
using Spans = SmallVector<Span, 4>;

/// Moves small constants out of sign extensions, so that `n - 1` and `n - 2`
/// compare. An index or a count that overflowed by so little would lead far
/// outside the variable.
struct Widener : SCEVRewriteVisitor<Widener> {
  using SCEVRewriteVisitor::SCEVRewriteVisitor;

  static bool isSmall(const SCEV *S) {
    const auto *Number = dyn_cast<SCEVConstant>(S);
    return Number && Number->getType()->isIntegerTy(32) &&
           Number->getAPInt().isSignedIntN(16);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): as meant.
  const SCEV *visitSignExtendExpr(const SCEVSignExtendExpr *Extension) {
    const SCEV *Narrow = Extension->getOperand();
    auto Wide = [&](const SCEV *Part) {
      return visit(SE.getSignExtendExpr(Part, Extension->getType()));
    };
    if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(Narrow);
        Counter && isSmall(Counter->getStepRecurrence(SE)))
      return SE.getAddRecExpr(Wide(Counter->getStart()),
                              Wide(Counter->getStepRecurrence(SE)),
                              Counter->getLoop(), SCEV::FlagAnyWrap);
    if (!isa<SCEVAddExpr>(Narrow) || !isSmall(Narrow->operands().front()))
      return Extension;
    const SCEV *Shift = Narrow->operands().front();
    const SCEV *Rest = SE.getMinusSCEV(Narrow, Shift);
    return SE.getAddExpr(Wide(Shift),
                         SE.getSignExtendExpr(Rest, Extension->getType()));
  }
};

class Coverage {
public:
  /// \p Bytes is null if the object's size is unknown.
  Coverage(Loop &L, Value &Variable, Value *Bytes, FunctionAnalysisManager &FAM)
      : Outer(L), Variable(Variable),
        SE(FAM.getResult<ScalarEvolutionAnalysis>(*L.getHeader()->getParent())),
        Loops(FAM.getResult<LoopAnalysis>(*L.getHeader()->getParent())),
        Int64(Type::getInt64Ty(Variable.getContext())),
        Whole{Bytes ? SE.getZero(Int64) : SE.getConstant(Int64, -Far, true),
              Bytes ? SE.getSCEV(Bytes) : SE.getConstant(Int64, Far)} {
    follow();
  }

  bool mayReadUnwritten();
  std::optional<Scratch> findScratch();

private:
  static constexpr int64_t Far = int64_t(1) << 48;

  struct Access {
    Span Bytes;
    Instruction *I;
    /// What has been written before it.
    Spans Written;
  };

  bool derives(Value *V) const {
    return V->getType()->isPointerTy() &&
           is_contained(objectsOf(V), rootOf(&Variable));
  }
  /// Only where the variable's size is known.
  const SCEV *widen(const SCEV *S) const {
    return Whole.Begin->isZero() && isa<SCEVConstant>(Whole.End)
               ? Widener(SE).visit(S)
               : S;
  }
  std::optional<Span> spanAt(Value *Address, const SCEV *Length) const;
  bool isAtMost(const SCEV *A, const SCEV *B) const {
    return SE.isKnownNonNegative(SE.getMinusSCEV(B, A));
  }
  bool isAtMost(const SCEV *A, const SCEV *B, const BasicBlock &At) const;
  const SCEV *fullIterations(const Loop &L) const;
  void add(Spans &All, Span New) const;
  void addSwept(Spans &All, const Loop &L, const SCEV *Iterations) const;
  Spans writtenOnEdge(BasicBlock &From, BasicBlock &To) const;
  void visit(Instruction &I, Spans &Written);
  void follow();
  bool contains(Span Outer, const Access &A) const;
  bool isCovered(Access &Read) const;

  Loop &Outer;
  Value &Variable;
  ScalarEvolution &SE;
  LoopInfo &Loops;
  Type *Int64;
  Span Whole;
  DenseMap<const BasicBlock *, Spans> WrittenAtEnd;
  SmallVector<Access, 0> Reads, Writes;
};

} // namespace

std::optional<Span> Coverage::spanAt(Value *Address, const SCEV *Length) const {
  const SCEV *Offset =
      SE.getMinusSCEV(SE.getSCEV(Address), SE.getSCEV(&Variable));
  if (isa<SCEVCouldNotCompute>(Offset))
    return std::nullopt;
  Offset = widen(Offset);
  return Span{Offset,
              SE.getAddExpr(Offset, SE.getNoopOrZeroExtend(Length, Int64))};
}

/// How often the latch of \p L is reached, or null. For the usual counter it is
/// the distance to the bound, which is negative where SCEV has a maximum with
/// zero. That lets the counts of two loops cancel.
const SCEV *Coverage::fullIterations(const Loop &L) const {
  const SCEV *Count = SE.getBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Count) || !L.getLoopLatch() ||
      SE.getTypeSizeInBits(Count->getType()) > 64)
    return nullptr;
  Count = SE.getNoopOrZeroExtend(Count, Int64);
  if (L.getExitingBlock() == L.getLoopLatch())
    return SE.getAddExpr(Count, SE.getOne(Int64));
  auto *Branch = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  auto *Test = L.getExitingBlock() == L.getHeader() && Branch
                   ? dyn_cast<ICmpInst>(Branch->getCondition())
                   : nullptr;
  if (!Test || !Test->isSigned() || !L.contains(Branch->getSuccessor(0)) ||
      !Test->getOperand(0)->getType()->isIntegerTy())
    return Count;
  auto Wide = [&](unsigned Operand) {
    return widen(SE.getTruncateOrSignExtend(
        SE.getSCEV(Test->getOperand(Operand)), Int64));
  };
  bool Rises = ICmpInst::isLT(Test->getPredicate()) ||
               ICmpInst::isLE(Test->getPredicate());
  const auto *Gap =
      dyn_cast<SCEVAddRecExpr>(SE.getMinusSCEV(Wide(Rises), Wide(!Rises)));
  if (!Gap || Gap->getLoop() != &L ||
      !Gap->getStepRecurrence(SE)->isAllOnesValue())
    return Count;
  return SE.getAddExpr(Gap->getStart(),
                       SE.getConstant(Int64, Test->isNonStrictPredicate()));
}

/// Whether A <= B whenever \p At runs, as seen at the ends of its loops.
bool Coverage::isAtMost(const SCEV *A, const SCEV *B,
                        const BasicBlock &At) const {
  const SCEV *Gap = SE.getMinusSCEV(B, A);
  while (!SE.isKnownNonNegative(Gap)) {
    const auto *Moving = dyn_cast<SCEVAddRecExpr>(Gap);
    if (!Moving || !Moving->isAffine() || !Moving->getLoop()->contains(&At))
      return false;
    const Loop &L = *Moving->getLoop();
    const SCEV *Step = Moving->getStepRecurrence(SE),
               *Count = fullIterations(L);
    if (SE.isKnownNonNegative(Step))
      Gap = Moving->getStart();
    else if (Count && SE.isKnownNegative(Step) && L.getExitingBlock() &&
             (L.isRotatedForm() ||
              (L.getExitingBlock() == L.getHeader() && &At != L.getHeader())))
      Gap = Moving->evaluateAtIteration(
          SE.getMinusSCEV(Count, SE.getOne(Int64)), SE);
    else
      return false;
  }
  return true;
}

/// Adds \p New, joined to the spans that it adjoins.
void Coverage::add(Spans &All, Span New) const {
  constexpr size_t MaxSpans = 64;
  auto Continues = [&](Span First, Span Second) {
    return isAtMost(Second.Begin, First.End) &&
           !isAtMost(Second.End, First.End);
  };
  for (const Span *Old = All.begin(); Old != All.end(); ++Old) {
    Span Joined;
    if (Continues(*Old, New) && !isAtMost(New.Begin, Old->Begin))
      Joined = {Old->Begin, New.End};
    else if (Continues(New, *Old) && !isAtMost(Old->Begin, New.Begin))
      Joined = {New.Begin, Old->End};
    else
      continue;
    // The new span may be empty, or end before the old.
    const Span Was = *Old;
    All.erase(Old);
    add(All, Joined);
    if (!isAtMost(Joined.Begin, Was.Begin) || !isAtMost(Was.End, Joined.End))
      All.push_back(Was);
    return;
  }
  if (All.size() < MaxSpans && !is_contained(All, New))
    All.push_back(New);
}

/// Adds what the first \p Iterations of \p L have written.
void Coverage::addSwept(Spans &All, const Loop &L,
                        const SCEV *Iterations) const {
  if (!Iterations || !L.getLoopLatch())
    return;
  for (Span Each : WrittenAtEnd.lookup(L.getLoopLatch())) {
    const auto *Begin = dyn_cast<SCEVAddRecExpr>(Each.Begin);
    const SCEV *Width = SE.getMinusSCEV(Each.End, Each.Begin);
    if (!SE.isLoopInvariant(Width, &L))
      continue;
    if (SE.isLoopInvariant(Each.Begin, &L) && SE.isKnownPositive(Iterations))
      add(All, Each);
    if (!Begin || Begin->getLoop() != &L || !Begin->isAffine())
      continue;
    const SCEV *First = Begin->getStart(), *Step = Begin->getStepRecurrence(SE);
    const SCEV *Swept = SE.getMulExpr(Step, Iterations);
    if (SE.isKnownPositive(Step) && isAtMost(Step, Width)) {
      add(All, {First, SE.getAddExpr(First, Swept)});
    } else if (SE.isKnownNegative(Step) &&
               isAtMost(SE.getNegativeSCEV(Step), Width)) {
      const SCEV *End = SE.getAddExpr(First, Width);
      add(All, {SE.getAddExpr(End, Swept), End});
    }
  }
}

Spans Coverage::writtenOnEdge(BasicBlock &From, BasicBlock &To) const {
  Spans Written = WrittenAtEnd.lookup(&From);
  for (Loop *L = Loops.getLoopFor(&From); !L->contains(&To);
       L = L->getParentLoop()) {
    erase_if(Written, [&](Span Each) {
      return !SE.isLoopInvariant(Each.Begin, L) ||
             !SE.isLoopInvariant(Each.End, L);
    });
    addSwept(Written, *L, fullIterations(*L));
  }
  return Written;
}

void Coverage::visit(Instruction &I, Spans &Written) {
  if (isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst>(I) ||
      I.isLifetimeStartOrEnd())
    return;
  auto *Bulk = dyn_cast<MemIntrinsic>(&I);
  std::optional<Span> Target;
  for (Use &Operand : I.operands()) {
    if (!derives(Operand))
      continue;
    bool IsAddress =
        addressOf(I) && Operand.getOperandNo() == addressOperand(I);
    std::optional<Span> Bytes;
    if (Bulk || IsAddress)
      Bytes = spanAt(Operand, Bulk ? SE.getSCEV(Bulk->getLength())
                                   : SE.getConstant(Int64, accessedBytes(I)));
    bool IsWrite =
        Bulk ? Operand.getOperandNo() == 0 : IsAddress && isa<StoreInst>(I);
    if (IsWrite)
      Target = Bytes;
    (IsWrite ? Writes : Reads).push_back({Bytes.value_or(Whole), &I, Written});
  }
  if (Target)
    add(Written, *Target);
}

bool Coverage::contains(Span Outer, const Access &A) const {
  auto Holds = [&](const SCEV *Low, const SCEV *High) {
    return isAtMost(Low, High, *A.I->getParent());
  };
  return (Holds(Outer.Begin, Whole.Begin) ||
          Holds(Outer.Begin, A.Bytes.Begin)) &&
         (Holds(Whole.End, Outer.End) || Holds(A.Bytes.End, Outer.End));
}

bool Coverage::isCovered(Access &Read) const {
  BasicBlock &Block = *Read.I->getParent();
  if (isAtMost(Read.Bytes.End, Whole.Begin, Block) ||
      isAtMost(Whole.End, Read.Bytes.Begin, Block))
    return true;
  for (Loop *L = Loops.getLoopFor(&Block); L != &Outer; L = L->getParentLoop())
    addSwept(Read.Written, *L,
             SE.getAddRecExpr(SE.getZero(Int64), SE.getOne(Int64), L,
                              SCEV::FlagNSW));
  return any_of(Read.Written, [&](Span Each) { return contains(Each, Read); });
}

void Coverage::follow() {
  LoopBlocksRPO Blocks(&Outer);
  Blocks.perform(&Loops);
  // An inner loop's exits may come before its latch, so each level of nesting
  // needs a pass. Every pass errs towards too few spans.
  unsigned Depth = 0;
  for (Loop *L : Outer.getLoopsInPreorder())
    Depth = std::max(Depth, L->getLoopDepth() - Outer.getLoopDepth());
  for (unsigned Pass = 0; Pass <= Depth; ++Pass) {
    Reads.clear();
    Writes.clear();
    for (BasicBlock *Block : Blocks) {
      std::optional<Spans> Common;
      Loop *Around = Loops.getLoopFor(Block);
      for (BasicBlock *From : predecessors(Block)) {
        if (Block == Outer.getHeader() ||
            (Block == Around->getHeader() && Around->contains(From)))
          continue;
        Spans Written = writtenOnEdge(*From, *Block);
        if (Common)
          erase_if(Written,
                   [&](Span Each) { return !is_contained(*Common, Each); });
        Common = Written;
      }
      Spans Written = Common.value_or(Spans());
      for (Instruction &I : *Block)
        visit(I, Written);
      WrittenAtEnd[Block] = Written;
    }
  }
}

bool Coverage::mayReadUnwritten() {
  return !all_of(Reads, [&](Access &Read) { return isCovered(Read); });
}

std::optional<Scratch> Coverage::findScratch() {
  for (Span Filled : WrittenAtEnd.lookup(Outer.getLoopLatch())) {
    if (!SE.isLoopInvariant(Filled.Begin, &Outer) ||
        !SE.isLoopInvariant(Filled.End, &Outer))
      continue;
    Scratch Found{Filled.Begin, SE.getMinusSCEV(Filled.End, Filled.Begin)};
    auto Fits = [&](Access &A, bool IsRead) {
      Found.Accesses.insert(A.I);
      if (!isa<LoadInst, StoreInst>(A.I) || A.I->isAtomic() ||
          objectsOf(addressOf(*A.I)).size() != 1 ||
          derives(A.I->getOperand(0)) != isa<LoadInst>(A.I))
        return false;
      if (contains(Filled, A) && (!IsRead || isCovered(A)))
        return true;
      // Only an index from data is worth a check.
      Found.Unproven.push_back(A.I);
      return is_contained(A.Written, Filled) &&
             SCEVExprContains(A.Bytes.Begin, [&](const SCEV *Part) {
               return isa<SCEVUnknown>(Part) &&
                      !SE.isLoopInvariant(Part, &Outer);
             });
    };
    if (all_of(Reads, [&](Access &A) { return Fits(A, true); }) &&
        all_of(Writes, [&](Access &A) { return Fits(A, false); }))
      return Found;
  }
  return std::nullopt;
}

bool kfe::mayReadUnwritten(Loop &L, Value &Variable, Value &Bytes,
                           FunctionAnalysisManager &FAM) {
  return Coverage(L, Variable, &Bytes, FAM).mayReadUnwritten();
}

std::optional<Scratch> kfe::findScratch(Loop &L, Value &Root,
                                        FunctionAnalysisManager &FAM) {
  return Coverage(L, Root, nullptr, FAM).findScratch();
}
