#include "pass/ir/Cloning.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;

Function *kfe::declareLike(Function &Model, Type *Result,
                           ArrayRef<Type *> Parameters) {
  Function *New = Function::Create(FunctionType::get(Result, Parameters, false),
                                   GlobalValue::InternalLinkage,
                                   Model.getName(), Model.getParent());
  New->setAttributes(Model.getAttributes().removeAttributesAtIndex(
      Model.getContext(), AttributeList::ReturnIndex));
  New->copyMetadata(&Model, 0);
  for (auto [From, To] : zip(Model.args(), New->args()))
    To.setName(From.getName());
  return New;
}

Function *kfe::cloneWithExtras(Function &F, ArrayRef<Type *> Extras,
                               unsigned FirstExtra, ValueToValueMapTy &Map) {
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  append_range(Parameters, Extras);
  Function *New = declareLike(F, F.getReturnType(), Parameters);
  New->clearMetadata();
  for (auto [From, To] : zip(F.args(), New->args()))
    Map[&From] = &To;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(New, &F, Map, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  // The clone has taken the visibility of F, which may not be internal.
  New->setLinkage(GlobalValue::InternalLinkage);
  for (Argument &Extra : drop_begin(New->args(), F.arg_size()))
    setRole(Extra, Role::Extra, FirstExtra++);
  return New;
}

Function *kfe::cloneWithLevel(Function &F, ValueToValueMapTy &Map) {
  Function *Deeper =
      cloneWithExtras(F, Type::getInt64Ty(F.getContext()), 0, Map);
  setRole(*(Deeper->arg_end() - 1), Role::Index, levelCount(F));
  return Deeper;
}

Function *kfe::clone(Function &F) {
  ValueToValueMapTy Map;
  return cloneWithExtras(F, {}, 0, Map);
}

void kfe::remapOperands(Instruction &I, function_ref<Value *(Value *)> Image) {
  for (Use &Operand : I.operands())
    Operand = Image(Operand);
  if (auto *Phi = dyn_cast<PHINode>(&I))
    for (unsigned Edge : seq(Phi->getNumIncomingValues()))
      Phi->setIncomingBlock(
          Edge, cast<BasicBlock>(Image(Phi->getIncomingBlock(Edge))));
}
