// In a neighbour search, each particle walks the cells around its own. Lanes
// across consecutive particles would walk different cells, and gather. But all
// the particles of one cell run the same loops over the same data.
//
// The key of an iteration is what its loops' exits depend on. A work-item files
// each iteration under its key in a direct-mapped table, and runs a bucket when
// it is full, when another key needs it, and at the end. With the key uniform,
// the loops are too. Spare lanes repeat the first member, in lockstep with it,
// so they store what it stores.

#include "pass/schedule/Cohorts.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/Strided.h"
#include "pass/schedule/Widen.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned Lanes = 8, MaxKeyWords = 4, MaxKeyDepth = 12;
constexpr uint64_t MaxBuckets = 8192;

/// The words of a bucket.
enum : unsigned {
  SizeWord,
  MemberWords,
  KeyWords = MemberWords + Lanes,
};

/// Whether \p V can be computed before its iteration starts.
static bool isKnownAhead(Value *V, unsigned Depth = 0) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return true;
  BasicBlock &Block = *I->getParent();
  auto Writes = [](Instruction &Other) { return Other.mayWriteToMemory(); };
  bool MayMove = isa<LoadInst>(I)
                     ? Block.isEntryBlock() && !I->isVolatile() &&
                           std::none_of(Block.begin(), I->getIterator(), Writes)
                     : isSafeToSpeculativelyExecute(I);
  return MayMove && Depth < MaxKeyDepth &&
         all_of(
             I->operands(), [&](Use &U) { return isKnownAhead(U, Depth + 1); });
}

/// Follows the loops' exits back to the integers that are loaded for the
/// iteration, or made from floating-point numbers.
static std::optional<Values> findKey(const LaneShapes &Shapes) {
  SmallSetVector<Value *, 32> Pending;
  for (Loop *L : Shapes.loops().getLoopsInPreorder())
    for (BasicBlock *Block : L->blocks())
      if (L->isLoopExiting(Block))
        Pending.insert(
            cast<BranchInst>(Block->getTerminator())->getCondition());
  Values Key;
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    Value *V = Pending[Next];
    if (Shapes.isUniform(V))
      continue;
    auto *I = dyn_cast<Instruction>(V);
    if (!I)
      return std::nullopt;
    bool IsSource =
        isa<FPToSIInst, FPToUIInst, FCmpInst>(I) ||
        (isa<LoadInst>(I) && Shapes.of(I->getOperand(0)).isAffine());
    if (!IsSource)
      Pending.insert_range(I->operand_values());
    else if (isKnownAhead(I) && I->getType()->isIntegerTy())
      Key.push_back(I);
    else
      return std::nullopt;
  }
  return Key;
}

/// Rows of a sparse matrix have a key each, and are too short to pay for that.
static bool isWorthFiling(const Values &Key, const LoopInfo &Loops) {
  return any_of(Key, IsaPred<FPToSIInst, FPToUIInst>) ||
         (!Key.empty() &&
          any_of(Loops, [](Loop *L) { return !L->isInnermost(); }));
}

/// Where each part of the key starts, in bits. No part spans two words.
static SmallVector<unsigned> layOut(const Values &Key) {
  SmallVector<unsigned> Starts;
  unsigned End = 0;
  for (Value *Part : Key) {
    unsigned Bits = Part->getType()->getIntegerBitWidth();
    Starts.push_back(End % 64 + Bits > 64 ? alignTo(End, 64) : End);
    End = Starts.back() + Bits;
  }
  return Starts;
}

static unsigned wordCount(const Values &Key) {
  return layOut(Key).back() / 64 + 1;
}

/// A copy of \p F whose index counts the members of a cohort.
static Function *forMembers(Function &F, const Values &Key) {
  IRBuilder<> B(F.getContext());
  SmallVector<Type *> Types(1 + wordCount(Key), B.getInt64Ty());
  Types.front() = B.getPtrTy(GlobalSpace);
  ValueToValueMapTy Map;
  Function *Copy = cloneWithExtras(F, Types, 0, Map);
  SmallVector<Argument *> Extras = parametersIn(Role::Extra, *Copy);
  B.SetInsertPointPastAllocas(Copy);
  Argument *Lane = indexOf(*Copy, 0);
  Value *Entry = B.CreateGEP(B.getInt64Ty(), Extras.front(), Lane);
  Lane->replaceUsesWithIf(B.CreateLoad(B.getInt64Ty(), Entry, "member"),
                          [&](Use &U) { return U.getUser() != Entry; });
  for (auto [Part, Start] : zip_equal(Key, layOut(Key)))
    Map[Part]->replaceAllUsesWith(B.CreateTrunc(
        B.CreateLShr(Extras[1 + Start / 64], Start % 64), Part->getType()));
  return Copy;
}

std::optional<CohortPlan> kfe::schedule::planCohorts(Function &F,
                                                     Optimiser &Passes) {
  if (levelCount(F) != 1 || !F.getReturnType()->isVoidTy() ||
      any_of(instructions(F), [](Instruction &I) { return I.isAtomic(); }) ||
      any_of(F.args(), [](Argument &A) { return isSectionReduction(A); }))
    return std::nullopt;
  LaneShapes Apart(F, 0);
  std::optional<Values> Key = canWiden(Apart) ? findKey(Apart) : std::nullopt;
  if (!Key || !isWorthFiling(*Key, Apart.loops()) ||
      wordCount(*Key) > MaxKeyWords)
    return std::nullopt;

  LaneShapes Shapes(*forMembers(F, *Key), 0);
  if (!canWiden(Shapes) || any_of(Shapes.loops().getLoopsInPreorder(),
                                  [&](Loop *L) { return Shapes.diverges(*L); }))
    return std::nullopt;
  Cost Estimate = estimateCost(Shapes, Passes);
  Function *Together = widen(Shapes, Lanes);
  Passes.run(*Together, "sroa,early-cse,adce,simplifycfg");
  lowerStridedAccesses(*Together, Passes);
  return CohortPlan{&F, std::move(*Key), Together, Estimate};
}

