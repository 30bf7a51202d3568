// The array and a property of the loop hold the same distinct node.

#include "pass/support/Scopes.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

/// The properties that begin with `kfe.` are annotations.
static constexpr StringLiteral ScopeKey = "kfe-scope";

/// The one marker that begins the life of \p Array, if it precedes every use.
static Instruction *declarationOf(AllocaInst &Array,
                                  DominatorTree &Dominators) {
  Instruction *Start = nullptr;
  for (User *U : Array.users())
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U);
        Marker && Marker->getIntrinsicID() == Intrinsic::lifetime_start &&
        std::exchange(Start, Marker))
      return nullptr;
  const bool IsFirst =
      Start && all_of(Array.uses(), [&](Use &U) {
        return isa<LifetimeIntrinsic>(U.getUser()) ||
               Dominators.dominates(Start, cast<Instruction>(U.getUser()));
      });
  return IsFirst ? Start : nullptr;
}

void kfe::noteScopes(Function &F) {
  SmallVector<AllocaInst *> Arrays;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Array = dyn_cast<AllocaInst>(&I);
        Array && containsArray(Array->getAllocatedType()) &&
        any_of(Array->users(), IsaPred<LifetimeIntrinsic>))
      Arrays.push_back(Array);
  if (Arrays.empty())
    return;
  LLVMContext &Context = F.getContext();
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (AllocaInst *Array : Arrays) {
    Instruction *Start = declarationOf(*Array, Dominators);
    Loop *L = Start ? Loops.getLoopFor(Start->getParent()) : nullptr;
    if (!L || !L->getLoopLatch())
      continue;
    MDNode *Property = findOptionMDForLoop(L, ScopeKey);
    if (!Property) {
      Property = MDNode::get(Context, {MDString::get(Context, ScopeKey),
                                       MDNode::getDistinct(Context, {})});
      L->setLoopID(makePostTransformationMetadata(Context, L->getLoopID(), {},
                                                  Property));
    }
    Array->setMetadata(ScopeKey, cast<MDNode>(Property->getOperand(1)));
  }
}

void kfe::copyScopes(const Loop &From, BranchInst &Backedge) {
  if (MDNode *Property = findOptionMDForLoop(&From, ScopeKey))
    Backedge.setMetadata(LLVMContext::MD_loop,
                         makePostTransformationMetadata(
                             Backedge.getContext(),
                             Backedge.getMetadata(LLVMContext::MD_loop), {},
                             Property));
}

bool kfe::isDeclaredIn(const AllocaInst &Array, const Loop &L) {
  MDNode *Property = findOptionMDForLoop(&L, ScopeKey);
  return Property && Property->getNumOperands() == 2 &&
         Array.getMetadata(ScopeKey) &&
         Property->getOperand(1) == Array.getMetadata(ScopeKey);
}
