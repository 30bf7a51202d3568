#include "pass/analyse/loop/Copier.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Roots.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;

/// Such a value is computed again in the copy, to show that `n - 1` is less
/// than `n`, or that two arrays' rows are equally long.
static bool isDerivedIndex(Value *V) {
  using namespace PatternMatch;
  // LLVM would merge a counter's start with its step.
  return none_of(V->users(), IsaPred<PHINode>) &&
         (match(V, m_ZExtOrSExt(m_Value())) ||
          match(V, m_NSWAdd(m_Value(), m_ConstantInt())) ||
          match(V, m_NSWSub(m_Value(), m_ConstantInt())));
}

namespace {
class Copier {
public:
  explicit Copier(ScratchLoop &Copy)
      : Copy(Copy), Original(*Copy.Host.Sequential), Clauses(Copy.Host.Clauses),
        Builder(Original.getHeader()->getContext()),
        Blocks(from_range, Original.blocks()) {}

  void run() {
    findBlocks();
    findHiddenConstants();
    findLiveIns();
    createFunction();
    copyPrivates();
    copyBlocks();
    copyClauses();
    if (Clauses.IsAutomatic)
      writeAnnotation(*Copy.get<LoopAnalysis>().getLoopFor(
                          cast<BasicBlock>(Map[Original.getHeader()])),
                      {});
    for (Instruction &I : instructions(*Copy.F)) {
      I.dropDbgRecords();
      I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    }
  }

private:
  bool isCopied(Value *V) const {
    auto *I = dyn_cast<Instruction>(V);
    return I && (Blocks.contains(I->getParent()) || Privates.contains(I));
  }
  void use(Value *V, unsigned Depth = 0) {
    if (!isa_and_nonnull<Instruction, Argument>(V) || isCopied(V))
      return;
    constexpr unsigned MaxSteps = 3;
    if (!pointsIntoPrivate(V) && !(Depth < MaxSteps && isDerivedIndex(V))) {
      LiveIns.insert(V);
      return;
    }
    for (Value *Operand : cast<User>(V)->operands())
      use(Operand, Depth + 1);
    Recomputed.insert(cast<Instruction>(V));
  }
  bool pointsIntoPrivate(Value *V) const;
  bool startsUndefined(const AllocaInst &Variable) const;
  Value *copyOf(Value *V) { return isa<Constant>(V) ? V : &*Map.lookup(V); }

  void findDeadEnds();
  void findBlocks();
  void findHiddenConstants();
  void findLiveIns();
  bool isAvailable(Value *V) const;
  bool canRecompute(Value *V) const;
  Value *baseOf(const Section &Stated) const;
  void findBaseComputation(Value *Base);
  void createFunction();
  void copyPrivates();
  void copyBlocks();
  BasicBlock *createExit(Loop::Edge Edge);
  void copyClauses();

  ScratchLoop &Copy;
  Loop &Original;
  const LoopAnnotation &Clauses;
  IRBuilder<> Builder;
  SetVector<BasicBlock *> Blocks;
  SetVector<Instruction *> Privates, Recomputed, BaseComputations;
  SetVector<Value *> LiveIns;
  SmallVector<Use *> Hidden;
  SmallVector<std::pair<const Section *, ScratchSection>> Sections;
  ValueToValueMapTy Map;
};
} // namespace

/// Such a pointer is computed again in the copy, to show where it leads.
bool Copier::pointsIntoPrivate(Value *V) const {
  return isa<GetElementPtrInst>(V) && any_of(Sections, [&](const auto &Each) {
           return Each.second.isPrivate() &&
                  rootOf(Each.first->Base) == rootOf(V);
         });
}

/// Whether nothing can give \p Variable a value, or take its address, before
/// the loop starts.
bool Copier::startsUndefined(const AllocaInst &Variable) const {
  // The import has seen to that.
  if (Copy.Host.isImported())
    return true;
  auto &Dominators =
      Copy.FAM.getResult<DominatorTreeAnalysis>(Copy.Host.function());
  // A body's own variables are also destroyed when an exception leaves it.
  auto IsUnwinding = [&](const BasicBlock *Block) {
    for (const DomTreeNode *Node = Dominators[Block];
         Node && !Original.contains(Node->getBlock()); Node = Node->getIDom())
      if (Node->getBlock()->isEHPad())
        return Dominators.dominates(Original.getHeader(), Block);
    return false;
  };
  return all_of(Variable.users(), [&](const User *U) {
    const BasicBlock *Block = cast<Instruction>(U)->getParent();
    return Original.contains(Block) || isa<LifetimeIntrinsic>(U) ||
           !isPotentiallyReachable(Block, Original.getHeader(), nullptr,
                                   &Dominators) ||
           IsUnwinding(Block);
  });
}

