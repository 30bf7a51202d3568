#include "pass/support/Functions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;

BlockSet kfe::blocksFrom(BasicBlock &Start,
                         function_ref<bool(BasicBlock *)> Enters) {
  BlockSet Found;
  Found.insert(&Start);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    Found.insert_range(make_filter_range(successors(Found[Next]), Enters));
  return Found;
}

BlockSet kfe::blocksThatReturn(Function &F) {
  BlockSet Live;
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()))
      Live.insert(&Block);
  for (size_t Next = 0; Next < Live.size(); ++Next)
    Live.insert_range(predecessors(Live[Next]));
  return Live;
}

StringRef kfe::calleeName(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call ? Call->getCalledOperand()->getName() : "";
}

bool kfe::hasFeature(const Function &F, StringRef Feature) {
  StringRef All = F.getFnAttribute("target-features").getValueAsString();
  return is_contained(split(All, ','), ("+" + Feature).str());
}

Function *kfe::createHostFunction(Function &Host, const Twine &Name,
                                  FunctionType *Type) {
  Function *F = Function::createWithDefaultAttr(Type, Function::InternalLinkage,
                                                0, Name, Host.getParent());
  F->setDoesNotThrow();
  for (StringRef Key : {"target-cpu", "target-features", "tune-cpu"})
    if (Host.hasFnAttribute(Key))
      F->addFnAttr(Host.getFnAttribute(Key));
  return F;
}

void kfe::eraseLifetimeMarkers(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (I.isLifetimeStartOrEnd())
      I.eraseFromParent();
}

void kfe::limitCompileTime(Function &F, unsigned MaxOptimised) {
  // Tuning for some processors unrolls and schedules at great length.
  F.addFnAttr("tune-cpu", "generic");
  if (F.getInstructionCount() <= MaxOptimised)
    return;
  F.removeFnAttr(Attribute::OptimizeForSize);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::OptimizeNone);
  constexpr unsigned MaxBlockSize = 64;
  SmallVector<Instruction *> Cuts;
  for (BasicBlock &Block : F)
    for (auto [Position, I] : enumerate(
             make_range(Block.getFirstNonPHIOrDbgOrAlloca(), Block.end())))
      if (Position % MaxBlockSize == MaxBlockSize - 1)
        Cuts.push_back(&I);
  // Last first, so that each split moves few instructions.
  for (Instruction *Cut : reverse(Cuts))
    Cut->getParent()->splitBasicBlock(Cut);

  SmallVector<Instruction *> LongLived;
  for (Instruction &I : instructions(F))
    if (!isa<AllocaInst>(I) && I.isUsedOutsideOfBlock(I.getParent()))
      LongLived.push_back(&I);
  for (Instruction *I : LongLived)
    DemoteRegToStack(*I);
}

CallInst *kfe::callRuntime(IRBuilderBase &Builder, StringRef Name, Type *Result,
                           ArrayRef<Value *> Arguments) {
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  CallInst *Call = Builder.CreateCall(
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          Name, FunctionType::get(Result, Types, false)),
      Arguments);
  Call->setDoesNotThrow();
  return Call;
}

void kfe::inlineAllCalls(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  while (!Calls.empty()) {
    InlineFunctionInfo Info;
    (void)InlineFunction(*Calls.pop_back_val(), Info, /*MergeAttributes=*/false,
                         /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
    append_range(Calls, Info.InlinedCallSites);
  }
}
