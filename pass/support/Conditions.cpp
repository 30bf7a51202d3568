#include "pass/support/Conditions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

static void add(Conditions &Known, Value *Test, bool Holds) {
  Value *Left, *Right;
  if (match(Test, m_Not(m_Value(Left))))
    return add(Known, Left, !Holds);
  if (Holds ? match(Test, m_LogicalAnd(m_Value(Left), m_Value(Right)))
            : match(Test, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    add(Known, Left, Holds);
    return add(Known, Right, Holds);
  }
  Known.push_back({Test, Holds});
}

Conditions kfe::conditionsOfEdge(const BasicBlock &From, const BasicBlock &To) {
  Conditions Known;
  const auto *Branch = dyn_cast<BranchInst>(From.getTerminator());
  if (Branch && Branch->isConditional() &&
      Branch->getSuccessor(0) != Branch->getSuccessor(1))
    add(Known, Branch->getCondition(), Branch->getSuccessor(0) == &To);
  return Known;
}

Conditions kfe::conditionsAt(const BasicBlock &Block,
                             const DominatorTree &Dominators) {
  SmallVector<BasicBlockEdge> Edges;
  for (DomTreeNode *Node = Dominators[&Block]; Node->getIDom();
       Node = Node->getIDom()) {
    BasicBlockEdge Edge(Node->getIDom()->getBlock(), Node->getBlock());
    if (is_contained(successors(Edge.getStart()), Edge.getEnd()) &&
        Dominators.dominates(Edge, Edge.getEnd()))
      Edges.push_back(Edge);
  }
  Conditions Known;
  for (BasicBlockEdge Edge : reverse(Edges))
    Known.append(conditionsOfEdge(*Edge.getStart(), *Edge.getEnd()));
  return Known;
}

Conditions kfe::conditionsOfChoice(const Use &Input) {
  if (auto *Phi = dyn_cast<PHINode>(Input.getUser()))
    return conditionsOfEdge(*Phi->getIncomingBlock(Input), *Phi->getParent());
  Conditions Known;
  add(Known, Input.getUser()->getOperand(0), Input.getOperandNo() == 1);
  return Known;
}

SmallVector<Value *> kfe::termsOf(Value *Test) {
  SmallSetVector<Value *, 8> Terms;
  Terms.insert(Test);
  for (size_t Next = 0; Next < Terms.size(); ++Next)
    if (Value *Left, *Right;
        match(Terms[Next], m_LogicalOp(m_Value(Left), m_Value(Right))))
      Terms.insert_range(ArrayRef{Left, Right});
  Terms.remove_if([](Value *Term) { return match(Term, m_LogicalOp()); });
  return Terms.takeVector();
}

bool kfe::isCutOff(const Value *Term) {
  const auto *Compare = dyn_cast<FCmpInst>(Term);
  return Compare && Compare->isRelational();
}

SmallSetVector<Value *, 16> kfe::sourcesOf(Value *V) {
  SmallSetVector<Value *, 16> Sources;
  Sources.insert(V);
  for (size_t Next = 0; Next < Sources.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Sources[Next]); I && !isa<LoadInst>(I))
      Sources.insert_range(I->operand_values());
  return Sources;
}

Instruction *kfe::cloneChoice(Instruction &Choice, Type *T, const Twine &Name) {
  if (isa<PHINode>(Choice))
    return PHINode::Create(T, 2, Name, Choice.getIterator());
  Value *Later = PoisonValue::get(T);
  return SelectInst::Create(Choice.getOperand(0), Later, Later, Name,
                            Choice.getIterator());
}

void kfe::setChoiceInput(Value &Clone, const Use &Input, Value *Instead) {
  if (auto *Phi = dyn_cast<PHINode>(&Clone))
    Phi->addIncoming(Instead,
                     cast<PHINode>(Input.getUser())->getIncomingBlock(Input));
  else
    cast<SelectInst>(Clone).setOperand(Input.getOperandNo(), Instead);
}