/// Adds the code outside the loop that only its failed checks lead to, and from
/// which there is no way back.
void Copier::findDeadEnds() {
  constexpr size_t MaxBlocks = 256;
  auto Ahead = [](BasicBlock *Block) {
    return make_filter_range(successors(Block),
                             [](BasicBlock *To) { return !To->isEHPad(); });
  };
  // The loop's own test comes first, and may well lead to an `exit` too.
  BasicBlock *Test = Original.getHeader();
  while (hasSingleElement(Ahead(Test)) && !Original.isLoopLatch(Test) &&
         *Ahead(Test).begin() != Test)
    Test = *Ahead(Test).begin();
  auto Checks = [&](BasicBlock *Block) {
    return Original.contains(Block) && Block != Test &&
           !Original.isLoopLatch(Block);
  };

  SetVector<BasicBlock *> Dead;
  auto AddAhead = [&](BasicBlock *Block) {
    for (BasicBlock *To : Ahead(Block))
      if (!Original.contains(To))
        Dead.insert(To);
  };
  for_each(make_filter_range(Original.blocks(), Checks), AddAhead);
  const size_t Limit = Dead.size() * MaxBlocks;
  for (size_t Next = 0; Next < std::min(Dead.size(), Limit); ++Next)
    AddAhead(Dead[Next]);

  auto IsDead = [&](BasicBlock *Block) { return Dead.contains(Block); };
  auto LeadsOn = [&](BasicBlock *Block) {
    return isa<ReturnInst>(Block->getTerminator()) ||
           !all_of(Ahead(Block), IsDead) ||
           !all_of(predecessors(Block), [&](BasicBlock *From) {
             return IsDead(From) || Checks(From);
           });
  };
  for (size_t Before = 0; std::exchange(Before, Dead.size()) != Dead.size();)
    Dead.set_subtract(filter_to_vector(Dead, LeadsOn));
  Blocks.insert_range(Dead);
}

void Copier::findBlocks() {
  findDeadEnds();
  SetVector<Loop::Edge> Edges;
  for (BasicBlock *From : Blocks)
    for (BasicBlock *To : successors(From))
      if (!Blocks.contains(To))
        Edges.insert({From, To});
  append_range(Copy.Exits, Edges);

  for (const Section &Private : Clauses.Privates) {
    auto *Variable = dyn_cast<AllocaInst>(Private.Begin);
    if (Variable && Variable->isStaticAlloca() && startsUndefined(*Variable))
      Privates.insert(Variable);
    else if (!isCopied(Private.Begin))
      Sections.push_back({&Private, {.IsInitialised = Copy.Host.isImported()}});
  }
  // Front ends other than KFE's own tell a body's variables by their lifetime.
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (auto *Start = dyn_cast<LifetimeIntrinsic>(&I))
        if (auto *Variable = dyn_cast<AllocaInst>(Start->getArgOperand(0)))
          if (Start->getIntrinsicID() == Intrinsic::lifetime_start &&
              Variable->isStaticAlloca())
            Privates.insert(Variable);
  erase_if(Sections, [&](auto &Each) { return isCopied(Each.first->Begin); });
}

static bool isAddressStep(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return isa<LoadInst, GetElementPtrInst, CastInst>(I) ||
         (Call && Call->getCalledFunction() &&
          !Call->getCalledFunction()->isDeclaration());
}

bool Copier::isAvailable(Value *V) const {
  Function &Host = *Original.getHeader()->getParent();
  return Copy.FAM.getResult<DominatorTreeAnalysis>(Host).dominates(
      V, Original.getLoopPreheader()->getTerminator());
}

bool Copier::canRecompute(Value *V) const {
  return !isa<Instruction>(V) || isAvailable(V) ||
         (isAddressStep(*cast<Instruction>(V)) &&
          all_of(cast<User>(V)->operands(),
                 [&](Value *Operand) { return canRecompute(Operand); }));
}

