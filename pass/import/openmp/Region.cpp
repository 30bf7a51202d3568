#include "pass/import/openmp/Region.h"
#include "pass/analyse/loop/Names.h"
#include "pass/import/openmp/Nest.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

/// Past this size, calls stay calls.
static constexpr unsigned MaxInlinedInstructions = 20000;
static constexpr uint64_t MaxStackBytes = 16 << 10;

Error openmp::leave(const Twine &Cause, const Twine &Fix) {
  return createStringError(Cause + "; " + Fix);
}

SetVector<Function *> openmp::reachableFrom(Function &Root) {
  SetVector<Function *> Found;
  auto Scan = [&](Function &F) {
    for (Instruction &I : instructions(F))
      for (Value *Operand : I.operands())
        if (auto *Used = dyn_cast<Function>(Operand); Used && !Used->empty())
          Found.insert(Used);
  };
  Scan(Root);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    Scan(*Found[Next]);
  return Found;
}

BlockSet openmp::blocksFrom(BasicBlock &Start,
                            function_ref<bool(BasicBlock *)> Enters) {
  BlockSet Found;
  Found.insert(&Start);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    Found.insert_range(make_filter_range(successors(Found[Next]), Enters));
  return Found;
}

/// Iterators hide a loop's bounds in calls, and a function may hold part of the
/// region, so there is no telling what the region does before inlining.
static void inlineCalls(Region &R) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(*R.F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  unsigned Size = R.F->getInstructionCount();
  DenseMap<Function *, bool> IsRecursive;
  for (size_t Next = 0; Next < Calls.size(); ++Next) {
    Function *Callee = Calls[Next]->getCalledFunction();
    if (!Callee || Callee->empty() || Callee->isInterposable() ||
        Callee->isVarArg() || hasParallelLoop(*Callee) ||
        Size + Callee->getInstructionCount() > MaxInlinedInstructions ||
        Callee->getFnAttribute("target-features") !=
            R.F->getFnAttribute("target-features"))
      continue;
    auto [Known, IsNew] = IsRecursive.try_emplace(Callee);
    if (IsNew)
      Known->second = reachableFrom(*Callee).contains(Callee);
    if (Known->second)
      continue;
    if (!callsTo(*Callee, Entry::EndLoop).empty())
      shieldCounters(*Callee);
    InlineFunctionInfo Info;
    bool IsInlined = InlineFunction(*Calls[Next], Info).isSuccess();
    removeShields(*Callee);
    if (!IsInlined)
      continue;
    Size += Callee->getInstructionCount();
    R.Sources.insert(Callee);
    append_range(Calls, Info.InlinedCallSites);
  }
}

static bool calls(const Value *V, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->arg_size() == 1 &&
         Call->getCalledOperand()->getName() == Name;
}

static bool isNullTest(const User *U) {
  using namespace PatternMatch;
  return isa<PtrToIntInst>(U) && all_of(U->users(), [](const User *Test) {
           return match(Test,
                        m_SpecificICmp(ICmpInst::ICMP_NE, m_Value(), m_Zero()));
         });
}

/// Whether \p Address is only read, written, compared and freed.
static bool staysLocal(const Value &Address) {
  return all_of(Address.uses(), [](const Use &U) {
    const User *I = U.getUser();
    if (isa<StoreInst>(I))
      return U.getOperandNo() == StoreInst::getPointerOperandIndex();
    if (isa<GetElementPtrInst>(I))
      return staysLocal(*I);
    return isa<LoadInst, ICmpInst, MemIntrinsic>(I) || isNullTest(I) ||
           (calls(I, "free") && !isa<GetElementPtrInst>(U));
  });
}

/// flang puts even a small private array on the heap.
static void moveToStack(CallInst &Malloc) {
  auto *Bytes = dyn_cast<ConstantInt>(Malloc.getArgOperand(0));
  if (!Bytes || Bytes->getValue().ugt(MaxStackBytes) || !staysLocal(Malloc))
    return;
  for (User *U : make_early_inc_range(Malloc.users())) {
    if (isNullTest(U))
      U->replaceAllUsesWith(ConstantInt::get(U->getType(), 1));
    if (isNullTest(U) || calls(U, "free"))
      cast<Instruction>(U)->eraseFromParent();
  }
  IRBuilder<> Builder(&Malloc.getFunction()->front().front());
  AllocaInst *Memory = Builder.CreateAlloca(
      ArrayType::get(Builder.getInt8Ty(), Bytes->getZExtValue()));
  Memory->setAlignment(Align(alignof(std::max_align_t)));
  Memory->takeName(&Malloc);
  Malloc.replaceAllUsesWith(Memory);
  Malloc.eraseFromParent();
}

/// A variable that is declared in a loop's body keeps nothing from an earlier
/// iteration. A write of `undef` says so in a way that survives promotion.
static void replaceLifetimes(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!I.isLifetimeStartOrEnd())
      continue;
    auto *Variable = dyn_cast<AllocaInst>(I.getOperand(0));
    if (Variable && Variable->isStaticAlloca() &&
        cast<IntrinsicInst>(I).getIntrinsicID() == Intrinsic::lifetime_start) {
      IRBuilder<> Builder(&I);
      Type *Content = Variable->getAllocatedType();
      if (Content->isSingleValueType() && !Variable->isArrayAllocation())
        Builder.CreateStore(UndefValue::get(Content), Variable);
      else
        Builder.CreateMemSet(Variable, UndefValue::get(Builder.getInt8Ty()),
                             *Variable->getAllocationSize(F.getDataLayout()),
                             Variable->getAlign());
    }
    I.eraseFromParent();
  }
}

