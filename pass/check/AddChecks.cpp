#include "pass/check/AddChecks.h"
#include "annotations/Annotations.h"
#include "kfe/abi.h"
#include "pass/check/Steering.h"
#include "pass/schedule/Iteration.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

/// Builds one loop's kfe_check.
class CheckBuilder {
public:
  explicit CheckBuilder(Function &Iteration)
      : Iteration(Iteration), M(*Iteration.getParent()), B(M.getContext()) {}

  /// The copy is for the same processor as \p Launcher.
  Constant *run(const Function &Launcher) {
    createFunction(Launcher);
    copyIteration();
    Steering = findSteering(*F);
    SmallVector<std::pair<Instruction *, unsigned>> Accesses;
    {
      DominatorTree Dominators(*F);
      LoopInfo Loops(Dominators);
      for (Instruction &I : instructions(F))
        if (arrayOf(I))
          Accesses.emplace_back(&I,
                                parallelDepth(Loops.getLoopFor(I.getParent())));
      for (Loop *L : Loops.getLoopsInPreorder())
        if (isParallel(*L))
          reportTrips(*L);
    }
    for (auto [Access, Depth] : Accesses)
      redirect(*Access, Depth);
    finish();
    return table(ConstantStruct::getAnon(
        {table(ConstantStruct::getAnon(M.getContext(), Sites)),
         B.getInt64(Sites.size()), F}));
  }

private:
  enum Parameter { Checker, Indices, Bases, Scalars };

  Constant *table(Constant *Contents) {
    auto *Global = new GlobalVariable(
        M, Contents->getType(), /*isConstant=*/true,
        GlobalValue::PrivateLinkage, Contents, F->getName() + ".data");
    Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    return Global;
  }

  Value *callRuntime(StringRef Name, Type *Result,
                     ArrayRef<Value *> Arguments) {
    auto Types = map_to_vector(Arguments, std::mem_fn(&Value::getType));
    CallInst *Call = B.CreateCall(
        M.getOrInsertFunction(Name, FunctionType::get(Result, Types, false)),
        Arguments);
    Call->setDoesNotThrow();
    return Call;
  }

  void createFunction(const Function &Launcher) {
    SmallVector<Type *> Pointers(Scalars + 1, B.getPtrTy());
    F = Function::createWithDefaultAttr(
        FunctionType::get(B.getVoidTy(), Pointers, false),
        Function::InternalLinkage, 0,
        Iteration.getFnAttribute("kfe.iteration").getValueAsString() + ".check",
        &M);
    F->setDoesNotThrow();
    // Programs that never check should not pay for unrolled copies.
    F->addFnAttr(Attribute::OptimizeForSize);
    for (StringRef Key : {"target-cpu", "target-features"})
      if (Launcher.hasFnAttribute(Key))
        F->addFnAttr(Launcher.getFnAttribute(Key));
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  }

  Value *argumentFor(const Argument &Wanted) {
    static constexpr std::pair<Role, Parameter> Sources[] = {
        {Role::Index, Indices},
        {Role::Array, Bases},
        {Role::Scalar, Scalars},
        {Role::State, Scalars}};
    for (auto [Kind, Source] : Sources)
      if (std::optional<unsigned> Slot = numberIn(Kind, Wanted))
        return B.CreateAlignedLoad(
            Wanted.getType(),
            B.CreateConstGEP1_64(B.getInt64Ty(), F->getArg(Source), *Slot),
            Align(8), Wanted.getName());
    return PoisonValue::get(Wanted.getType());
  }

