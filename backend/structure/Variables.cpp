// A phi shares a variable with an incoming value unless one of the two is still
// needed where the other is assigned. That turns `next = i + 1; i = next` into
// `i++`, and leaves copies only where values really cross. A nested instruction
// reads its operands where the statement around it stands, so liveness is
// measured between statements.

#include "backend/structure/Variables.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include <map>

using namespace llvm;

namespace kfe {
namespace {

class Liveness {
public:
  Liveness(const NestedSet &Nested, const DominatorTree &Dominators)
      : Nested(Nested), Dominators(Dominators) {}

  bool interfere(const Instruction *A, const Instruction *B) {
    if (A->getParent() == B->getParent()) {
      if (isa<PHINode>(A) && isa<PHINode>(B))
        return true;
      return A->comesBefore(B) ? isLiveAfter(A, B) : isLiveAfter(B, A);
    }
    if (Dominators.dominates(A->getParent(), B->getParent()))
      return isLiveAfter(A, B);
    return Dominators.dominates(B->getParent(), A->getParent()) &&
           isLiveAfter(B, A);
  }

private:
  struct Range {
    DenseSet<const BasicBlock *> LiveOut;
    DenseMap<const BasicBlock *, const Instruction *> LastRead;
  };

  bool isLiveAfter(const Instruction *V, const Instruction *Point) {
    auto [Entry, IsNew] = Ranges.try_emplace(V);
    if (IsNew)
      Entry->second = measure(V);
    const Range &Live = Entry->second;
    const Instruction *Last = Live.LastRead.lookup(Point->getParent());
    return Live.LiveOut.contains(Point->getParent()) ||
           (Last && Point->comesBefore(Last));
  }

  Range measure(const Instruction *V) const {
    Range Live;
    SmallVector<const BasicBlock *> Work;
    auto MarkLiveIn = [&](const BasicBlock *Block) {
      if (Block != V->getParent())
        append_range(Work, predecessors(Block));
    };
    for (const Use &U : V->uses()) {
      const auto *Reader = cast<Instruction>(U.getUser());
      if (const auto *Phi = dyn_cast<PHINode>(Reader)) {
        Work.push_back(Phi->getIncomingBlock(U));
        continue;
      }
      while (Nested.contains(Reader))
        Reader = Reader->user_back();
      const Instruction *&Last = Live.LastRead[Reader->getParent()];
      if (!Last || Last->comesBefore(Reader))
        Last = Reader;
      MarkLiveIn(Reader->getParent());
    }
    while (!Work.empty())
      if (const BasicBlock *Block = Work.pop_back_val();
          Live.LiveOut.insert(Block).second)
        MarkLiveIn(Block);
    return Live;
  }

  const NestedSet &Nested;
  const DominatorTree &Dominators;
  std::map<const Instruction *, Range> Ranges;
};

} // namespace

Variables::Variables(const Function &F, const DominatorTree &Dominators)
    : Nested(findNested(F)) {
  auto House = [&](const Value &V) {
    Homes[&V] =
        &Storage.emplace_back(Variable{V.getName().str(), V.getType(), {&V}});
  };
  for (const Argument &Parameter : F.args())
    House(Parameter);
  for (const Instruction &I : instructions(F))
    if (!I.use_empty() && !isNested(&I) && !isa<AllocaInst>(I))
      House(I);
  coalesce(F, Dominators);
}

void Variables::coalesce(const Function &F, const DominatorTree &Dominators) {
  // Every pair is tested, so the cost must be bounded.
  constexpr size_t MaxValues = 64;
  Liveness Live(Nested, Dominators);
  auto Merge = [&](Variable *Into, Variable *From) {
    if (!Into || !From || Into == From ||
        Into->Values.size() + From->Values.size() > MaxValues)
      return;
    for (const Value *A : Into->Values)
      for (const Value *B : From->Values)
        if (Live.interfere(cast<Instruction>(A), cast<Instruction>(B)))
          return;
    if (Into->Hint.empty())
      Into->Hint = From->Hint;
    for (const Value *V : From->Values)
      Homes[V] = Into;
    append_range(Into->Values, From->Values);
  };

  // Back edges go first: they run most often, and a copy there costs the loop
  // its `do`/`while` form.
  ReversePostOrderTraversal<const Function *> Order(&F);
  for (bool BackEdges : {true, false})
    for (const BasicBlock *Block : Order)
      for (const PHINode &Phi : Block->phis())
        for (const Use &Incoming : Phi.incoming_values())
          if (isa<Instruction>(Incoming) &&
              Dominators.dominates(Block, Phi.getIncomingBlock(Incoming)) ==
                  BackEdges) {
            Variable *Own = Homes.lookup(&Phi);
            Variable *Other = Homes.lookup(Incoming);
            // The earlier phi has the name that is nearer to the source's.
            if (!BackEdges && Other && isa<PHINode>(Other->Values.front()))
              std::swap(Own, Other);
            Merge(Own, Other);
          }
}

void Variables::forEachRead(const Instruction &I,
                            function_ref<void(const Variable *)> Visit) const {
  for (const Value *Operand : I.operands())
    if (const Variable *Home = holding(Operand))
      Visit(Home);
    else if (isNested(Operand))
      forEachRead(*cast<Instruction>(Operand), Visit);
}

} // namespace kfe
