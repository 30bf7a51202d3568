// In a neighbour search, each particle walks the cells around its own. Lanes
// across consecutive particles would walk different cells, and gather. But all
// the particles of one cell run the same loops over the same data.
//
// The key of an iteration is what its loops' exits depend on. Among iterations
// with one key the loops are uniform. Bins.h has the code that sorts them.

#include "pass/ir/Cloning.h"
#include "pass/schedule/cpu/Transformations.h"
#include "pass/schedule/emit/TileCaller.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxKeyWords = 4, MaxKeyDepth = 12;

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
    else if (isKnownAhead(I) && I->getType()->isIntegerTy() &&
             I->getType()->getIntegerBitWidth() <= 64)
      Key.push_back(I);
    else
      return std::nullopt;
  }
  return Key;
}

/// Rows of a sparse matrix have a key each, and are too short to pay for that.
static bool isWorthBinning(const Values &Key, const LoopInfo &Loops) {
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

/// A copy of \p F whose index counts the members of a bin.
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

static Value *computeAhead(IRBuilderBase &B, Value *V,
                           DenseMap<Value *, Value *> &Copies) {
  if (Value *Known = isa<Constant>(V) ? V : Copies.lookup(V))
    return Known;
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand = computeAhead(B, Operand, Copies);
  return Copies[V] = B.Insert(Copy, V->getName());
}

/// A function with the parameters of \p F that returns the words of its key.
static Function *buildKeyFunction(Function &F, const Values &Key) {
  IRBuilder<> B(F.getContext());
  SmallVector<Type *> Fields(wordCount(Key), B.getInt64Ty());
  Function *KeyOf = declareLike(F, stateType(F.getContext(), Fields),
                                F.getFunctionType()->params());
  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", KeyOf));
  DenseMap<Value *, Value *> Copies;
  for (auto [From, To] : zip_equal(F.args(), KeyOf->args()))
    Copies[&From] = &To;
  Values Words(Fields.size(), B.getInt64(0));
  for (auto [Part, Start] : zip_equal(Key, layOut(Key))) {
    // It may be poison where the iteration would not use it.
    Value *Bits = B.CreateZExt(B.CreateFreeze(computeAhead(B, Part, Copies)),
                               B.getInt64Ty());
    Words[Start / 64] =
        B.CreateOr(B.CreateShl(Bits, Start % 64), Words[Start / 64], "key");
  }
  returnState(B, Words);
  return KeyOf;
}

static bool binByKey(Body &Subject, const Step &, const Environment &) {
  Function &F = *Subject.F;
  // Bins change the order of the iterations, which a reduction would show.
  if (levelCount(F) != 1 || !F.getReturnType()->isVoidTy() ||
      hasSectionReduction(F) ||
      any_of(instructions(F), [](Instruction &I) { return I.isAtomic(); }) ||
      !parametersIn(Role::Extra, F).empty())
    return false;
  LaneShapes Apart(F, 0);
  std::optional<Values> Key = findKey(Apart);
  if (!Key || !isWorthBinning(*Key, Apart.loops()) ||
      wordCount(*Key) > MaxKeyWords)
    return false;
  Subject.F = forMembers(F, *Key);
  Subject.Key = buildKeyFunction(F, *Key);
  LaneShapes Together(*Subject.F, 0);
  return none_of(Together.loops().getLoopsInPreorder(),
                 [&](Loop *L) { return Together.diverges(*L); });
}

const Transformation kfe::schedule::BinByKey{"bin-by-key", binByKey,
                                             Form::Normal};
