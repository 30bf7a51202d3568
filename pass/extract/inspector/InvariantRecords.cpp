// A record that is the same in every iteration of some loop is needed only in
// the first, so a loop ends as soon as none of its records is needed. And while
// a loop stays with one loaded pointer, its spans are gathered into one.

#include "pass/extract/inspector/InvariantRecords.h"
#include "pass/extract/inspector/Memoise.h"
#include "pass/extract/inspector/Variation.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

/// The operands of kfe_span.
enum : unsigned { SpanBase = 2, SpanBegin, SpanEnd };

/// For each record in \p Inner, which of \p Inner and the loops around it
/// repeat the record. Empty if some record has none.
static SmallVector<SmallVector<Loop *, 2>> repeatersOf(Loop &Inner,
                                                       const Variations &All) {
  SmallVector<SmallVector<Loop *, 2>> Lists;
  for (Instruction *I : instructionsIn(Inner)) {
    if (!isRecord(*I))
      continue;
    SmallVector<Loop *, 2> Repeaters;
    for (Loop *L = &Inner; L; L = L->getParentLoop())
      if (All.at(L).repeats(*I))
        Repeaters.push_back(L);
    if (Repeaters.empty())
      return {};
    if (!is_contained(Lists, Repeaters))
      Lists.push_back(Repeaters);
  }
  return Lists;
}

static void endRepeatedLoops(Function &F, FunctionAnalysisManager &FAM) {
  Variations All = variationsOf(F, FAM);
  SmallVector<std::tuple<Instruction *, Value *, BasicBlock *>> Endings;
  auto Nest = FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder();
  erase_if(Nest, [](Loop *L) { return !canSkip(*L); });
  for (Loop *Inner : Nest) {
    Instruction *Start = &*Inner->getHeader()->getFirstInsertionPt();
    IRBuilder<> B(Start);
    SmallVector<Value *> AreRepeats;
    for (ArrayRef<Loop *> Repeaters : repeatersOf(*Inner, All)) {
      SmallVector<Value *, 2> Again;
      for (Loop *L : Repeaters)
        Again.push_back(isPastFirstIteration(*L));
      AreRepeats.push_back(B.CreateOr(Again));
    }
    if (!AreRepeats.empty())
      Endings.emplace_back(Start, B.CreateAnd(AreRepeats),
                           Inner->getUniqueExitBlock());
  }
  for (auto [Start, IsRepeat, Exit] : Endings) {
    BasicBlock *Header = Start->getParent();
    BasicBlock *Body = Header->splitBasicBlock(Start);
    ReplaceInstWithInst(Header->getTerminator(),
                        BranchInst::Create(Exit, Body, IsRepeat));
  }
}

/// Replaces \p Span by a call after \p L, for the hull of what it touched.
static void gather(CallInst &Span, const Loop &L) {
  IRBuilder<> B(&Span.getFunction()->getEntryBlock().front());
  Type *Word = B.getInt64Ty();
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  SmallVector<Instruction *> Reports;
  for (BasicBlock *Exit : Exits)
    Reports.emplace_back(Span.clone())
        ->insertBefore(Exit->getFirstInsertionPt());
  for (unsigned Operand : {SpanBase, SpanBegin, SpanEnd}) {
    B.SetInsertPointPastAllocas(Span.getFunction());
    Value *Kept = B.CreateAlloca(Word);
    B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
    B.CreateStore(B.getInt64(Operand == SpanBegin ? -1 : 0), Kept);
    B.SetInsertPoint(&Span);
    Value *Next = Span.getArgOperand(Operand);
    if (Operand != SpanBase)
      Next = B.CreateBinaryIntrinsic(Operand == SpanBegin ? Intrinsic::umin
                                                          : Intrinsic::umax,
                                     B.CreateLoad(Word, Kept), Next);
    B.CreateStore(Next, Kept);
    for (Instruction *Report : Reports)
      Report->setOperand(Operand, IRBuilder<>(Report).CreateLoad(Word, Kept));
  }
  Span.eraseFromParent();
}

static void gatherSpans(Function &F, FunctionAnalysisManager &FAM) {
  Variations All = variationsOf(F, FAM);
  SmallVector<std::pair<CallInst *, Loop *>> Chosen;
  for (Instruction &I : make_filter_range(instructions(F), isSpan)) {
    Loop *Widest = nullptr;
    for (Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent());
         L && !All.at(L).changes(I.getOperand(SpanBase));
         L = L->getParentLoop())
      Widest = L;
    if (Widest)
      Chosen.emplace_back(cast<CallInst>(&I), Widest);
  }
  for (auto [Span, L] : Chosen)
    gather(*Span, *L);
}

void kfe::hoistInvariantRecords(Function &Inspector,
                                FunctionAnalysisManager &FAM) {
  endRepeatedLoops(Inspector, FAM);
  gatherSpans(Inspector, FAM);
  FAM.clear(Inspector, Inspector.getName());
}
