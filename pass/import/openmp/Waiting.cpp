// A team's shares can be one launch only if its threads wait for each other at
// the loop. That deadlocks if a thread that has not come there yet is waiting
// for a signal which another gives in the loop or after it, as in a pipeline
// built on `flush`. So one of the two must be impossible, as far as the
// barriers on either side.

#include "pass/import/openmp/Shares.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

static bool isBarrier(const Instruction &I) {
  return entryOf(I) == Entry::Barrier;
}

namespace {
/// What a thread may do on its way between a loop and a barrier.
struct Conduct {
  bool Synchronises = false, IsUnknown = false;
};

class Watcher {
public:
  explicit Watcher(ThreadCode &Code) : Code(Code) {}

  /// Walks from \p Start in one direction.
  Conduct around(BasicBlock &Start, bool IsForward);

private:
  void note(Instruction &I);

  ThreadCode &Code;
  Conduct Seen;
  SmallPtrSet<Function *, 8> Callees;
};
} // namespace

void Watcher::note(Instruction &I) {
  Seen.Synchronises |= I.isAtomic() || I.isVolatile() ||
                       is_contained({Entry::Lock, Entry::Other}, entryOf(I));
  Seen.IsUnknown |= callsUnknownCode(I, Code.FAM);
  for (Value *Operand : I.operands())
    if (auto *Callee = dyn_cast<Function>(Operand);
        Callee && Callees.insert(Callee).second)
      for (Instruction &Inner : instructions(*Callee))
        note(Inner);
}

Conduct Watcher::around(BasicBlock &Start, bool IsForward) {
  Seen = {};
  Callees.clear();
  BlockSet Blocks;
  Blocks.insert(&Start);
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    BasicBlock *Block = Blocks[Next];
    SmallVector<Instruction *> Steps(make_pointer_range(*Block));
    if (!IsForward)
      std::ranges::reverse(Steps);
    auto *Barrier =
        find_if(Steps, [](Instruction *I) { return isBarrier(*I); });
    // Nobody may look at a reduction's result before a barrier.
    if (!Code.isGuarded(Block, Guard::Reduction))
      for (Instruction *I : make_range(Steps.begin(), Barrier))
        note(*I);
    if (Barrier != Steps.end())
      continue;
    // A region starts and ends with a barrier.
    bool Leaves = IsForward ? isa<ReturnInst>(Block->getTerminator())
                            : Block->isEntryBlock();
    Seen.IsUnknown |= Leaves && !isOutlined(*Code.F);
    if (IsForward)
      Blocks.insert_range(successors(Block));
    else
      Blocks.insert_range(predecessors(Block));
  }
  return Seen;
}

/// Whether any code of \p M could watch a counter.
static bool polls(Module &M) {
  return any_of(M, [](Function &F) {
    return any_of(instructions(F), [](Instruction &I) {
      // A phi takes the first guess of a loop round `cmpxchg`.
      return calleeName(I) == "__kmpc_flush" ||
             (isa<LoadInst>(I) && (I.isVolatile() || I.isAtomic()) &&
              !all_of(I.users(), IsaPred<PHINode>));
    });
  });
}

bool openmp::mayWaitAt(ThreadCode &Code, const WorksharingLoop &L) {
  // Threads that have been cancelled never come.
  if (Code.F->getParent()->getFunction("__kmpc_cancel"))
    return false;
  Watcher Walk(Code);
  Conduct Before = Walk.around(*L.endOfPrologue()->getParent(), false);
  Conduct After = Walk.around(*L.exit(), true);
  if (!Before.Synchronises && !Before.IsUnknown)
    return true;
  bool Counts = any_of(instructionsIn(*L.Iterations), [](Instruction *I) {
    return I->isAtomic() || I->isVolatile();
  });
  bool Locks = any_of(instructionsIn(*L.Iterations), [](Instruction *I) {
    return entryOf(*I) == Entry::Lock;
  });
  return !After.Synchronises && !After.IsUnknown &&
         !(Counts && polls(*Code.F->getParent())) &&
         !(Locks && Before.Synchronises);
}
