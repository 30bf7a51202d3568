// Each thread has its own private variables, and they last from one of its
// iterations to the next and from one construct to the next. What they hold
// then depends on which iterations and which `single` blocks the thread got.
// The sequential version has one of each, so that must not show.

#include "pass/analyse/loop/Names.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/import/openmp/Region.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

/// The instructions that use what \p Start holds, wherever phis take it.
/// Another worksharing loop that carries it on answers for itself.
static SmallVector<Instruction *> readersOf(PHINode &Start, ThreadCode &R) {
  SmallVector<Instruction *> Readers;
  SmallSetVector<PHINode *, 8> Holders;
  Holders.insert(&Start);
  for (size_t Next = 0; Next < Holders.size(); ++Next)
    for (User *U : Holders[Next]->users()) {
      auto *I = cast<Instruction>(U);
      WorksharingLoop *L = R.loopAround(*I);
      if (!isa<PHINode>(I))
        Readers.push_back(I);
      else if (!L || I->getParent() != L->Iterations->getHeader())
        Holders.insert(cast<PHINode>(I));
    }
  return Readers;
}

static Error keeps(const Value &Variable, const Twine &Between) {
  return leave("each thread keeps its own '" + displayName(Variable) + "' " +
               Between);
}

/// Whether the value of \p Phi is worked on and handed to the next iteration.
static bool accumulates(PHINode &Phi, const Loop &L) {
  SmallSetVector<Instruction *, 16> Sources;
  auto Add = [&](Value *V) {
    if (auto *I = dyn_cast<Instruction>(V); I && L.contains(I) && I != &Phi)
      Sources.insert(I);
  };
  Add(Phi.getIncomingValueForBlock(L.getLoopLatch()));
  for (size_t Next = 0; Next < Sources.size(); ++Next)
    if (Sources[Next]->getParent() != L.getHeader() ||
        !isa<PHINode>(Sources[Next]))
      for_each(Sources[Next]->operand_values(), Add);
  return any_of(Chain(Phi, Phi, L).Members, [&](Value *Member) {
    return any_of(Member->users(), [&](User *U) {
      return !isa<PHINode>(U) && Sources.contains(cast<Instruction>(U));
    });
  });
}

Error openmp::checkCarriedValues(ThreadCode &R, WorksharingLoop &L) {
  for (PHINode &Phi : L.Iterations->getHeader()->phis()) {
    if (&Phi == L.Counter)
      continue;
    if (accumulates(Phi, *L.Iterations))
      return keeps(Phi, "from one iteration to the next");
    bool IsLastValue = Chain(Phi, Phi, *L.Iterations).isOnlyReplaced();
    for (Instruction *Reader : readersOf(Phi, R))
      if (!L.Iterations->contains(Reader) &&
          !(IsLastValue &&
            R.isGuarded(Reader->getParent(), Guard::LastIteration)))
        return keeps(Phi, "after the loop");
  }
  return Error::success();
}

Error openmp::checkThreadState(Region &R) {
  for (WorksharingLoop &L : R.Loops)
    if (Error Failure = checkCarriedValues(R, L))
      return Failure;

  auto IsForOneThread = [&](const BasicBlock *Block) {
    return R.isGuarded(Block, Guard::OneThread);
  };
  for (BasicBlock &Block : *R.F)
    for (PHINode &Phi : Block.phis())
      if (!IsForOneThread(&Block) && any_of(Phi.blocks(), IsForOneThread) &&
          !Phi.hasConstantValue())
        for (Instruction *Reader : readersOf(Phi, R))
          if (!IsForOneThread(Reader->getParent()))
            return keeps(Phi, "after 'single' or 'master' has set it");
  return Error::success();
}

/// The variable that \p Address is in, or that holds the pointer to it.
static const Value *variableBehind(const Value *Address) {
  for (;;) {
    const Value *Object = objectsOf(Address).front();
    if (!isa<LoadInst>(Object))
      return Object;
    Address = cast<LoadInst>(Object)->getPointerOperand();
    if (isa<PHINode>(Address->stripInBoundsOffsets()))
      return Object;
  }
}

/// The operation that the atomic write \p I does, if any number of those give
/// the same result in any order; or nothing.
static std::optional<unsigned> commutingOperation(Instruction &I,
                                                  const Loop &L) {
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return L.isLoopInvariant(Store->getValueOperand())
               ? std::optional<unsigned>(AtomicRMWInst::Xchg)
               : std::nullopt;
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    AtomicRMWInst::BinOp Operation = Update->getOperation();
    if (!Update->use_empty() || Operation == AtomicRMWInst::Xchg)
      return std::nullopt;
    return Operation == AtomicRMWInst::Sub    ? AtomicRMWInst::Add
           : Operation == AtomicRMWInst::FSub ? AtomicRMWInst::FAdd
                                              : Operation;
  }
  // A loop round `cmpxchg` starts from a phi, and captures nothing if all that
  // it computes from that stays within it.
  auto *Old = dyn_cast<PHINode>(I.getOperand(1));
  if (!Old)
    return std::nullopt;
  std::optional<unsigned> Operation;
  SmallSetVector<User *, 8> Steps(from_range, Old->users());
  for (size_t Next = 0; Next < Steps.size(); ++Next) {
    auto *Step = cast<Instruction>(Steps[Next]);
    if (Step == &I)
      continue;
    if (Step->getParent() != I.getParent() ||
        !(isa<CastInst>(Step) || (Step->isCommutative() && !Operation)))
      return std::nullopt;
    if (!isa<CastInst>(Step))
      Operation = AtomicRMWInst::LAST_BINOP + Step->getOpcode();
    Steps.insert_range(Step->users());
  }
  return Operation;
}

bool openmp::atomicsShowOrder(const Loop &L) {
  DenseMap<const Value *, unsigned> Operations;
  for (Instruction *I : instructionsIn(L)) {
    if (!I->isAtomic() || !writesMemory(*I))
      continue;
    std::optional<unsigned> Operation = commutingOperation(*I, L);
    if (!Operation ||
        Operations.try_emplace(variableBehind(addressOf(*I)), *Operation)
                .first->second != *Operation)
      return true;
  }
  return false;
}
