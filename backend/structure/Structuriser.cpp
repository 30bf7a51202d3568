// Blocks are laid out along the dominator tree. A block with one way in goes
// inside the arm of the branch that reaches it. The others, joins and loop
// exits, follow their dominator, or the outermost loop that they leave, in
// reverse post-order.
//
// A forward jump then only has to fall out of the statements around it. Each
// piece of code reports the blocks that control may be heading for when it
// falls out of its end. If that is just the next block, the block follows
// unguarded. Otherwise it is wrapped in `if (flag)`, and the jumps to it set
// the flag. A jump out of several loops is a `break` and a test of the flag
// after each.
//
// Past a depth limit, all that a block dominates is laid out as one flat list
// of guarded blocks, which bounds both the braces and the recursion here.

#include "backend/structure/LoopEntry.h"
#include "backend/structure/Statement.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kfe {
namespace {

constexpr unsigned MaxNesting = 40;

using Blocks = SmallVector<const BasicBlock *, 2>;
/// Where control may be heading when it leaves a piece of code.
using Targets = SmallSetVector<const BasicBlock *, 4>;

bool isBareReturn(const BasicBlock *Block) {
  const auto *Return = dyn_cast<ReturnInst>(&Block->front());
  return Return && !Return->getReturnValue();
}

class Structuriser {
public:
  Structuriser(Function &F, DominatorTree &Dominators, LoopInfo &Loops,
               Variables &Vars)
      : F(F), Vars(Vars), Entered(findEnteredLoops(F, Dominators, Loops)) {
    ReversePostOrderTraversal<const Function *> Order(&F);
    for (const BasicBlock *Block : Order) {
      Node &N = Nodes[Block];
      N.Order = Nodes.size();
      N.Within = Loops.getLoopFor(Block);
      N.IsHeader = Loops.isLoopHeader(Block);
      if (!Block->isEntryBlock() && !isBareReturn(Block))
        attach(Block, Dominators.getNode(Block)->getIDom()->getBlock());
    }
  }

  Statements run() {
    Statements Body;
    Scope Outermost;
    emitSubtree(&F.getEntryBlock(), Outermost, 0, Body);
    dropUntestedFlags(Body);
    return Body;
  }

private:
  struct Node {
    unsigned Order = 0;
    /// The loop that it is written in.
    const Loop *Within = nullptr;
    bool IsHeader = false;
    /// Whether it is written in an arm of its only predecessor's branch.
    bool InArm = false;
    /// The blocks that it dominates in its own loop, and, for a header, those
    /// that follow the loop.
    Blocks Children, Followers;
    const Variable *Flag = nullptr;
  };

  /// The innermost loop around the code being written.
  struct Scope {
    const Loop *Of = nullptr;
    Targets Exits;
  };

  Node &node(const BasicBlock *Block) { return Nodes.find(Block)->second; }

  /// The loop that a block, or the whole loop that it heads, is written in.
  const Loop *region(const BasicBlock *Block) {
    const Node &N = node(Block);
    return N.IsHeader ? N.Within->getParentLoop() : N.Within;
  }

  /// Whether \p Block is a short way out of \p L, best written before the
  /// `break` so that it needs no flag.
  static bool isEpilogue(const BasicBlock *Block, const Loop *L) {
    return Block->getSinglePredecessor() && succ_size(Block) <= 1 &&
           L->contains(Block->getSinglePredecessor()) &&
           !L->getUniqueExitBlock() && none_of(*Block, [](const auto &I) {
             const auto *Call = dyn_cast<CallInst>(&I);
             return Call && Call->isConvergent();
           });
  }

  void attach(const BasicBlock *Block, const BasicBlock *Dominator) {
    const Loop *Left = node(Dominator).Within;
    if (Left != region(Block) && isEpilogue(Block, Left))
      node(Block).Within = Left;
    const Loop *Region = region(Block);
    if (Left == Region) {
      const Node &N = node(Block);
      node(Block).InArm = count_if(predecessors(Block), [&](const auto *From) {
                            return !N.IsHeader || !N.Within->contains(From);
                          }) == 1;
      node(Dominator).Children.push_back(Block);
      return;
    }
    while (Left->getParentLoop() != Region)
      Left = Left->getParentLoop();
    node(Left->getHeader()).Followers.push_back(Block);
  }

