// By the pigeonhole principle, a store collides if it runs more often than its
// subscript has values. The launch then no longer takes the user's word for it.

#include "pass/analyse/Collisions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

bool kfe::followsFromCounters(Value *V, const ForwardSlice &Varying) {
  return none_of(sourcesOf(V), [&](Value *Source) {
    return Varying.reaches(Source) &&
           cast<Instruction>(Source)->mayReadFromMemory();
  });
}

bool kfe::isUpdate(const Instruction &Store, const Loop &L) {
  FlatAddress Target(Store);
  return any_of(Target.Root->users(), [&](const User *Address) {
    return any_of(Address->users(), [&](const User *U) {
      const auto *Load = dyn_cast<LoadInst>(U);
      return Load && L.contains(Load) && FlatAddress(*Load) == Target;
    });
  });
}

/// Whether \p V changes with the iteration only as \p Index's terms do.
static bool dependsOnlyOn(Value *V, const Terms &Index,
                          const ForwardSlice &Varying) {
  SmallSetVector<Value *, 16> Sources;
  Sources.insert(V);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Sources[Next]);
    if (!I || !Varying.reaches(I) || Index.contains(I) ||
        any_of(I->users(), [&](User *U) {
          return isa<ZExtInst, SExtInst>(U) &&
                 Index.contains(cast<Instruction>(U));
        }))
      continue;
    if (isa<PHINode, AllocaInst>(I))
      return false;
    Sources.insert_range(I->operand_values());
  }
  return true;
}

/// The guards such as `i % 8 == 0`, which pick among the iterations.
static SmallVector<ICmpInst *> equalityGuards(const BasicBlock &Block,
                                              const ScratchLoop &Copy,
                                              const ForwardSlice &Varying) {
  SmallVector<ICmpInst *> Guards;
  for (auto [Known, Holds] :
       conditionsAt(Block, Copy.get<DominatorTreeAnalysis>()))
    if (auto *Test = dyn_cast<ICmpInst>(Known);
        Test && Varying.reaches(Test) &&
        Test->getPredicate() == (Holds ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE) &&
        followsFromCounters(Test, Varying))
      Guards.push_back(Test);
  return Guards;
}

/// Whether \p Index has `x - x % d`, which is how LLVM writes `x / d * d`.
static bool roundsDown(Value *Index) {
  return any_of(sourcesOf(Index), [](Value *V) {
    Value *Whole;
    return match(V, m_Sub(m_Value(Whole),
                          m_OneUse(m_IRem(m_Deferred(Whole), m_Value()))));
  });
}

static unsigned fixedLowBits(const Instruction &I) {
  KnownBits Known = computeKnownBits(&I, I.getDataLayout());
  return (Known.Zero | Known.One).countr_one();
}

Value *kfe::mayCollide(StoreInst &Store, const ScratchLoop &Copy,
                       const Nest &Loops, const ForwardSlice &Varying,
                       IndexRanges &View, IntervalBuilder &Math) {
  Value *Index = FlatAddress(Store).Index;
  Terms Scaled = View.formOf(Index).Scaled;
  // What an inner loop adds is the same in every iteration.
  Scaled.remove_if([&](auto &Term) {
    auto *I = dyn_cast<Instruction *>(Term.first);
    return I ? !Varying.reaches(I)
             : cast<Loop *>(Term.first)->getLoopDepth() > Loops.Levels.size();
  });
  bool IsAffine = none_of(make_first_range(Scaled), IsaPred<Instruction *>);
  // Any other store is likely to be the one that a guard has chosen, or one of
  // many with the same value.
  bool IsSuspect = isUpdate(Store, Loops.outermost()) ||
                   (!IsAffine && followsFromCounters(Index, Varying) &&
                    !dependsOnlyOn(Store.getValueOperand(), Scaled, Varying));
  if (!IsSuspect)
    return Math.IR.getFalse();
  SmallVector<ICmpInst *> Guards =
      equalityGuards(*Store.getParent(), Copy, Varying);
  if (Guards.empty() && roundsDown(Index))
    return Math.IR.getTrue();

  // No product of two such factors overflows.
  Value *Most = Math.wide(INT64_MAX);
  auto Times = [&](Value *Product, Value *Factor) {
    return Math.min(Math.multiply(Product, Math.min(Factor, Most)), Most);
  };
  auto SizeOf = [&](Interval Range, unsigned FixedBits) {
    return Math.add(
        Math.shiftRight(Math.subtract(Range.High, Range.Low), FixedBits),
        Math.wide(1));
  };
  Value *Iterations = Math.wide(1), *Values = Math.wide(1);
  for (const CountedLoop &Level : Loops.Levels)
    Iterations = Times(Iterations, Math.extend(Level.Count, 128, false));
  for (Unknown Which : make_first_range(Scaled)) {
    auto *I = dyn_cast<Instruction *>(Which);
    Values =
        Times(Values, SizeOf(View.rangeOf(Which), I ? fixedLowBits(*I) : 0));
  }
  // Levels can also meet in a sum, as in `c[i + j]`.
  if (IsAffine && Scaled.size() > 1)
    Values = Math.min(Values, SizeOf(View.rangeOf(Index), 0));
  // A guard lets about one iteration through for each value that it compares.
  for (ICmpInst *Guard : Guards) {
    IndexRanges Before(Copy.FAM, Loops, Math, *Guard->getParent());
    for (Value *Side : Guard->operands()) {
      if (!Side->getType()->isIntegerTy() ||
          Side->getType()->getIntegerBitWidth() > 64)
        return Math.IR.getFalse();
      Values = Times(Values, SizeOf(Before.rangeOf(Side), 0));
    }
  }
  return Math.IR.CreateNot(Math.isAtMost(Iterations, Values));
}