/// An empty container is not asked for its first element, and has a null base.
Value *Copier::baseOf(const Section &Stated) const {
  auto *Guarded = dyn_cast<PHINode>(Stated.Base);
  if (Guarded && Guarded->getNumIncomingValues() == 2 &&
      !LiveIns.contains(Guarded))
    for (unsigned Side : {0, 1})
      if (isa<ConstantPointerNull>(Guarded->getIncomingValue(Side)) &&
          canRecompute(Guarded->getIncomingValue(!Side)))
        return Guarded->getIncomingValue(!Side);
  return Stated.Base;
}

/// A clause finds `m->val` or `v.data()` by loads of its own. Copied into the
/// loop, they fold with the loop's, which shows the array that it means.
void Copier::findBaseComputation(Value *Base) {
  auto *I = dyn_cast<Instruction>(Base);
  if (!I || LiveIns.contains(I) || isCopied(I) ||
      (isAvailable(I) &&
       (!isAddressStep(*I) || I->getName().contains(".value"))))
    return use(Base);
  for (Value *Operand : I->operands())
    findBaseComputation(Operand);
  BaseComputations.insert(I);
}

/// Some constants become arguments, because LLVM would make too much of them.
void Copier::findHiddenConstants() {
  // What follows from a reduction's start holds for no work-item's start.
  for (PHINode &Phi : Original.getHeader()->phis()) {
    Use &Start =
        Phi.getOperandUse(Phi.getBasicBlockIndex(Original.getLoopPreheader()));
    bool IsCounter = any_of(Phi.users(), [&](User *U) {
      BasicBlock *Block = cast<Instruction>(U)->getParent();
      return Original.contains(Block) && Original.isLoopExiting(Block);
    });
    if (isa<UndefValue>(Start) || (isa<Constant>(Start) && !IsCounter))
      Hidden.push_back(&Start);
  }

  // A loop that runs only once would lose its counter.
  constexpr unsigned FewPasses = 3;
  Function &Host = *Original.getHeader()->getParent();
  unsigned Passes = Copy.FAM.getResult<ScalarEvolutionAnalysis>(Host)
                        .getSmallConstantMaxTripCount(&Original);
  if (!Passes || Passes > FewPasses)
    return;
  for (BasicBlock *Block : Original.blocks())
    if (auto *Test = dyn_cast<ICmpInst>(Block->getTerminator()->getOperand(0));
        Test && Original.contains(Test) && Original.isLoopExiting(Block))
      for (Use &Operand : Test->operands())
        if (isa<ConstantInt>(Operand))
          Hidden.push_back(&Operand);
}

void Copier::findLiveIns() {
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        use(Operand);
  for (auto [From, To] : Copy.Exits)
    for (PHINode &Phi : To->phis())
      use(Phi.getIncomingValueForBlock(From));

  use(Clauses.Condition);
  use(Clauses.InOrder);
  for (const DataClause &Clause : Clauses.Data)
    Sections.emplace_back(&Clause.Memory, ScratchSection()).second.Way =
        Clause.Way;
  for (const ReductionClause &Clause : Clauses.Reductions)
    Sections.emplace_back(&Clause.Memory, ScratchSection()).second.Reduction =
        &Clause;
  for (auto &[Stated, Copied] : Sections) {
    Copied.Base = Copied.isPrivate() ? Stated->Begin : baseOf(*Stated);
    findBaseComputation(Copied.Base);
  }
  for (auto &[Stated, Copied] : Sections) {
    if (!Copied.isPrivate())
      use(Stated->Begin);
    use(Stated->Bytes);
  }
}

void Copier::createFunction() {
  Function &Host = *Original.getHeader()->getParent();
  Copy.LiveIns.assign(LiveIns.begin(), LiveIns.end());
  for (Use *Fixed : Hidden)
    Copy.LiveIns.push_back(isa<UndefValue>(*Fixed)
                               ? Constant::getNullValue((*Fixed)->getType())
                               : Fixed->get());
  auto Types =
      map_to_vector(Copy.LiveIns, [](Value *V) { return V->getType(); });
  Copy.F = Function::Create(
      FunctionType::get(Builder.getVoidTy(), Types, false),
      Function::InternalLinkage, "kfe.scratch", Host.getParent());
  // Without this, LLVM would turn instructions back into library calls.
  Copy.F->addFnAttr("no-builtins");
  for (auto [LiveIn, Parameter] : zip(LiveIns, Copy.F->args())) {
    Parameter.setName(valueName(displayName(*LiveIn)));
    Map[LiveIn] = &Parameter;
    if (auto *Variable = dyn_cast<AllocaInst>(LiveIn))
      if (auto Size = Variable->getAllocationSize(Host.getDataLayout()))
        Copy.F->addDereferenceableParamAttr(Parameter.getArgNo(), *Size);
  }
  Builder.SetInsertPoint(
      BasicBlock::Create(Host.getContext(), "entry", Copy.F));
}

