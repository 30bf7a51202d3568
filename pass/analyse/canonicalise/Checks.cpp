// A path that ends the program needs nothing undone. The kernel keeps the
// values that it uses, and the launcher runs it. After any other path the
// program goes on, so libkfe undoes the launch, and the host runs the loop.

#include "pass/analyse/canonicalise/Checks.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/builtins/Builtins.h"
#include "pass/ir/Record.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

namespace {
/// The code behind an edge that leaves the loop for good.
struct DeadEnd {
  DeadEnd(BasicBlock &From, BasicBlock &To);

  auto code() const {
    SmallVector<Instruction *> All;
    for (BasicBlock *Block : Blocks)
      append_range(All, make_pointer_range(*Block));
    return All;
  }

  BasicBlock *From;
  BlockSet Blocks;
  /// What it uses of the code before it, and the variables that it has to
  /// itself.
  SetVector<Value *> Inputs, Variables;
};
} // namespace

DeadEnd::DeadEnd(BasicBlock &From, BasicBlock &To)
    : From(&From), Blocks(blocksFrom(To)) {
  auto IsInside = [&](Value *V) {
    return isa<Instruction>(V) &&
           Blocks.contains(cast<Instruction>(V)->getParent());
  };
  for (Instruction *I : code())
    for (Use &Operand : I->operands()) {
      auto *Phi = dyn_cast<PHINode>(I);
      BasicBlock *Via = Phi ? Phi->getIncomingBlock(Operand) : &To;
      if (!isa<Instruction, Argument>(Operand) || IsInside(Operand) ||
          !(Blocks.contains(Via) || (Via == &From && I->getParent() == &To)))
        continue;
      bool IsOwn = isa<AllocaInst>(Operand) &&
                   cast<AllocaInst>(Operand)->isStaticAlloca() &&
                   all_of(Operand->users(), IsInside);
      (IsOwn ? Variables : Inputs).insert(Operand);
    }
}

/// Those that do something, and have no Fail marker yet.
static SmallVector<DeadEnd, 0> findDeadEnds(Function &F) {
  SmallVector<DeadEnd, 0> Found;
  const BlockSet Live = blocksThatReturn(F);
  for (BasicBlock *From : Live)
    for (BasicBlock *To : BlockSet(from_range, successors(From)))
      if (!Live.contains(To) && any_of(blocksFrom(*To), [](BasicBlock *Block) {
            return any_of(*Block, [](Instruction &I) {
              return I.mayHaveSideEffects() && !asMarker(&I, Marker::Fail);
            });
          }))
        Found.emplace_back(*From, *To);
  return Found;
}

static void fail(BasicBlock &Block, ArrayRef<Value *> Operands = {}) {
  IRBuilder<> Builder(&Block);
  createMarker(Builder, Marker::Fail, Builder.getVoidTy(), Operands);
  Builder.CreateUnreachable();
}

/// Leads the edge into \p End to a Fail marker instead.
static void replace(const DeadEnd &End, ArrayRef<Value *> Operands = {}) {
  auto *Failed = BasicBlock::Create(End.From->getContext(), "failed",
                                    End.From->getParent());
  fail(*Failed, Operands);
  for (BasicBlock *To : successors(End.From))
    if (To == End.Blocks.front())
      To->removePredecessor(End.From, /*KeepOneInputPHIs=*/true);
  End.From->getTerminator()->replaceSuccessorWith(End.Blocks.front(), Failed);
}

void kfe::addCheck(Value *Fails, Instruction &Before) {
  Instruction *End =
      SplitBlockAndInsertIfThen(Fails, &Before, /*Unreachable=*/true);
  BasicBlock &Failed = *End->getParent();
  End->eraseFromParent();
  fail(Failed);
}

bool kfe::hoistChecks(ScratchLoop &Copy) {
  Loop &L = *Copy.loop();
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  const BlockSet Live = blocksThatReturn(*Copy.F);
  bool Changed = false;
  for (BasicBlock *Block : L.blocks()) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || !Branch->isConditional() ||
        isa<Constant>(Branch->getCondition()) ||
        !L.isLoopInvariant(Branch->getCondition()) ||
        !Copy.isUnconditional(*Branch, L))
      continue;
    bool Passes = Live.contains(Branch->getSuccessor(0));
    if (Passes == Live.contains(Branch->getSuccessor(1)))
      continue;
    createMarker(
        Builder, Marker::Require, Builder.getVoidTy(),
        {Builder.CreateICmpEQ(Branch->getCondition(), Builder.getInt1(Passes)),
         Builder.getInt64(KFE_HOST_CHECK_FAILS)});
    Branch->setCondition(Builder.getInt1(Passes));
    Changed = true;
  }
  return Changed;
}

