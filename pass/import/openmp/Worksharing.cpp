// Finds the loop behind each call that starts a worksharing construct.
//
// Clang and LLVM's OpenMPIRBuilder, which serves flang and MLIR, both number
// the iterations from 0 and ask libomp for a thread's share of them:
//
//   init(&lower, &upper);
//   [for each chunk]                         only with some schedules
//     for (counter = lower; counter <= upper; ++counter) body
//   fini();

#include "pass/import/openmp/ThreadCode.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

BranchInst *openmp::exitTest(const Loop &L) {
  BasicBlock *Block = L.getHeader();
  while (Block->getSingleSuccessor() && !L.isLoopLatch(Block))
    Block = Block->getSingleSuccessor();
  auto *Test = dyn_cast<BranchInst>(Block->getTerminator());
  return Test && Test->isConditional() && L.contains(Test->getSuccessor(0)) &&
                 !L.contains(Test->getSuccessor(1))
             ? Test
             : nullptr;
}

static bool startsConstruct(const Instruction &I) {
  return startsLoop(entryOf(I)) || entryOf(I) == Entry::OneThread;
}

/// The only loop that is entered between \p Init and the end of its construct.
static Loop *loopAfter(CallInst &Init, LoopInfo &Loops) {
  SmallSetVector<BasicBlock *, 8> Blocks;
  Blocks.insert(Init.getParent());
  SmallVector<Loop *, 2> Entered;
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    BasicBlock *Block = Blocks[Next];
    Loop *L = Loops.getLoopFor(Block);
    if (L && !L->contains(&Init))
      Entered.push_back(L);
    else if (none_of(*Block, [](const Instruction &I) {
               return entryOf(I) == Entry::EndLoop;
             }))
      Blocks.insert_range(successors(Block));
  }
  return Entered.size() == 1 ? Entered.front() : nullptr;
}

PHINode *openmp::counterOf(const Loop &L) {
  BranchInst *Test = L.isLoopSimplifyForm() ? exitTest(L) : nullptr;
  Value *Counter = nullptr;
  if (!Test || !match(Test->getCondition(),
                      m_ICmp(m_ZExtOrSExtOrSelf(m_Value(Counter)), m_Value())))
    return nullptr;
  auto *Phi = dyn_cast<PHINode>(Counter);
  return Phi && Phi->getParent() == L.getHeader() ? Phi : nullptr;
}

/// With chunks of one iteration, Clang may merge the two loops.
static bool stepsByStride(const Loop &L, Value *Stride) {
  PHINode *Counter = counterOf(L);
  return Counter &&
         match(Counter->getIncomingValueForBlock(L.getLoopLatch()),
               m_Add(m_Specific(Counter), m_Load(m_Specific(Stride))));
}

static bool findVariables(WorksharingLoop &L, Loop &Outer) {
  CallInst *Call = L.Init;
  if (entryOf(*L.Init) == Entry::DispatchInit) {
    auto Found = find_if(*Outer.getHeader(), [](const Instruction &I) {
      return entryOf(I) == Entry::DispatchNext;
    });
    if (Found == Outer.getHeader()->end())
      return false;
    Call = L.Next = cast<CallInst>(&*Found);
  }
  unsigned Index = L.Next ? 2 : 3;
  for (Value **Variable : {&L.IsLast, &L.Lower, &L.Upper, &L.Stride})
    if (!isa<AllocaInst>(*Variable = Call->getArgOperand(Index++)))
      return false;
  return true;
}

/// The one edge by which \p Chunks is left from outside its inner loop.
static bool hasOneExit(const Loop &Chunks, const Loop &Iterations) {
  SmallVector<Loop::Edge> Exits;
  Chunks.getExitEdges(Exits);
  return Chunks.isLoopSimplifyForm() &&
         count_if(Exits, [&](const Loop::Edge &Exit) {
           return !Iterations.contains(Exit.first);
         }) == 1;
}

static bool recognise(WorksharingLoop &L, LoopInfo &Loops) {
  Loop *Outer = loopAfter(*L.Init, Loops);
  if (!Outer || isDistribute(*L.Init) || !findVariables(L, *Outer))
    return false;
  L.Iterations = Outer;
  if (L.Next || (isChunked(*L.Init) && !stepsByStride(*Outer, L.Stride))) {
    if (Outer->getSubLoops().size() != 1)
      return false;
    L.Chunks = Outer;
    L.Iterations = Outer->getSubLoops().front();
    if (!hasOneExit(*L.Chunks, *L.Iterations))
      return false;
  }
  L.Counter = counterOf(*L.Iterations);
  return L.Counter &&
         L.Counter->getType() ==
             L.Init->getArgOperand(L.Init->arg_size() - 1)->getType();
}

BasicBlock *WorksharingLoop::exit() const {
  if (!Chunks)
    return exitTest(*Iterations)->getSuccessor(1);
  SmallVector<Loop::Edge> Exits;
  Chunks->getExitEdges(Exits);
  return find_if(Exits,
                 [&](const Loop::Edge &Edge) {
                   return !Iterations->contains(Edge.first);
                 })
      ->second;
}

SmallVector<CallInst *> ThreadCode::findLoops() {
  SmallVector<CallInst *> Starts, Unknown;
  for (Instruction &I : instructions(*F))
    if (startsConstruct(I))
      Starts.push_back(cast<CallInst>(&I));
  for (CallInst *Start : Starts)
    Start->getParent()->splitBasicBlock(Start);
  run(LoopSimplifyPass());

  Loops.clear();
  for (CallInst *Start : Starts) {
    if (!startsLoop(entryOf(*Start)))
      continue;
    WorksharingLoop L;
    L.Init = Start;
    L.Annotation = identify(*Start);
    // With no line to tell them apart, the profile needs distinct names.
    if (L.Annotation.KernelName.empty())
      L.Annotation.KernelName =
          (F->getName().rsplit(".copy").first + "_" + Twine(Loops.size() + 1))
              .str();
    if (!recognise(L, get<LoopAnalysis>())) {
      Unknown.push_back(Start);
      continue;
    }
    L.Reach = blocksFrom(*Start->getParent(), [](BasicBlock *Block) {
      return !startsConstruct(Block->front());
    });
    Loops.push_back(std::move(L));
  }
  return Unknown;
}
