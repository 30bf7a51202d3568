// A masked store costs a branch for each lane. Where both sides of an `if`
// end by storing to one place, all lanes can store together after it.

#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// The stores of \p Block that could as well be its last instruction.
static SmallVector<StoreInst *> lastStores(BasicBlock &Block, AAResults &AA) {
  SmallVector<StoreInst *> Last;
  SmallVector<Instruction *> Later;
  for (Instruction &I : reverse(Block)) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (Store && Store->isSimple() && none_of(Later, [&](Instruction *Other) {
          return isModOrRefSet(
              AA.getModRefInfo(Other, MemoryLocation::get(Store)));
        }))
      Last.push_back(Store);
    if (I.mayReadOrWriteMemory())
      Later.push_back(&I);
  }
  return Last;
}

/// If \p Left and \p Right are the same arithmetic, on values that \p B can
/// use, repeats it there.
static Value *unify(Value *Left, Value *Right, IRBuilderBase &B,
                    unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  if (Left == Right)
    return Left;
  auto *One = dyn_cast<Instruction>(Left), *Two = dyn_cast<Instruction>(Right);
  if (!One || !Two || Depth == MaxDepth || !One->isSameOperationAs(Two) ||
      !isa<GetElementPtrInst, CastInst, BinaryOperator>(One))
    return nullptr;
  SmallVector<Value *, 2> Operands;
  for (auto [A, Other] : zip_equal(One->operands(), Two->operands()))
    if (!Operands.emplace_back(unify(A, Other, B, Depth + 1)))
      return nullptr;
  Instruction *Copy = B.Insert(One->clone());
  for (auto [Place, Operand] : zip_equal(Copy->operands(), Operands))
    Place = Operand;
  Copy->andIRFlags(Two);
  return Copy;
}

static bool mergeInto(BasicBlock &Join, Optimiser &Passes) {
  Function &F = *Join.getParent();
  SmallVector<BasicBlock *, 2> Sides(predecessors(&Join));
  if (Sides.size() != 2 || !Sides[0]->getSingleSuccessor() ||
      !Sides[1]->getSingleSuccessor() ||
      Passes.get<LoopAnalysis>(F).isLoopHeader(&Join))
    return false;
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  auto &AA = Passes.get<AAManager>(F);
  SmallVector<StoreInst *> Rights = lastStores(*Sides[1], AA);
  bool Changed = false;
  for (StoreInst *Left : lastStores(*Sides[0], AA)) {
    auto *Match = find_if(Rights, [&](StoreInst *Right) {
      return Right->isSameOperationAs(Left) &&
             SE.getSCEV(addressOf(*Right)) == SE.getSCEV(addressOf(*Left));
    });
    IRBuilder<> B(&Join, Join.getFirstInsertionPt());
    Value *Address = Match == Rights.end()
                         ? nullptr
                         : unify(addressOf(*Left), addressOf(**Match), B);
    if (!Address)
      continue;
    auto *Stored = PHINode::Create(Left->getAccessType(), 2, "", Join.begin());
    B.CreateAlignedStore(Stored, Address, Left->getAlign());
    for (StoreInst *Store : {Left, *Match}) {
      Stored->addIncoming(Store->getValueOperand(), Store->getParent());
      Store->eraseFromParent();
    }
    Rights.erase(Match);
    Changed = true;
  }
  return Changed;
}

static bool mergeStores(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  bool Changed = false;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    Changed |= mergeInto(*Block, Env.Passes);
  return Changed && normalise(F, Env.Passes);
}

const Transformation kfe::schedule::MergeStores{"merge-stores", mergeStores,
                                                Form::Normal};