static bool isErrorStream(Value *V) {
  if (isa<LoadInst>(V) || asMarker(V, Marker::Read))
    V = cast<User>(V)->getOperand(0);
  return isa<GlobalVariable>(V) &&
         is_contained({"stderr", "_ZSt4cerr", "_ZSt4clog"}, V->getName());
}

static bool complains(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || isMarker(Call))
    return false;
  StringRef Name = calleeName(I);
  if (Name.starts_with("_FortranAioBeginExternal"))
    return any_of(drop_end(Call->args(), 2), [](Value *Unit) {
      return Unit->getType()->isIntegerTy(32) && match(Unit, m_Zero());
    });
  // A function that takes a format cannot be inlined.
  if (Function *Callee = Call->getCalledFunction();
      Callee && Callee->isVarArg() && !Callee->empty())
    return any_of(instructions(*Callee),
                  [](Instruction &Inner) { return isErrorStream(&Inner); });
  return any_of(Call->args(), isErrorStream) ||
         is_contained<StringRef>(
             {"perror", "warn", "warnx", "MPI_Abort", HostOnlyName}, Name);
}

/// Whether the program could look at the loop's results after `exit`.
static bool hasExitHandlers(const Module &M) {
  return M.getNamedGlobal("llvm.global_dtors") ||
         any_of(M, [](const Function &F) {
           return is_contained({"atexit", "on_exit", "__cxa_atexit"},
                               F.getName()) &&
                  any_of(F.users(), [](const User *Call) {
                    const auto *Run = dyn_cast<Function>(Call->getOperand(0));
                    return !Run || !Run->isDeclaration();
                  });
         });
}

/// Whether nothing of the program runs after \p Last. An exception that leaves
/// an OpenMP loop ends it too.
static bool endsProgram(const CallInst &Last, const ScratchLoop &Copy) {
  static const Regex Aborts("^(abort|__assert_fail|_exit|_Exit|llvm\\..*trap|"
                            "_ZSt9terminatev)$|__glibcxx_assert_fail"),
      Exits("^(exit|errx?|_FortranAStopStatement.*)$");
  StringRef Name = calleeName(Last);
  return Aborts.match(Name) || (Copy.Host.isImported() && !Copy.Catches) ||
         (Exits.match(Name) && !hasExitHandlers(*Last.getModule()));
}

/// Whether a kernel can hand \p Input to the host.
static bool canPass(Value *Input, const ScratchLoop &Copy) {
  Type *T = Input->getType();
  if (!T->isPointerTy())
    return (T->isIntegerTy() || T->isFloatingPointTy()) &&
           T->getScalarSizeInBits() <= 64;
  SmallPtrSet<const Value *, 4> Private;
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase))
    Private.insert(rootOf(Clause->getArgOperand(1)));
  return none_of(objectsOf(Input), [&](const Value *Object) {
    if (const auto *Load = dyn_cast<LoadInst>(Object))
      return any_of(objectsOf(addressOf(*Load)), IsaPred<AllocaInst>);
    return isa<AllocaInst>(Object) || Private.contains(Object);
  });
}

/// Whether \p End could show a partial result, which the sequential loop would
/// have had otherwise.
static bool mayShowTotals(const DeadEnd &End, ScratchLoop &Copy) {
  auto &Evolution = Copy.get<ScalarEvolutionAnalysis>();
  auto Counts = [&](PHINode &Phi) {
    return Evolution.isSCEVable(Phi.getType()) &&
           isa<SCEVAddRecExpr>(Evolution.getSCEV(&Phi));
  };
  auto Looks = [](Instruction *I) {
    return (isa<LoadInst>(I) && !isErrorStream(I)) ||
           (isa<CallInst>(I) && cast<CallInst>(I)->getCalledFunction() &&
            !cast<CallInst>(I)->getCalledFunction()->empty());
  };
  bool HasTotals =
      !all_of(Copy.loop()->getHeader()->phis(), Counts) ||
      !Copy.Host.Clauses.Reductions.empty() ||
      any_of(instructions(*Copy.F), std::mem_fn(&Instruction::isAtomic));
  return HasTotals &&
         (any_of(End.code(), Looks) || !all_of(End.Inputs, [&](Value *Input) {
            return Copy.loop()->isLoopInvariant(Input) && isErrorStream(Input);
          }));
}

