// Front ends flatten `collapse` into one loop, and divide its counter x to get
// the user's. Clang peels off the outermost level first, with q = x / d and
// r = x - q * d, and goes on with r; OpenMPIRBuilder peels off the innermost,
// with r = x % d and q = x / d, and goes on with q. Either way d divides the
// count of x, so the loop over x is a loop over q around a loop over r. In IR
// that has been optimised the division may be the user's, so that is tested.

#include "pass/import/openmp/Nest.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

void openmp::countUpTo(Level &Blocks, Value *Count) {
  BasicBlock *Header = Blocks.Preheader->getSingleSuccessor();
  Type *Index = Count->getType();
  IRBuilder<> Builder(Header, Header->begin());
  Blocks.Counter = Builder.CreatePHI(Index, 2, "index");
  Blocks.Counter->addIncoming(ConstantInt::get(Index, 0), Blocks.Preheader);
  Builder.SetInsertPoint(Blocks.Latch->getTerminator());
  Blocks.Counter->addIncoming(
      Builder.CreateNUWAdd(Blocks.Counter, ConstantInt::get(Index, 1)),
      Blocks.Latch);
  Builder.SetInsertPoint(Blocks.Test);
  Blocks.Test->setCondition(Builder.CreateICmpULT(Blocks.Counter, Count));
}

void openmp::demoteCarriedValues(Loop &L, BasicBlock &Exit,
                                 const PHINode *Kept) {
  BasicBlock *Header = L.getHeader();
  DominatorTree Dominators(*Header->getParent());
  IRBuilder<> Builder(Header->getContext());
  for (PHINode &Phi : make_early_inc_range(Exit.phis()))
    if (Value *Only = Phi.hasConstantValue()) {
      Phi.replaceAllUsesWith(Only);
      Phi.eraseFromParent();
    }
  for (PHINode *Phi : to_vector(make_pointer_range(Header->phis()))) {
    if (Phi == Kept)
      continue;
    Builder.SetInsertPointPastAllocas(Header->getParent());
    Value *Slot = Builder.CreateAlloca(Phi->getType(), nullptr, Phi->getName());
    for (auto [Block, Incoming] : zip(Phi->blocks(), Phi->incoming_values())) {
      Builder.SetInsertPoint(Block->getTerminator());
      Builder.CreateStore(Incoming, Slot);
    }
    Builder.SetInsertPoint(Exit.getFirstInsertionPt());
    Value *Final = Builder.CreateLoad(Phi->getType(), Slot);
    Phi->replaceUsesWithIf(
        Final, [&](Use &U) { return Dominators.dominates(Final, U); });
    Builder.SetInsertPoint(Header->getFirstInsertionPt());
    Phi->replaceAllUsesWith(Builder.CreateLoad(Phi->getType(), Slot));
    Phi->eraseFromParent();
  }
}

static constexpr char ShieldKind[] = "kfe.shield";

void openmp::shieldCounters(Function &F) {
  for (Instruction &I : instructions(F))
    if (match(&I, m_Mul(m_Value(), m_One()))) {
      auto *Shield = new FreezeInst(I.getOperand(0), "", I.getIterator());
      Shield->setMetadata(ShieldKind, MDNode::get(F.getContext(), {}));
      I.setOperand(0, Shield);
    }
}

void openmp::removeShields(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<FreezeInst>(I) && I.hasMetadata(ShieldKind)) {
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
}

SmallVector<WeakTrackingVH> openmp::findCollapse(const WorksharingLoop &L) {
  SmallVector<WeakTrackingVH> Divisions;
  // The user's counters are these times a step, plus a start.
  SmallVector<Value *> Indices{L.Counter};
  while (!Indices.empty()) {
    Value *Index = Indices.pop_back_val();
    for (User *U : Index->users()) {
      if (match(U, m_IDiv(m_Specific(Index), m_Value())))
        Divisions.emplace_back(U);
      if (match(U, m_UDiv(m_Specific(Index), m_Value())) ||
          match(U, m_Sub(m_Specific(Index),
                         m_Mul(m_IDiv(m_Value(), m_Value()), m_Value()))) ||
          match(U, m_c_Add(m_Specific(Index), m_Load(m_Specific(L.Lower)))))
        Indices.push_back(U);
    }
  }
  return Divisions;
}

/// Computes \p V before the loop, or returns null. The front end has already
/// done the same divisions there, so they cannot trap.
static Value *hoist(Value *V, const Loop &L, IRBuilderBase &Builder) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I))
    return V;
  if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst>(I))
    return nullptr;
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    if (!Operands.emplace_back(hoist(Operand, L, Builder)))
      return nullptr;
  Instruction *Copy = Builder.Insert(I->clone());
  for (auto [Operand, Hoisted] : zip(Copy->operands(), Operands))
    Operand = Hoisted;
  return Copy;
}

