// For `reduction(inscan)`, Clang has one worksharing loop store the terms in a
// buffer, and another use the totals. In between, one thread runs
//
//   for (k = 0, distance = 1; k != ceil(log2(n)); ++k, distance <<= 1)
//     for (i = n - 1; i >= distance; --i)
//       buffer[i] = buffer[i] op buffer[i - distance];
//
// No loop of the user's has phis in Clang's output, so that nest is
// unmistakable.

#include "pass/import/openmp/ThreadCode.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

namespace {
struct Sweeps {
  Loop *Outer, *Inner;
  Value *Last;
  PHINode *Index;
  /// Of each buffer, the element that is a distance back.
  SmallVector<GetElementPtrInst *> Earlier;
};
} // namespace

static std::optional<Sweeps> recognise(Loop &Outer) {
  BasicBlock *Latch = Outer.getLoopLatch();
  if (!Latch || !Outer.getLoopPreheader() || Outer.getSubLoops().size() != 1 ||
      !match(Latch->getTerminator()->getOperand(0),
             m_ICmp(m_NUWAdd(m_Value(), m_One()),
                    m_FPToUI(m_Intrinsic<Intrinsic::ceil>(
                        m_Intrinsic<Intrinsic::log2>(m_Value()))))))
    return std::nullopt;
  Loop &Inner = **Outer.begin();
  auto *Index = dyn_cast<PHINode>(&Inner.getHeader()->front());
  if (!Index || !Inner.getLoopLatch() || !Inner.isInnermost())
    return std::nullopt;
  Sweeps Found{&Outer, &Inner, Index->getIncomingValue(0), Index, {}};
  for (User *Back : Index->users())
    if (match(Back, m_NUWSub(m_Specific(Index), m_Unless(m_Constant()))))
      for (User *U : Back->users()) {
        auto *Element = dyn_cast<GetElementPtrInst>(U);
        if (!Element || Element->getNumIndices() != 1 ||
            !Outer.isLoopInvariant(Element->getPointerOperand()))
          return std::nullopt;
        Found.Earlier.push_back(Element);
      }
  return Found;
}

/// Returns the header of the one loop that takes their place.
static BasicBlock *replaceSweeps(const Sweeps &Old) {
  BasicBlock *Preheader = Old.Outer->getLoopPreheader(),
             *Body = Old.Inner->getHeader(), *Latch = Old.Inner->getLoopLatch(),
             *Exit = Old.Outer->getExitBlock();
  Function &F = *Body->getParent();
  auto *Header = BasicBlock::Create(F.getContext(), "scan", &F, Body);
  Preheader->getTerminator()->setSuccessor(0, Header);
  IRBuilder<> Builder(Latch->getTerminator());
  Builder.SetInsertPoint(Header);
  Value *One = ConstantInt::get(Old.Index->getType(), 1);
  PHINode *Index = Builder.CreatePHI(One->getType(), 2, "i");
  Builder.CreateCondBr(Builder.CreateICmpSLE(Index, Old.Last), Body, Exit);
  Old.Index->replaceAllUsesWith(Index);
  Old.Index->eraseFromParent();
  Latch->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Latch);
  Index->addIncoming(One, Preheader);
  Index->addIncoming(Builder.CreateNSWAdd(Index, One), Latch);
  Instruction *Repeat = Builder.CreateBr(Header);

  for (GetElementPtrInst *Element : Old.Earlier) {
    Type *T = Element->getSourceElementType();
    Value *Buffer = Element->getPointerOperand();
    Value *Total = new AllocaInst(T, 0, "total", F.getEntryBlock().begin());
    Builder.SetInsertPoint(Preheader->getTerminator());
    Builder.CreateStore(Builder.CreateLoad(T, Buffer), Total);
    Builder.SetInsertPoint(Repeat);
    Builder.CreateStore(
        Builder.CreateLoad(T, Builder.CreateInBoundsGEP(T, Buffer, Index)),
        Total);
    Element->replaceAllUsesWith(Total);
    RecursivelyDeleteTriviallyDeadInstructions(Element);
  }
  return Header;
}

void openmp::makeRunningTotals(Function &F, FunctionAnalysisManager &FAM) {
  if (callsTo(F, Entry::StaticInit).empty() &&
      callsTo(F, Entry::DispatchInit).empty())
    return;
  SmallVector<Sweeps, 0> Found;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (std::optional<Sweeps> Nest = recognise(*L))
      Found.push_back(*Nest);
  if (Found.empty())
    return;
  const auto Headers = map_to_vector(Found, replaceSweeps);
  removeUnreachableBlocks(F);
  FAM.invalidate(F, PreservedAnalyses::none());
  for (BasicBlock *Header : Headers) {
    Loop &L = *FAM.getResult<LoopAnalysis>(F).getLoopFor(Header);
    // An operator of the user's own keeps its order, with no warning.
    LoopAnnotation Scan = readAnnotation(L);
    Scan.IsTentative = true;
    writeAnnotation(L, Scan);
  }
}
