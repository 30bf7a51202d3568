#include "pass/extract/Runtime.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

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