static bool canOutline(const DeadEnd &End, ScratchLoop &Copy) {
  constexpr size_t MaxInputs = 16;
  return End.Inputs.size() <= MaxInputs &&
         all_of(End.Inputs, [&](Value *V) { return canPass(V, Copy); }) &&
         all_of(End.Blocks,
                [&](BasicBlock *Block) {
                  CallInst *Last = failureIn(*Block);
                  return !Last || endsProgram(*Last, Copy);
                }) &&
         (Copy.Host.isImported() || !mayShowTotals(End, Copy));
}

/// The host's run of the loop is about to take the place of \p End.
static void abandon(const DeadEnd &End, ScratchLoop &Copy) {
  Copy.MayStop |= !Copy.Host.isImported();
  replace(End);
}

bool kfe::abandonAtChecks(ScratchLoop &Copy) {
  Loop &L = *Copy.loop();
  SmallVector<Instruction *> Complaints;
  for (BasicBlock *Block : L.blocks())
    if (auto First = find_if(*Block, complains);
        First != Block->end() && !Copy.isUnconditional(*First, L))
      Complaints.push_back(&*First);
  SmallVector<DeadEnd, 0> Ends = findDeadEnds(*Copy.F);
  erase_if(Ends, [&](const DeadEnd &End) { return canOutline(End, Copy); });

  for (const DeadEnd &End : Ends)
    abandon(End, Copy);
  for (Instruction *Complaint : Complaints) {
    IRBuilder<> Builder(Complaint);
    // A check behind this one may stop the loop.
    Copy.MayStop |= !Copy.Host.isImported() && !findDeadEnds(*Copy.F).empty();
    createMarker(Builder, Marker::Fail, Builder.getVoidTy(), {});
    changeToUnreachable(Complaint);
  }
  return !Complaints.empty() || !Ends.empty();
}

/// Makes `void handler(const uint64_t *inputs)`.
static Function *createHandler(const DeadEnd &End, Function &Host) {
  IRBuilder<> Builder(Host.getContext());
  Function *Handler = createHostFunction(
      Host, "kfe.failure",
      FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), false));
  Handler->removeFnAttr(Attribute::NoUnwind);
  Handler->addFnAttr(Attribute::Cold);
  Builder.SetInsertPoint(BasicBlock::Create(Host.getContext(), "", Handler));
  ValueToValueMapTy Map;
  for (Value *Variable : End.Variables)
    Map[Variable] = Builder.Insert(cast<Instruction>(Variable)->clone());
  for (auto [Slot, Input] : enumerate(End.Inputs))
    Map[Input] = loadSlot(Builder, Input->getType(), Handler->getArg(0), Slot);
  Map[End.From] = Builder.GetInsertBlock();
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : End.Blocks) {
    Copies.push_back(CloneBasicBlock(Block, Map, "", Handler));
    Map[Block] = Copies.back();
    for (PHINode &Phi : Copies.back()->phis()) {
      bool NeedsEntry = Block == End.Blocks.front();
      Phi.removeIncomingValueIf([&](unsigned Index) {
        BasicBlock *Via = Phi.getIncomingBlock(Index);
        return !End.Blocks.contains(Via) &&
               !(Via == End.From && std::exchange(NeedsEntry, false));
      });
    }
  }
  remapInstructionsInBlocks(Copies, Map);
  Builder.CreateBr(Copies.front());
  stripDebugInfo(*Handler);
  return Handler;
}

void kfe::outlineChecks(ScratchLoop &Copy) {
  Copy.invalidate();
  SmallVector<DeadEnd, 0> Ends = findDeadEnds(*Copy.F);
  // One path that the host must follow itself decides for all.
  const bool IsAbandoned =
      !findMarkers(*Copy.F, Marker::Fail).empty() ||
      !all_of(Ends, [&](const DeadEnd &End) { return canOutline(End, Copy); });
  for (const DeadEnd &End : Ends) {
    if (IsAbandoned) {
      abandon(End, Copy);
      continue;
    }
    IRBuilder<> Builder(End.From->getTerminator());
    SmallVector<Value *> Operands{createHandler(End, Copy.Host.function())};
    for (Value *Input : End.Inputs) {
      Type *Bits = Builder.getIntNTy(
          Copy.F->getDataLayout().getTypeSizeInBits(Input->getType()));
      Operands.push_back(Builder.CreateZExt(
          Builder.CreateBitOrPointerCast(Input, Bits), Builder.getInt64Ty()));
    }
    replace(End, Operands);
  }
  removeUnreachableBlocks(*Copy.F);
  Copy.invalidate();
}