  void copyIteration() {
    SmallVector<Value *> Arguments;
    for (const Argument &Wanted : Iteration.args()) {
      Arguments.push_back(argumentFor(Wanted));
      if (numberIn(Role::Array, Wanted))
        Arrays[Arguments.back()] = &Wanted;
    }
    CallInst *Call = B.CreateCall(&Iteration, Arguments);
    B.CreateRetVoid();
    InlineFunctionInfo Info;
    InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr,
                   /*InsertLifetime=*/false);
  }

  /// The iteration function's parameter for the array that \p I accesses.
  const Argument *arrayOf(Instruction &I) const {
    Use *Address = addressUse(I);
    return Address ? Arrays.lookup(getUnderlyingObject(*Address, 0)) : nullptr;
  }

  static unsigned parallelDepth(const Loop *L) {
    unsigned Depth = 0;
    for (; L; L = L->getParentLoop())
      Depth += isParallel(*L);
    return Depth;
  }

  void reportTrips(const Loop &L) {
    BasicBlock *Header = L.getHeader();
    B.SetInsertPoint(Header, Header->getFirstNonPHIIt());
    PHINode *Trip = B.CreatePHI(B.getInt64Ty(), 2, "trip");
    Value *Next = B.CreateAdd(Trip, B.getInt64(1));
    for (BasicBlock *From : predecessors(Header))
      Trip->addIncoming(L.contains(From) ? Next : B.getInt64(0), From);
    callRuntime("kfe_check_trip", B.getVoidTy(),
                {F->getArg(Checker), B.getInt64(parallelDepth(&L)), Trip});
  }

  Constant *describe(Instruction &Access, unsigned Depth) {
    const Argument &Array = *arrayOf(Access);
    uint64_t Flags = isa<LoadInst>(Access) ? KFE_ACCESS_READ : KFE_ACCESS_WRITE;
    if (Access.isAtomic() || Array.getAttributes().hasAttribute("kfe.reduce"))
      Flags = KFE_ACCESS_SHARED;
    bool IsPlain = isa<LoadInst, StoreInst>(Access);
    uint64_t Size = M.getDataLayout().getTypeStoreSize(
        IsPlain ? getLoadStoreType(&Access) : Access.getOperand(1)->getType());

    StringRef File = Iteration.getFnAttribute("kfe.file").getValueAsString();
    uint64_t Line = numericAttribute(Iteration, "kfe.line");
    if (const DebugLoc &Place = Access.getDebugLoc();
        Place && Place.getLine()) {
      File = Place->getFilename();
      Line = Place.getLine();
    }
    Constant *&FileName = Files[File];
    if (!FileName)
      FileName = table(ConstantDataArray::getString(M.getContext(), File));
    // In the order of kfe_site.
    return ConstantStruct::getAnon(
        {B.getInt64(*numberIn(Role::Array, Array)), B.getInt64(Flags),
         B.getInt64(Size),
         B.getInt64(IsPlain ? getLoadStoreAlignment(&Access).value() : Size),
         B.getInt64(Depth), B.getInt64(Steering.contains(&Access)), FileName,
         B.getInt64(Line)});
  }

  void redirect(Instruction &Access, unsigned Depth) {
    if (!Abandon) {
      Abandon = BasicBlock::Create(M.getContext(), "abandon", F);
      ReturnInst::Create(M.getContext(), Abandon);
    }
    B.SetInsertPoint(&Access);
    Value *Stored = ConstantPointerNull::get(B.getPtrTy());
    if (auto *Store = dyn_cast<StoreInst>(&Access)) {
      Type *T = Store->getValueOperand()->getType();
      Value *&Slot = Slots[T];
      if (!Slot)
        Slot = new AllocaInst(T, 0, "stored", F->getEntryBlock().begin());
      B.CreateStore(Store->getValueOperand(), Stored = Slot);
    }
    Use &Address = *addressUse(Access);
    Value *Number = B.getInt64(Sites.size());
    Sites.push_back(describe(Access, Depth));
    Address = callRuntime("kfe_check_access", B.getPtrTy(),
                          {F->getArg(Checker), Number,
                           B.CreatePtrToInt(Address, B.getInt64Ty()), Stored});
    SplitBlockAndInsertIfThen(B.CreateIsNull(Address), &Access,
                              /*Unreachable=*/false, nullptr, nullptr, nullptr,
                              Abandon);
  }

  /// Turns kfe.math.NAME.TYPE into the C library's function.
  void callHostMath(CallInst &Call, StringRef Name) {
    FunctionCallee Host = M.getOrInsertFunction(
        (Name.split('.').first + (Call.getType()->isFloatTy() ? "f" : ""))
            .str(),
        Call.getFunctionType());
    Call.setCalledFunction(Host);
  }

  void finish() {
    for (Instruction &I : instructions(F)) {
      // The annotation is spent, and the locations belong to another function.
      I.setMetadata(LLVMContext::MD_loop, nullptr);
      I.setDebugLoc({});
      if (auto *Call = dyn_cast<CallInst>(&I))
        if (StringRef Name = Call->getCalledOperand()->getName();
            Name.consume_front("kfe.math."))
          callHostMath(*Call, Name);
    }
    stripDebugInfo(*F);
  }

  Function &Iteration;
  Module &M;
  IRBuilder<> B;
  Function *F = nullptr;
  BasicBlock *Abandon = nullptr;
  DenseMap<const Value *, const Argument *> Arrays;
  DenseSet<const Value *> Steering;
  DenseMap<Type *, Value *> Slots;
  StringMap<Constant *> Files;
  SmallVector<Constant *> Sites;
};

} // namespace

/// The kfe_loop that points at \p Iteration's program.
static GlobalVariable *descriptorOf(const Function &Iteration) {
  if (Constant *Program = linkedGlobal(Iteration, "kfe.program"))
    for (User *Fields : Program->users())
      for (User *Holder : Fields->users())
        if (auto *Descriptor = dyn_cast<GlobalVariable>(Holder))
          return Descriptor;
  return nullptr;
}

static bool addCheck(Function &Iteration) {
  constexpr unsigned Field = offsetof(kfe_loop, check) / 8;
  GlobalVariable *Descriptor = descriptorOf(Iteration);
  if (!Descriptor ||
      Descriptor->getInitializer()->getNumOperands() != sizeof(kfe_loop) / 8)
    return false;
  auto Fields = map_to_vector(Descriptor->getInitializer()->operands(),
                              [](Value *V) { return cast<Constant>(V); });
  auto Launch = find_if(Descriptor->users(), IsaPred<Instruction>);
  // libkfe takes nothing on trust about a fused loop.
  bool IsFused = !Fields[offsetof(kfe_loop, member_count) / 8]->isNullValue();
  if (IsFused || !Fields[Field]->isNullValue() ||
      Launch == Descriptor->user_end())
    return false;
  Fields[Field] =
      CheckBuilder(Iteration).run(*cast<Instruction>(*Launch)->getFunction());
  Descriptor->replaceInitializer(ConstantStruct::getAnon(Fields));
  return true;
}

PreservedAnalyses AddChecksPass::run(Module &M, ModuleAnalysisManager &) {
  bool Changed = false;
  for (Function &F : M)
    if (F.hasFnAttribute("kfe.iteration") && !F.isDeclaration())
      Changed |= addCheck(F);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
