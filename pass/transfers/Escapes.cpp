// LLVM's capture tracking stops at a store and at a call. An array's address is
// often in a variable, and passed to helpers and parallel regions, so this
// follows it through those. All the fields of a variable count as one.
//
// Launchers keep no address. What a kernel does with one shows in the
// sequential loop, which is still there.

#include "pass/transfers/Escapes.h"
#include "pass/support/Functions.h"
#include "pass/transfers/Effects.h"
#include "pass/transfers/LibraryCalls.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

constexpr unsigned MaxDepth = 3, MaxValues = 4000;

namespace {

/// What holds for every array of a module.
struct Program {
  Program(Module &M, FunctionAnalysisManager &FAM);
  const TargetLibraryInfo &libraryFor(Instruction &I) const {
    return FAM.getResult<TargetLibraryAnalysis>(*I.getFunction());
  }

  FunctionAnalysisManager &FAM;
  SmallPtrSet<const Function *, 16> Launchers;
  /// The functions that unseen code can run while `main` waits for it.
  SmallSetVector<Function *, 16> Callbacks;
  bool MayJump = false;
};

/// Follows the address of one array.
class Walk {
public:
  Walk(Value &Array, const Program &Whole);

  bool IsHidden = true, IsLaunched = false;
  SmallVector<CallBase *> Frees;

private:
  bool follow(Use &U, unsigned Depth);
  bool followCall(CallBase &Call, Use &U, unsigned Depth);
  bool followStore(Value *Address, unsigned Depth);

  const Program &Whole;
  /// Values that lead to the array after so many loads.
  SetVector<std::pair<Value *, unsigned>> Found;
};

} // namespace

static bool isRunDirectly(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && (Call->isCallee(&U) || forkedRegion(*Call) == U.get());
}

Program::Program(Module &M, FunctionAnalysisManager &FAM) : FAM(FAM) {
  for (Function &F : M) {
    MayJump |= F.hasFnAttribute(Attribute::ReturnsTwice);
    if (!F.isDeclaration() && (!all_of(F.uses(), isRunDirectly) ||
                               (!F.hasLocalLinkage() && F.getName() != "main")))
      Callbacks.insert(&F);
    if (!isNewLauncher(F))
      continue;
    Launchers.insert(&F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Launchers.insert(Call->getCalledFunction());
  }
  for (size_t Next = 0; Next < Callbacks.size(); ++Next)
    for (Instruction &I : instructions(*Callbacks[Next]))
      for (Value *Operand : I.operands())
        if (auto *Used = dyn_cast<Function>(Operand))
          Callbacks.insert(Used);
}

Walk::Walk(Value &Array, const Program &Whole) : Whole(Whole) {
  Found.insert({&Array, 0});
  for (size_t Next = 0; IsHidden && Next < Found.size(); ++Next) {
    auto [V, Depth] = Found[Next];
    IsHidden = Depth <= MaxDepth && Next < MaxValues &&
               all_of(V->uses(), [&](Use &U) { return follow(U, Depth); });
  }
}

/// \p Address now holds what leads to the array after \p Depth loads.
bool Walk::followStore(Value *Address, unsigned Depth) {
  Value *Variable = getUnderlyingObject(Address, /*MaxLookup=*/0);
  const auto *Global = dyn_cast<GlobalVariable>(Variable);
  Found.insert({Variable, Depth + 1});
  return isa<AllocaInst>(Variable) || (Global && Global->hasLocalLinkage());
}

bool Walk::followCall(CallBase &Call, Use &U, unsigned Depth) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || !Call.isArgOperand(&U))
    return false;
  if (Whole.Launchers.contains(Callee))
    return IsLaunched = true;
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call))
    return Depth == 0 || &U != &Copy->getRawSourceUse() ||
           followStore(Copy->getRawDest(), Depth - 1);
  if (isa<MemSetInst, LifetimeIntrinsic>(Call) ||
      Callee->getName() == "kfe_data")
    return true;
  if (auto Freed = releaseBy(Call, Whole.libraryFor(Call))) {
    Frees.push_back(&Call);
    return Freed->Kind == KFE_RELEASE_FREE || Freed->Kind == KFE_RELEASE_SIZED;
  }
  // A region's parameters are its fork's operands, but for the first.
  Function *Region = forkedRegion(Call);
  if (Function *Run = Region ? Region : copyableCallee(Call)) {
    const unsigned Number = U.getOperandNo() - (Region ? 1 : 0);
    if (Number >= Run->arg_size())
      return false;
    Found.insert({Run->getArg(Number), Depth});
    return true;
  }
  const std::optional<LibraryUse> Known = LibraryUse::of(Call);
  return Depth == 0 && Known && Known->keepsNoAddress();
}