static Value *computeAhead(KernelBuilder &B, Value *V,
                           DenseMap<Value *, Value *> &Copies) {
  if (Value *Known = isa<Constant>(V) ? V : Copies.lookup(V))
    return Known;
  if (auto *Parameter = dyn_cast<Argument>(V))
    return B.liveIn(*Parameter);
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand = computeAhead(B, Operand, Copies);
  return Copies[V] = B.Insert(Copy, V->getName());
}

static Values keyOf(KernelBuilder &B, const CohortPlan &Plan, Value *Index) {
  DenseMap<Value *, Value *> Copies{{indexOf(*Plan.Iteration, 0), Index}};
  Values Words(wordCount(Plan.Key), B.getInt64(0));
  for (auto [Part, Start] : zip_equal(Plan.Key, layOut(Plan.Key))) {
    // It may be poison where the iteration would not use it.
    Value *Bits = B.CreateZExt(B.CreateFreeze(computeAhead(B, Part, Copies)),
                               B.getInt64Ty());
    Words[Start / 64] =
        B.CreateOr(B.CreateShl(Bits, Start % 64), Words[Start / 64], "key");
  }
  return Words;
}

static Value *bucketOf(Emitter &B, const Values &Key, Value *Buckets) {
  Value *Hash = B.getInt64(0);
  for (Value *Word : Key)
    Hash = B.CreateMul(B.CreateXor(Word, B.CreateLShr(Hash, 29)),
                       B.getInt64(0x9e3779b97f4a7c15), "hash");
  return B.CreateLShr(B.multiply(B.CreateLShr(Hash, 32), Buckets), 32);
}

void kfe::schedule::runCohorts(KernelBuilder &B, const CohortPlan &Plan,
                               Function &Single, Value *Begin, Value *End) {
  TileCaller Alone(B, Single), Together(B, *Plan.Together);
  const uint64_t BucketWords = KeyWords + wordCount(Plan.Key);
  Value *Table = B.scratch(MaxBuckets * BucketWords * 8, "cohorts");
  Value *Buckets = B.min(B.CreateSub(End, Begin), B.getInt64(MaxBuckets));
  Value *Zero = B.getInt64(0);
  auto Word = [&](Value *Bucket, unsigned Number) {
    return B.CreateGEP(B.getInt64Ty(), Table,
                       B.add(B.multiply(Bucket, BucketWords), Number));
  };
  auto Read = [&](Value *Bucket, unsigned Number) {
    return B.CreateLoad(B.getInt64Ty(), Word(Bucket, Number));
  };
  B.loop(Zero, Buckets, 1, "bucket",
         [&](Value *Bucket) { B.CreateStore(Zero, Word(Bucket, SizeWord)); });

  // The steps past the end empty a bucket each, so the bodies appear once.
  B.loop(Begin, B.add(End, Buckets), 1, "step", [&](Value *Step) {
    Value *Index = B.min(Step, B.CreateSub(End, B.getInt64(1)));
    Value *IsPastEnd = B.CreateICmpSGE(Step, End);
    Values Key = keyOf(B, Plan, Index);
    Value *Bucket = B.CreateSelect(IsPastEnd, B.CreateSub(Step, End),
                                   bucketOf(B, Key, Buckets), "bucket");
    Value *Size = Read(Bucket, SizeWord);
    Values Extras{Word(Bucket, MemberWords)};
    Value *Joins = B.CreateAnd(B.CreateICmpSGT(Size, Zero),
                               B.CreateICmpSLT(Size, B.getInt64(Lanes)));
    for (auto [Number, Part] : enumerate(Key)) {
      Extras.push_back(Read(Bucket, KeyWords + Number));
      Joins = B.CreateLogicalAnd(Joins, B.CreateICmpEQ(Extras.back(), Part));
    }
    auto Join = [&] {
      B.CreateStore(Index, B.CreateGEP(B.getInt64Ty(), Extras.front(), Size));
      B.CreateStore(B.add(Size, 1), Word(Bucket, SizeWord));
    };
    auto Replace = [&] {
      B.ifThen(B.CreateICmpEQ(Size, B.getInt64(1)),
               [&] { Alone.call(Read(Bucket, MemberWords)); });
      B.ifThen(B.CreateICmpSGT(Size, B.getInt64(1)),
               [&] { Together.call(Zero, Extras); });
      B.CreateStore(B.getInt64(1), Word(Bucket, SizeWord));
      for (unsigned Lane : seq(Lanes))
        B.CreateStore(Index, Word(Bucket, MemberWords + Lane));
      for (auto [Number, Part] : enumerate(Key))
        B.CreateStore(Part, Word(Bucket, KeyWords + Number));
    };
    B.ifThen(B.CreateLogicalAnd(B.CreateNot(IsPastEnd), Joins), Join, Replace);
  });
}