  const Variable *flag(const BasicBlock *Block) {
    const Variable *&Flag = node(Block).Flag;
    if (!Flag) {
      Flag = Vars.add({"taken", Type::getInt1Ty(F.getContext()), {}});
      Untested.insert(Flag);
    }
    return Flag;
  }

  void setFlag(const BasicBlock *Block, bool To, Statements &Out) {
    Out.push_back({Statement::Copy,
                   {ConstantInt::getBool(F.getContext(), To)},
                   flag(Block)});
  }

  Statements &guard(const BasicBlock *Block, Statements &Out) {
    Untested.erase(flag(Block));
    Out.push_back({Statement::If, {nullptr, flag(Block)}});
    return Out.back().Body;
  }

  void dropUntestedFlags(Statements &Body) {
    erase_if(Body, [&](const Statement &S) {
      return S.Target && Untested.contains(S.Target);
    });
    for (Statement &S : Body) {
      dropUntestedFlags(S.Body);
      dropUntestedFlags(S.Else);
    }
  }

  /// Assigns the phis of \p To as if all at once.
  void emitCopies(const BasicBlock *From, const BasicBlock *To,
                  Statements &Out) {
    Statements Waiting;
    DenseMap<const Variable *, unsigned> Readers;
    for (const PHINode &Phi : To->phis()) {
      const Value *Incoming = Phi.getIncomingValueForBlock(From);
      const Variable *Source = Vars.holding(Incoming);
      const Variable *Target = Vars.holding(&Phi);
      if (!Target || Target == Source)
        continue;
      Waiting.push_back(
          {Statement::Copy, {Source ? nullptr : Incoming, Source}, Target});
      ++Readers[Source];
    }
    while (!Waiting.empty()) {
      auto Ready = find_if(Waiting, [&](const Statement &Copy) {
        return Readers.lookup(Copy.Target) == 0;
      });
      if (Ready != Waiting.end()) {
        --Readers[Ready->Source.Held];
        Out.push_back(*Ready);
        Waiting.erase(Ready);
        continue;
      }
      // Only cycles are left. Saving one of their variables breaks one.
      const Variable *Saved = Waiting.front().Source.Held;
      const Variable *Spare = Vars.add(*Saved);
      Out.push_back({Statement::Copy, {nullptr, Saved}, Spare});
      Waiting.front().Source.Held = Spare;
      Readers[Spare] = Readers[Saved]--;
    }
  }

  /// Writes the jump to \p To if it takes a `continue` or a `break`.
  bool emitLoopJump(const BasicBlock *To, Scope &In, Statements &Out) {
    if (!In.Of)
      return false;
    if (To == In.Of->getHeader()) {
      Out.push_back({Statement::Continue});
      return true;
    }
    if (region(To) == In.Of)
      return false;
    In.Exits.insert(To);
    Out.push_back({Statement::Break});
    return true;
  }

  Targets emitJump(const BasicBlock *From, const BasicBlock *To, Scope &In,
                   Statements &Out) {
    emitCopies(From, To, Out);
    if (isBareReturn(To)) {
      Out.push_back({Statement::Return});
      return {};
    }
    if (!In.Of || To != In.Of->getHeader())
      setFlag(To, true, Out);
    Targets Heading;
    if (!emitLoopJump(To, In, Out))
      Heading.insert(To);
    return Heading;
  }

  Targets emitArm(const BasicBlock *From, const BasicBlock *To, Scope &In,
                  unsigned Depth, Statements &Out) {
    if (!node(To).InArm || !is_contained(node(From).Children, To))
      return emitJump(From, To, In, Out);
    emitCopies(From, To, Out);
    return emitSubtree(To, In, Depth + 1, Out);
  }

  Targets emitTerminator(const BasicBlock *Block, Scope &In, unsigned Depth,
                         Statements &Out) {
    const Instruction *Last = Block->getTerminator();
    const auto *Branch = dyn_cast<BranchInst>(Last);
    if (!Branch) {
      Out.push_back(
          {Statement::Return, {cast<ReturnInst>(Last)->getReturnValue()}});
      return {};
    }
    if (Branch->isUnconditional())
      return emitJump(Block, Branch->getSuccessor(0), In, Out);
    Statement If{Statement::If, {Branch->getCondition()}};
    Targets Heading =
        emitArm(Block, Branch->getSuccessor(0), In, Depth, If.Body);
    Heading.set_union(
        emitArm(Block, Branch->getSuccessor(1), In, Depth, If.Else));
    Out.push_back(std::move(If));
    return Heading;
  }

