#include "pass/analyse/PrivateUses.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/analyse/loop/Roots.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace kfe;

/// The root of \p Pointer, and its offset from there but for variable indices.
static std::pair<Value *, int64_t> placeOf(Value *Pointer,
                                           const DataLayout &Layout) {
  SmallMapVector<Value *, APInt, 4> Scales;
  APInt Fixed(64, 0);
  for (; auto *Step = dyn_cast<GEPOperator>(Pointer);
       Pointer = Step->getPointerOperand())
    Step->collectOffset(Layout, 64, Scales, Fixed);
  return {Pointer, Fixed.getSExtValue()};
}

static bool pointsInto(const Section &Private, Value *Pointer,
                       const DataLayout &Layout) {
  auto *Bytes = dyn_cast<ConstantInt>(Private.Bytes);
  if (!Bytes || !Pointer->getType()->isPointerTy())
    return false;
  auto [Root, Offset] = placeOf(Pointer, Layout);
  auto [OwnRoot, Start] = placeOf(Private.Begin, Layout);
  return Root == OwnRoot && uint64_t(Offset - Start) < Bytes->getZExtValue();
}

namespace {
enum class Effect { None, Reads, Writes };
} // namespace

static Effect effectOn(const Section &Private, Instruction &I) {
  auto IsInside = [&](Value *V) {
    return pointsInto(Private, V, I.getDataLayout());
  };
  if (I.isLifetimeStartOrEnd())
    return IsInside(I.getOperand(0)) ? Effect::Writes : Effect::None;
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I);
      Bulk && IsInside(Bulk->getDest()))
    return Effect::Writes;
  if (addressOf(I) && IsInside(addressOf(I)))
    return isa<StoreInst>(I) ? Effect::Writes : Effect::Reads;
  // A call that is given the object around a first member may do anything.
  auto *Call = dyn_cast<CallBase>(&I);
  bool IsVariable = isa<AllocaInst, GlobalVariable>(Private.Begin);
  return Call && any_of(Call->args(),
                        [&](Value *Argument) {
                          return IsInside(Argument) &&
                                 (IsVariable || isa<GEPOperator>(Argument));
                        })
             ? Effect::Reads
             : Effect::None;
}

/// A read that the loop leads to with no write in between, or null. A later
/// loop that writes the array is taken to fill it.
static Instruction *findLaterRead(const Section &Private, const Loop &L,
                                  const LoopInfo &Loops) {
  SmallVector<BasicBlock *> Exits;
  L.getExitBlocks(Exits);
  SmallSetVector<BasicBlock *, 16> Blocks;
  Blocks.insert_range(make_filter_range(
      Exits, [](BasicBlock *Exit) { return !Exit->isEHPad(); }));
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    BasicBlock *Block = Blocks[Next];
    const Loop *Later = Loops.getLoopFor(Block);
    auto Fills = [&](Instruction *I) {
      Effect Done = effectOn(Private, *I);
      return Done == Effect::Writes ||
             (isParallel(*Later) && isa<CallBase>(I) && Done == Effect::Reads);
    };
    if (Later == &L || (Later && !Later->contains(&L) &&
                        any_of(instructionsIn(*Later), Fills)))
      continue;
    auto First = find_if(*Block, [&](Instruction &I) {
      return effectOn(Private, I) != Effect::None;
    });
    if (First == Block->end())
      Blocks.insert_range(successors(Block));
    else if (effectOn(Private, *First) == Effect::Reads)
      return &*First;
  }
  return nullptr;
}

/// The store that puts the array's address in an object that the loop uses.
static Instruction *findCapture(const Section &Private,
                                const ScratchLoop &Copy) {
  for (Instruction &I : instructions(Copy.Host.function())) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || Copy.Host.Sequential->contains(Store) ||
        !isa<AllocaInst, GlobalVariable>(Private.Begin) ||
        !pointsInto(Private, Store->getValueOperand(), I.getDataLayout()))
      continue;
    Value *Holder = rootOf(Store->getPointerOperand());
    if (any_of(Copy.LiveIns,
               [&](Value *LiveIn) { return rootOf(LiveIn) == Holder; }))
      return Store;
  }
  return nullptr;
}

Error kfe::checkPrivateUses(const ScratchLoop &Copy) {
  const HostLoop &Host = Copy.Host;
  if (Host.isImported())
    return Error::success();
  for (const Section &Private : Host.Clauses.Privates) {
    if (Instruction *Capture = findCapture(Private, Copy))
      return refuse(Reason::PrivateAlias, Capture, Private.Name);
    if (Instruction *Read =
            findLaterRead(Private, *Host.Sequential,
                          Copy.FAM.getResult<LoopAnalysis>(Host.function())))
      return refuse(Reason::PrivateResult, Read, Private.Name);
  }
  return Error::success();
}