void openmp::eraseLifetimeStarts(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if ((isa<StoreInst>(I) && isa<UndefValue>(I.getOperand(0))) ||
        (isa<MemSetInst>(I) && isa<UndefValue>(I.getOperand(1))))
      I.eraseFromParent();
}

/// Leaves arithmetic alone, because findCollapse depends on its form.
static void simplify(Region &R) {
  removeUnreachableBlocks(*R.F);
  nameValuesAfterVariables(*R.F);
  replaceLifetimes(*R.F);
  runPasses(*R.F, R.FAM, SROAPass(SROAOptions::PreserveCFG));
  for (Instruction &I : instructions(*R.F))
    if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
      if (Value *Field = FindInsertedValue(Extract->getAggregateOperand(),
                                           Extract->getIndices()))
        I.replaceAllUsesWith(Field);
  runPasses(*R.F, R.FAM, ADCEPass(), SROAPass(SROAOptions::PreserveCFG),
            ADCEPass());

  SmallVector<CallInst *> Allocations;
  for (Instruction &I : instructions(*R.F))
    if (calls(&I, "malloc"))
      Allocations.push_back(cast<CallInst>(&I));
  for (CallInst *Malloc : Allocations)
    moveToStack(*Malloc);
}

/// Whether \p Variable is touched only by name, here or in a parallel region.
static bool isOnlyNamed(const AllocaInst &Variable) {
  return all_of(Variable.uses(), [](const Use &U) {
    const auto *I = cast<Instruction>(U.getUser());
    if (isa<StoreInst>(I))
      return U.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst>(I) || I->isLifetimeStartOrEnd() ||
           entryOf(*I) == Entry::Fork;
  });
}

/// Front ends share every variable by address. Reading those that the region
/// does not change just once frees them to live in registers.
static void loadConstantCapture(Argument &Parameter, Value &Capture) {
  auto *Variable = dyn_cast<AllocaInst>(&Capture);
  if (!Variable || !isOnlyNamed(*Variable) || Parameter.use_empty() ||
      !all_of(Parameter.users(), [&](User *U) {
        auto *Load = dyn_cast<LoadInst>(U);
        return Load && Load->isSimple() &&
               Load->getType() == Variable->getAllocatedType();
      }))
    return;
  SmallVector<User *> Loads(Parameter.users());
  BasicBlock &Start = Parameter.getParent()->getEntryBlock();
  Value *Content =
      IRBuilder<>(&Start, Start.getFirstNonPHIOrDbgOrAlloca())
          .CreateAlignedLoad(Variable->getAllocatedType(), &Parameter,
                             Variable->getAlign(), sourceName(*Variable));
  for (User *Load : Loads) {
    Load->replaceAllUsesWith(Content);
    cast<Instruction>(Load)->eraseFromParent();
  }
}

Region::Region(CallInst &Fork, FunctionAnalysisManager &FAM)
    : Fork(Fork), Pushes(pushesFor(Fork)), FAM(FAM) {
  Function &Outlined = *outlinedBy(Fork);
  Sources.insert(&Outlined);
  SmallVector<Type *> Types(Outlined.getFunctionType()->params());
  for (CallInst *Push : Pushes)
    Types.push_back(Push->getArgOperand(2)->getType());
  F = Function::Create(
      FunctionType::get(Outlined.getReturnType(), Types, false),
      GlobalValue::InternalLinkage, Outlined.getName() + ".copy",
      Outlined.getParent());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(Outlined.args(), F->args()))
    Map[&Old] = &New;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(F, &Outlined, Map,
                    CloneFunctionChangeType::LocalChangesOnly, Returns);
  inlineCalls(*this);
  simplify(*this);

  for (auto [Parameter, Capture] :
       zip(drop_begin(F->args(), FirstCaptureParameter),
           drop_begin(Fork.args(), FirstCaptureOperand))) {
    Parameter.setName(sourceName(*Capture));
    if (isa<ConstantInt>(Capture))
      Parameter.replaceAllUsesWith(Capture);
    else
      loadConstantCapture(Parameter, *Capture);
  }
}

Region::~Region() {
  FAM.clear(*F, F->getName());
  F->eraseFromParent();
}

bool Region::isGuarded(const BasicBlock *Block,
                       std::optional<Guard::Kind> By) const {
  return any_of(Guards, [&](const Guard &Each) {
    return By.value_or(Each.Of) == Each.Of &&
           get<DominatorTreeAnalysis>().dominates(Each.Entry, Block);
  });
}

WorksharingLoop *Region::loopAround(const Instruction &I) {
  auto Found = find_if(
      Loops, [&](WorksharingLoop &L) { return L.Iterations->contains(&I); });
  return Found == Loops.end() ? nullptr : &*Found;
}

void Region::replaceFork() {
  Function &Host = *Fork.getFunction();
  IRBuilder<> Builder(&*Host.getEntryBlock().begin());
  Value *ThreadID = Builder.CreateAlloca(Builder.getInt32Ty());
  Builder.SetInsertPoint(&Fork);
  Builder.CreateStore(Builder.getInt32(0), ThreadID);
  SmallVector<Value *> Arguments(FirstCaptureParameter, ThreadID);
  append_range(Arguments, drop_begin(Fork.args(), FirstCaptureOperand));
  for (CallInst *Push : Pushes)
    Arguments.push_back(Push->getArgOperand(2));
  CallInst *Call = Builder.CreateCall(F, Arguments);

  for (CallInst *Push : Pushes)
    Push->eraseFromParent();
  Fork.eraseFromParent();
  InlineFunctionInfo Info;
  InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr,
                 /*InsertLifetime=*/false);
}