/// Puts a new loop, which has no counter yet, around \p Inner.
static Level wrap(Level &Inner) {
  BasicBlock *Header = Inner.Counter->getParent();
  BasicBlock *Exit = Inner.Test->getSuccessor(1);
  auto NewBlock = [&] {
    return BasicBlock::Create(Header->getContext(), "", Header->getParent(),
                              Header);
  };
  BasicBlock *OuterHeader = NewBlock(), *Preheader = NewBlock(),
             *Latch = NewBlock();
  IRBuilder<> Builder(OuterHeader);
  Builder.SetCurrentDebugLocation(Inner.Test->getDebugLoc());
  Level Outer{nullptr, Builder.CreateCondBr(Builder.getTrue(), Preheader, Exit),
              Inner.Preheader, Latch};
  Builder.SetInsertPoint(Preheader);
  Builder.CreateBr(Header);
  Builder.SetInsertPoint(Latch);
  Builder.CreateBr(OuterHeader);

  Inner.Preheader->getTerminator()->replaceSuccessorWith(Header, OuterHeader);
  Header->replacePhiUsesWith(Inner.Preheader, Preheader);
  Inner.Preheader = Preheader;
  Inner.Test->setSuccessor(1, Latch);
  return Outer;
}

/// Splits \p Inner at \p Quotient, which is its counter divided by \p Divisor.
static Level split(Level &Inner, Instruction &Quotient, Value *Divisor,
                   IRBuilderBase &Prologue, Value *&IsExact) {
  Value *Total = cast<ICmpInst>(Inner.Test->getCondition())->getOperand(1);
  Value *One = ConstantInt::get(Divisor->getType(), 1);
  Value *NonZero =
      Prologue.CreateSelect(Prologue.CreateIsNull(Divisor), One, Divisor);
  Value *Count = Prologue.CreateUDiv(Total, NonZero);
  if (!match(Total, m_c_Mul(m_Specific(Divisor), m_Value())))
    IsExact = Prologue.CreateAnd(
        IsExact,
        Prologue.CreateICmpEQ(Prologue.CreateMul(Count, Divisor), Total));
  Level Outer = wrap(Inner);
  countUpTo(Outer, Count);

  // The body may share the old counter's increment and test, so the inner loop
  // gets its own.
  PHINode *Flat = Inner.Counter;
  countUpTo(Inner, Divisor);
  PHINode *X = Inner.Counter;
  cast<Instruction>(X->getIncomingValueForBlock(Inner.Latch))
      ->copyIRFlags(Flat->getIncomingValueForBlock(Inner.Latch));
  IRBuilder<> Builder(X->getParent(), X->getParent()->getFirstInsertionPt());
  Value *Whole =
      Builder.CreateNUWAdd(Builder.CreateNUWMul(Outer.Counter, Divisor), X);
  auto D = m_Specific(Quotient.getOperand(1));
  for (User *U : Flat->users())
    if (match(U, m_IRem(m_Specific(Flat), D)) ||
        match(U, m_Sub(m_Specific(Flat), m_c_Mul(m_Specific(&Quotient), D))))
      U->replaceAllUsesWith(X);
  Quotient.replaceAllUsesWith(Outer.Counter);
  Flat->replaceAllUsesWith(Whole);
  Flat->eraseFromParent();
  return Outer;
}

SmallVector<Level, 3> openmp::uncollapse(const Level &Flat, Loop &L,
                                         ArrayRef<WeakTrackingVH> Divisions,
                                         Value *&Condition) {
  SmallVector<Level, 3> Levels{Flat};
  IRBuilder<> Prologue(Flat.Preheader->getTerminator());
  Value *IsExact = Prologue.getTrue();
  for (size_t Depth = 0; Depth < Levels.size();) {
    const auto *Found = find_if(Divisions, [&](Value *Division) {
      return Division &&
             match(Division,
                   m_IDiv(m_Specific(Levels[Depth].Counter), m_Value()));
    });
    auto *Quotient =
        Found == Divisions.end() ? nullptr : cast<Instruction>(*Found);
    Value *Divisor =
        Quotient ? hoist(Quotient->getOperand(1), L, Prologue) : nullptr;
    if (!Divisor) {
      ++Depth;
      continue;
    }
    if (Levels.size() == 1)
      demoteCarriedValues(L, *Flat.Test->getSuccessor(1), Flat.Counter);
    Level Outer = split(Levels[Depth], *Quotient, Divisor, Prologue, IsExact);
    Levels.insert(Levels.begin() + Depth, Outer);
  }
  Condition = IsExact == Prologue.getTrue() ? nullptr : IsExact;
  return Levels;
}
