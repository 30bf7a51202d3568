#include "pass/analyse/loop/ScratchLoop.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Copier.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;

/// Loop simplification puts empty blocks on exit edges.
static BasicBlock &skipEmptyBlocks(BasicBlock &Block) {
  SmallPtrSet<BasicBlock *, 4> Seen;
  BasicBlock *Next = &Block;
  while (Next->getFirstNonPHIIt()->isTerminator() &&
         Next->getSingleSuccessor() && Seen.insert(Next).second)
    Next = Next->getSingleSuccessor();
  return *Next;
}

CallInst *kfe::failureIn(BasicBlock &Block) {
  auto *End = dyn_cast<UnreachableInst>(skipEmptyBlocks(Block).getTerminator());
  return End ? dyn_cast_or_null<CallInst>(End->getPrevNode()) : nullptr;
}

bool kfe::isDeadEnd(BasicBlock &Block) {
  return failureIn(Block) ||
         isa<UnreachableInst>(skipEmptyBlocks(Block).getFirstNonPHIIt());
}

ScratchLoop::ScratchLoop(const HostLoop &Host, FunctionAnalysisManager &FAM)
    : Host(Host), FAM(FAM) {
  copyHostLoop(*this);
}

ScratchLoop::ScratchLoop(const ScratchLoop &Canonical, ValueToValueMapTy &Map)
    : Host(Canonical.Host), FAM(Canonical.FAM),
      F(CloneFunction(Canonical.F, Map)), LiveIns(Canonical.LiveIns),
      Exits(Canonical.Exits) {}

ScratchLoop::~ScratchLoop() {
  FAM.clear(*F, F->getName());
  F->eraseFromParent();
  for (Function *Part : HostFunctions) {
    FAM.clear(*Part, Part->getName());
    if (Part->use_empty())
      Part->eraseFromParent();
  }
}

Function *ScratchLoop::addHostFunction(StringRef Name, FunctionType *Type) {
  return HostFunctions.emplace_back(createHostFunction(
      Host.function(), Host.function().getName() + "." + Name, Type));
}

Loop *ScratchLoop::loop() const {
  const std::vector<Loop *> &Outermost = get<LoopAnalysis>().getTopLevelLoops();
  return Outermost.size() == 1 && isParallel(*Outermost[0]) ? Outermost[0]
                                                            : nullptr;
}

ScratchSection &ScratchLoop::sectionOf(const CallInst &Clause) {
  return Sections[constantOperand(Clause, 0)];
}

AllocaInst *ScratchLoop::addVariable(uint64_t Bytes, const Twine &Name) {
  return new AllocaInst(ArrayType::get(Type::getInt8Ty(F->getContext()), Bytes),
                        0, nullptr, Align(16), Name,
                        F->getEntryBlock().begin());
}

AllocaInst *ScratchLoop::addVariable(Value &Bytes, Instruction &From,
                                     const Twine &Name) {
  // A small bound is as good as the size itself, and costs no arithmetic.
  constexpr uint64_t MaxBound = 16 << 10;
  auto &Evolution = get<ScalarEvolutionAnalysis>();
  APInt Bound = Evolution.getUnsignedRangeMax(Evolution.getSCEV(&Bytes));
  if (isa<ConstantInt>(Bytes) || Bound.ule(MaxBound))
    return addVariable(Bound.getLimitedValue(KFE_MAX_PRIVATE_BYTES + 1), Name);
  AllocaInst *Variable = addVariable(KFE_MAX_PRIVATE_BYTES, Name);
  IRBuilder<> Builder(&From);
  createMarker(Builder, Marker::Size, Builder.getVoidTy(), {Variable, &Bytes});
  return Variable;
}

Instruction *ScratchLoop::startOfIteration(ArrayRef<Instruction *> All) const {
  auto &Dominators = get<DominatorTreeAnalysis>();
  Instruction *First = All.front();
  for (Instruction *I : All)
    First = Dominators.findNearestCommonDominator(First, I);
  for (Loop *L = get<LoopAnalysis>().getLoopFor(First->getParent());
       !isParallel(*L); L = L->getParentLoop())
    First = L->getLoopPreheader()->getTerminator();
  return First;
}

bool ScratchLoop::isUnconditional(const Instruction &I, const Loop &L) const {
  const BasicBlock *Block = I.getParent();
  for (Loop *Around = get<LoopAnalysis>().getLoopFor(Block);
       Around != L.getParentLoop(); Around = Around->getParentLoop()) {
    if (!Around->getLoopLatch() ||
        !get<DominatorTreeAnalysis>().dominates(Block, Around->getLoopLatch()))
      return false;
    Block = Around->getHeader();
  }
  return true;
}