void Copier::copyPrivates() {
  for (Instruction *Private : Privates)
    Map[Private] = Builder.Insert(Private->clone(), Private->getName());
  for (Instruction *I : Recomputed) {
    Instruction *Again = Builder.Insert(I->clone(), I->getName());
    RemapInstruction(Again, Map, RF_NoModuleLevelChanges);
    Map[I] = Again;
  }
}

BasicBlock *Copier::createExit(Loop::Edge Edge) {
  IRBuilder<> Exit(BasicBlock::Create(Builder.getContext(), "exit", Copy.F));
  if (Edge.second->isEHPad()) {
    // Inlining turns every invoke into a call.
    Exit.CreateUnreachable();
    return Exit.GetInsertBlock();
  }
  Exit.SetCurrentDebugLocation(Edge.second->getTerminator()->getDebugLoc());
  SmallVector<Value *> Operands = {
      Exit.getInt32(find(Copy.Exits, Edge) - Copy.Exits.begin())};
  for (PHINode &Phi : Edge.second->phis())
    Operands.push_back(copyOf(Phi.getIncomingValueForBlock(Edge.first)));
  createMarker(Exit, Marker::Exit, Exit.getVoidTy(), Operands);
  Exit.CreateRetVoid();
  return Exit.GetInsertBlock();
}

void Copier::copyBlocks() {
  BasicBlock *Entry = Builder.GetInsertBlock();
  Map[Original.getLoopPreheader()] = Entry;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : Blocks) {
    Copies.push_back(CloneBasicBlock(Block, Map, "", Copy.F));
    Map[Block] = Copies.back();
  }
  remapInstructionsInBlocks(Copies, Map);
  for (Loop::Edge Edge : Copy.Exits)
    cast<BasicBlock>(Map[Edge.first])
        ->getTerminator()
        ->replaceSuccessorWith(Edge.second, createExit(Edge));
  Builder.CreateBr(Copies.front());
  for (auto [Index, Fixed] : enumerate(Hidden)) {
    Argument *Parameter = Copy.F->getArg(LiveIns.size() + Index);
    Parameter->setName(valueName(displayName(*Fixed->getUser())));
    cast<User>(Map[Fixed->getUser()])
        ->setOperand(Fixed->getOperandNo(), Parameter);
  }
  Builder.SetInsertPoint(Copies.front()->getFirstInsertionPt());
}

void Copier::copyClauses() {
  if (Clauses.Condition)
    Copy.Condition = copyOf(Clauses.Condition);
  if (Clauses.InOrder)
    Copy.InOrder = copyOf(Clauses.InOrder);
  for (auto &[Stated, Copied] : Sections) {
    Copied.OnHost = Stated;
    Copied.Name = Stated->Name;
    Copied.Bytes = copyOf(Stated->Bytes);
  }
  for (Instruction *I : BaseComputations) {
    auto *Invoke = dyn_cast<InvokeInst>(I);
    Instruction *Step =
        Builder.Insert(Invoke ? createCallMatchingInvoke(Invoke) : I->clone());
    RemapInstruction(Step, Map, RF_NoModuleLevelChanges);
    Map[I] = Step;
  }
  for (ScratchSection &Copied : make_second_range(Sections)) {
    createMarker(Builder, Marker::ClauseBase, Builder.getVoidTy(),
                 {Builder.getInt32(Copy.Sections.size()),
                  copyOf(std::exchange(Copied.Base, nullptr)),
                  copyOf(Copied.OnHost->Begin)});
    Copy.Sections.push_back(Copied);
  }
}

void kfe::copyHostLoop(ScratchLoop &Copy) { Copier(Copy).run(); }