  /// Takes from \p Roots all that they dominate in their loop, and returns the
  /// lot in order.
  Blocks flatten(Blocks Roots) {
    for (size_t I = 0; I < Roots.size(); ++I) {
      Node &N = node(Roots[I]);
      N.InArm = false;
      append_range(Roots,
                   std::exchange(N.IsHeader ? N.Followers : N.Children, {}));
    }
    sort(Roots, [&](const BasicBlock *A, const BasicBlock *B) {
      return node(A).Order < node(B).Order;
    });
    return Roots;
  }

  /// Clears the flags of \p Sequel and puts it before the rest of \p Queue,
  /// whose next block is its last.
  void enqueue(Blocks Sequel, unsigned Depth, Blocks &Queue, Statements &Out) {
    if (Depth >= MaxNesting)
      Sequel = flatten(Sequel);
    for (const BasicBlock *Block : Sequel)
      setFlag(Block, false, Out);
    append_range(Queue, reverse(Sequel));
  }

  Targets emitBlock(const BasicBlock *Block, Scope &In, unsigned Depth,
                    Blocks &Queue, Statements &Out) {
    for (const Instruction &I : *Block)
      if (!I.isTerminator() && !isa<PHINode, AllocaInst>(I) &&
          !Vars.isNested(&I))
        Out.push_back({Statement::Compute, {&I}, Vars.holding(&I)});
    Blocks Sequel;
    for (const BasicBlock *Child : node(Block).Children) {
      bool &InArm = node(Child).InArm;
      InArm &= Depth < MaxNesting && succ_size(Block) == 2;
      if (!InArm)
        Sequel.push_back(Child);
    }
    enqueue(Sequel, Depth, Queue, Out);
    return emitTerminator(Block, In, Depth, Out);
  }

  Targets emitLoop(const BasicBlock *Header, Scope &Outer, unsigned Depth,
                   Blocks &Queue, Statements &Out) {
    enqueue(node(Header).Followers, Depth, Queue, Out);
    Scope Inner{node(Header).Within, {}};
    Statement Repeat{Statement::Forever};
    Repeat.TestHoldsOnEntry = Entered.contains(Inner.Of);
    // From here on the header's flag means "continue this loop".
    const Variable *EntryFlag = std::exchange(node(Header).Flag, nullptr);
    setFlag(Header, false, Repeat.Body);
    Blocks Body;
    Targets Heading = emitBlock(Header, Inner, Depth + 1, Body, Repeat.Body);
    drain(Body, Heading, Inner, Depth + 1, Repeat.Body);
    node(Header).Flag = EntryFlag;
    Out.push_back(std::move(Repeat));

    Targets Near;
    for (const BasicBlock *Exit : Inner.Exits) {
      Statements Jump;
      if (!emitLoopJump(Exit, Outer, Jump))
        Near.insert(Exit);
      else if (Near.empty() && Exit == Inner.Exits.back())
        append_range(Out, Jump);
      else
        guard(Exit, Out) = Jump;
    }
    return Near;
  }

  /// Writes the blocks of \p Queue, last first.
  void drain(Blocks &Queue, Targets &Heading, Scope &In, unsigned Depth,
             Statements &Out) {
    while (!Queue.empty()) {
      const BasicBlock *Next = Queue.pop_back_val();
      Heading.remove(Next);
      if (!Heading.empty())
        Heading.set_union(emitSubtree(Next, In, Depth + 1, guard(Next, Out)));
      else if (node(Next).IsHeader)
        Heading = emitLoop(Next, In, Depth, Queue, Out);
      else
        Heading = emitBlock(Next, In, Depth, Queue, Out);
    }
  }

  /// Writes \p First and all that it dominates in its loop.
  Targets emitSubtree(const BasicBlock *First, Scope &In, unsigned Depth,
                      Statements &Out) {
    Blocks Queue{First};
    Targets Heading;
    drain(Queue, Heading, In, Depth, Out);
    return Heading;
  }

  const Function &F;
  Variables &Vars;
  DenseSet<const Loop *> Entered;
  DenseMap<const BasicBlock *, Node> Nodes;
  DenseSet<const Variable *> Untested;
};

} // namespace

Statements structurise(Function &F, DominatorTree &Dominators, LoopInfo &Loops,
                       Variables &Vars) {
  return Structuriser(F, Dominators, Loops, Vars).run();
}

} // namespace kfe
