#include "pass/transfers/Versions.h"
#include "pass/transfers/HostLoops.h"
#include "pass/transfers/RuntimeCalls.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

AttributeList transfers::withoutPromises(AttributeList Attributes,
                                         const Function &F) {
  AttributeMask Promises;
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoSync, Attribute::NoFree,
        Attribute::Speculatable, Attribute::NoAlias, Attribute::Captures,
        Attribute::ReadOnly, Attribute::ReadNone, Attribute::WriteOnly,
        Attribute::Initializes})
    Promises.addAttribute(Kind);
  LLVMContext &Context = F.getContext();
  for (unsigned I = 0; I < F.arg_size(); ++I)
    Attributes = Attributes.removeParamAttributes(Context, I, Promises);
  return Attributes.removeFnAttributes(Context, Promises);
}

/// Passes the function's arguments on to \p Callee, and returns its result.
static CallInst *emitForward(IRBuilderBase &Builder, Function &Callee) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  CallInst *Call = Builder.CreateCall(
      &Callee, to_vector_of<Value *>(make_pointer_range(F.args())));
  Call->setCallingConv(Callee.getCallingConv());
  Call->setAttributes(
      Callee.getAttributes().removeFnAttributes(F.getContext()));
  Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  return Call;
}

static DebugLoc headOf(const Function &F) {
  DISubprogram *Scope = F.getSubprogram();
  return Scope ? DILocation::get(F.getContext(), Scope->getLine(), 0, Scope)
               : nullptr;
}

void transfers::reduceToCall(Function &F, Function &Resident,
                             FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  F.setAttributes(withoutPromises(F.getAttributes(), F));
  Resident.setAttributes(withoutPromises(Resident.getAttributes(), Resident));
  SmallVector<BasicBlock *> Body(make_pointer_range(F));
  IRBuilder<> Builder(
      BasicBlock::Create(F.getContext(), "entry", &F, &F.front()));
  Builder.SetCurrentDebugLocation(headOf(F));
  emitForward(Builder, Resident);
  DeleteDeadBlocks(Body);
  Builder.SetInsertPoint(F.front().getTerminator());
  callIfResident(Builder, "kfe_leave", Builder.getInt64(/*KeepsHidden=*/false),
                 KFE_FETCH_RETURN);
}

Function *transfers::chooseVersion(Function &F, Function &Resident) {
  Function *Either =
      Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage,
                       F.getName() + ".either", F.getParent());
  Either->setCallingConv(F.getCallingConv());
  Either->setAttributes(withoutPromises(F.getAttributes(), F));
  Either->removeFnAttr(Attribute::OptimizeNone);
  Either->removeFnAttr(Attribute::NoInline);
  Either->addFnAttr(Attribute::AlwaysInline);
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "entry", Either));
  Builder.SetInsertPoint(emitForward(Builder, F));
  enterIfResident(Builder);
  Instruction *Rejoin = &*Builder.GetInsertPoint();
  emitForward(Builder, Resident)->setIsNoInline();
  Rejoin->eraseFromParent();
  return Either;
}

void transfers::divertWhileResident(Function &F, Function &Resident) {
  F.setAttributes(withoutPromises(F.getAttributes(), F));
  gatherAllocas(F);
  IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Builder.SetCurrentDebugLocation(headOf(F));
  enterIfResident(Builder);
  Instruction *Rejoin = &*Builder.GetInsertPoint();
  Builder.SetCurrentDebugLocation(headOf(F));
  emitForward(Builder, Resident);
  Rejoin->eraseFromParent();
}
