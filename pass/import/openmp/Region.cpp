#include "pass/import/openmp/Region.h"
#include "pass/support/Heap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

static constexpr uint64_t MaxStackBytes = 16 << 10;

static bool calls(const Value *V, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->arg_size() == 1 &&
         Call->getCalledOperand()->getName() == Name;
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

static void moveSmallBlocksToStack(Function &F) {
  SmallVector<CallInst *> Allocations;
  for (Instruction &I : instructions(F))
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
    : ThreadCode(nullptr, FAM), Fork(Fork), Pushes(pushesFor(Fork)) {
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
  for (auto [Old, New] : zip(Outlined.args(), F->args())) {
    Map[&Old] = &New;
    New.setName(Old.getName());
  }
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(F, &Outlined, Map,
                    CloneFunctionChangeType::LocalChangesOnly, Returns);
  inlineCalls();
  simplify();
  moveSmallBlocksToStack(*F);

  for (auto [Parameter, Capture] :
       zip(drop_begin(F->args(), FirstCaptureParameter),
           drop_begin(Fork.args(), FirstCaptureOperand))) {
    if (std::string Name = sourceName(*Capture); !Name.empty())
      Parameter.setName(Name);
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

SmallVector<Value *> Region::arguments() const {
  SmallVector<Value *> Arguments(drop_begin(Fork.args(), FirstCaptureOperand));
  for (CallInst *Push : Pushes)
    Arguments.push_back(Push->getArgOperand(2));
  return Arguments;
}

void Region::eraseFork() {
  for (CallInst *Push : Pushes)
    Push->eraseFromParent();
  Fork.eraseFromParent();
}

void Region::replaceFork() {
  Function &Host = *Fork.getFunction();
  IRBuilder<> Builder(&*Host.getEntryBlock().begin());
  Value *ThreadID = Builder.CreateAlloca(Builder.getInt32Ty());
  Builder.SetInsertPoint(&Fork);
  Builder.CreateStore(Builder.getInt32(0), ThreadID);
  SmallVector<Value *> Arguments(FirstCaptureParameter, ThreadID);
  append_range(Arguments, arguments());
  CallInst *Call = Builder.CreateCall(F, Arguments);
  eraseFork();
  InlineFunctionInfo Info;
  InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr,
                 /*InsertLifetime=*/false);
}