bool Walk::follow(Use &U, unsigned Depth) {
  User *By = U.getUser();
  if (auto *I = dyn_cast<Instruction>(By)) {
    if (Whole.Launchers.contains(I->getFunction()))
      return IsLaunched = true;
    if (isa<Constant>(U) &&
        (Whole.MayJump || Whole.Callbacks.contains(I->getFunction())))
      return false;
  }
  if (isa<GEPOperator, PHINode, SelectInst, FreezeInst, PtrToIntOperator,
          IntToPtrInst>(By) ||
      (isa<LoadInst>(By) && Depth > 0)) {
    // A narrower value is no address.
    const Type *T = By->getType();
    if (isa<PtrToIntOperator>(By) ||
        !(T->isFloatingPointTy() ||
          (T->isIntegerTy() && T->getIntegerBitWidth() < 64)))
      Found.insert({By, Depth - isa<LoadInst>(By)});
    return true;
  }
  if (auto *Store = dyn_cast<StoreInst>(By))
    return U.getOperandNo() == StoreInst::getPointerOperandIndex() ||
           followStore(Store->getPointerOperand(), Depth);
  if (auto *Call = dyn_cast<CallBase>(By))
    return followCall(*Call, U, Depth);
  if (auto *Return = dyn_cast<ReturnInst>(By)) {
    Function &F = *Return->getFunction();
    for (User *Call : F.users())
      Found.insert({Call, Depth});
    return F.hasLocalLinkage() && !F.hasAddressTaken();
  }
  if (isa<BinaryOperator>(By)) {
    Found.insert({By, Depth});
    return true;
  }
  return isa<LoadInst, ICmpInst>(By) ||
         (isa<AtomicRMWInst, AtomicCmpXchgInst>(By) && Depth == 0 &&
          U.getOperandNo() == 0);
}

static void hide(IRBuilderBase &Builder, Value *Array, Value *Bytes) {
  callRuntime(Builder, "kfe_hide", Builder.getVoidTy(),
              {Array, Builder.CreateZExtOrTrunc(Bytes, Builder.getInt64Ty()),
               Builder.getInt64(isa<CallBase>(Array))});
}

bool transfers::hideArrays(Module &M, FunctionAnalysisManager &FAM) {
  const Program Whole(M, FAM);
  SmallSetVector<CallBase *, 16> Frees;
  auto IsWorthHiding = [&](Value &Array) {
    const Walk Path(Array, Whole);
    if (Path.IsHidden && Path.IsLaunched)
      Frees.insert_range(Path.Frees);
    return Path.IsHidden && Path.IsLaunched;
  };
  SmallVector<CallBase *> Blocks;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && !Call->isMustTailCall() &&
          !allocationBy(*Call, Whole.libraryFor(I)).empty() && IsWorthHiding(I))
        Blocks.push_back(Call);
  SmallVector<GlobalVariable *> Statics;
  Function *Main = M.getFunction("main");
  for (GlobalVariable &Global : M.globals())
    if (Main && !Main->isDeclaration() && Global.hasLocalLinkage() &&
        !Global.isConstant() && !Global.isThreadLocal() &&
        Global.getValueType()->isArrayTy() && IsWorthHiding(Global))
      Statics.push_back(&Global);

  for (CallBase *Call : Blocks) {
    const SmallVector<Value *, 2> Factors =
        allocationBy(*Call, Whole.libraryFor(*Call));
    IRBuilder<> Builder(pointAfter(*Call));
    hide(Builder, Call,
         Factors.size() == 1 ? Factors[0]
                             : Builder.CreateMul(Factors[0], Factors[1]));
  }
  for (GlobalVariable *Global : Statics) {
    BasicBlock &Entry = Main->getEntryBlock();
    IRBuilder<> Builder(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca());
    hide(Builder, Global,
         Builder.getInt64(*sizeOfVariable(*Global, M.getDataLayout())));
  }
  for (CallBase *Free : Frees) {
    IRBuilder<> Builder(Free);
    callRuntime(Builder, "kfe_unhide", Builder.getVoidTy(),
                Free->getArgOperand(0));
  }
  FAM.clear();
  return !Blocks.empty() || !Statics.empty();
}
