// A record is an update of a bound, or a call to kfe_span. One that is the same
// in every iteration of some loop is needed only in the first, so a loop ends
// as soon as none of its records is needed. And while a loop stays with
// one loaded pointer, its spans are gathered into one.

#include "pass/extract/Repeats.h"
#include "pass/analyse/PlainOperations.h"
#include "pass/analyse/Pointers.h"
#include "pass/extract/Revisits.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace kfe;

namespace {

/// What may differ between the iterations of a loop. Its exits do not count:
/// the first iteration takes none of them if there is a second.
class Variation {
public:
  explicit Variation(const Loop &L);

  bool changes(Value *V) const { return Changing.contains(V); }
  bool repeats(Instruction &I) const {
    return !changes(&I) && !Steered.contains(I.getParent());
  }

private:
  void steerAfter(BasicBlock &Branching);

  const Loop &L;
  SmallSetVector<Value *, 32> Changing;
  SmallPtrSet<BasicBlock *, 16> Steered;
};

/// The operands of kfe_span.
enum : unsigned { SpanBase = 2, SpanBegin, SpanEnd };

} // namespace

static bool isSpan(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == "kfe_span";
}

static bool readsState(Instruction &I) {
  if (isa<LoadInst>(I))
    return !I.isVolatile() && isa<AllocaInst>(rootOf(addressOf(I)));
  return isa<CallInst>(I) && !isa<IntrinsicInst>(I) && !isSpan(I);
}

Variation::Variation(const Loop &L) : L(L) {
  Changing.insert_range(make_pointer_range(L.getHeader()->phis()));
  for (Instruction *I : instructionsIn(L))
    if (readsState(*I))
      Changing.insert(I);
  for (size_t Next = 0; Next < Changing.size(); ++Next)
    for (User *U : Changing[Next]->users()) {
      auto *I = cast<Instruction>(U);
      if (!L.contains(I))
        continue;
      if (!I->isTerminator())
        Changing.insert(I);
      else if (count_if(successors(I),
                        [&](BasicBlock *To) { return L.contains(To); }) > 1)
        steerAfter(*I->getParent());
    }
}

void Variation::steerAfter(BasicBlock &Branching) {
  SmallVector<BasicBlock *> Ahead(successors(&Branching));
  while (!Ahead.empty()) {
    BasicBlock *Next = Ahead.pop_back_val();
    if (!L.contains(Next) || Next == L.getHeader() ||
        !Steered.insert(Next).second)
      continue;
    Changing.insert_range(make_pointer_range(Next->phis()));
    append_range(Ahead, successors(Next));
  }
}

using Variations = DenseMap<const Loop *, Variation>;

static Variations variationsOf(Function &F, FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  FAM.invalidate(F, LoopSimplifyPass().run(F, FAM));
  Variations All;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    All.try_emplace(L, *L);
  return All;
}

/// For each record in \p Inner, which of \p Inner and the loops around it
/// repeat the record. Empty if some record has none.
static SmallVector<SmallVector<Loop *, 2>> repeatersOf(Loop &Inner,
                                                       const Variations &All) {
  SmallVector<SmallVector<Loop *, 2>> Lists;
  for (Instruction *I : instructionsIn(Inner)) {
    if (!isSpan(*I) && !(isa<StoreInst>(I) && I->isVolatile()))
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

static Value *isPastFirstIteration(const Loop &L) {
  IRBuilder<> B(L.getHeader(), L.getHeader()->begin());
  PHINode *Again = B.CreatePHI(B.getInt1Ty(), 2, "again");
  for (BasicBlock *From : predecessors(L.getHeader()))
    Again->addIncoming(B.getInt1(L.contains(From)), From);
  return Again;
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

void kfe::thinRepeatedReports(Function &Inspector,
                              FunctionAnalysisManager &FAM) {
  endRepeatedLoops(Inspector, FAM);
  gatherSpans(Inspector, FAM);
  FAM.clear(Inspector, Inspector.getName());
}
