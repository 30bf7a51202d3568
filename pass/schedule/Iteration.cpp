#include "pass/schedule/Iteration.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe::schedule;

static StringRef attributeName(Role Kind) {
  static constexpr StringLiteral Names[] = {
      "kfe.index", "kfe.state", "kfe.array", "kfe.scalar", "kfe.extra"};
  return Names[static_cast<unsigned>(Kind)];
}

std::optional<unsigned> kfe::schedule::numberIn(Role Wanted,
                                                const Argument &A) {
  Attribute Found = A.getAttributes().getAttribute(attributeName(Wanted));
  unsigned Number = 0;
  if (!Found.isValid() || Found.getValueAsString().getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

Attribute kfe::schedule::roleAttribute(LLVMContext &Context, Role Kind,
                                       unsigned Number) {
  return Attribute::get(Context, attributeName(Kind), std::to_string(Number));
}

SmallVector<Argument *> kfe::schedule::parametersIn(Role Wanted, Function &F) {
  SmallVector<Argument *> Found;
  for (Argument &A : F.args())
    if (numberIn(Wanted, A))
      Found.push_back(&A);
  return Found;
}

Argument *kfe::schedule::indexOf(Function &F, unsigned Level) {
  for (Argument &A : F.args())
    if (numberIn(Role::Index, A) == Level)
      return &A;
  return nullptr;
}

unsigned kfe::schedule::levelCount(Function &F) {
  return parametersIn(Role::Index, F).size();
}

unsigned kfe::schedule::numericAttribute(const Function &F, StringRef Name) {
  return F.getFnAttributeAsParsedInteger(Name);
}

Constant *kfe::schedule::linkedGlobal(const Function &F, StringRef Kind) {
  MDNode *Link = F.getMetadata(Kind);
  if (!Link || Link->getNumOperands() != 1)
    return nullptr;
  return mdconst::dyn_extract_or_null<Constant>(Link->getOperand(0));
}

Use *kfe::schedule::addressUse(Instruction &I) {
  if (isa<StoreInst>(I))
    return &I.getOperandUse(StoreInst::getPointerOperandIndex());
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return &I.getOperandUse(0);
  return nullptr;
}

SmallVector<Instruction *> kfe::schedule::accessesOf(Value &Base) {
  Function *F = isa<Argument>(Base) ? cast<Argument>(Base).getParent()
                                    : cast<Instruction>(Base).getFunction();
  SmallVector<Instruction *> Found;
  for (Instruction &I : instructions(F))
    if (Use *Address = addressUse(I))
      if (getUnderlyingObject(*Address, /*MaxLookup=*/0) == &Base)
        Found.push_back(&I);
  return Found;
}

Function *kfe::schedule::declareLike(Function &Model, Type *Result,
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

Function *kfe::schedule::cloneWithExtras(Function &F, ArrayRef<Type *> Extras,
                                         unsigned FirstExtra,
                                         ValueToValueMapTy &Map) {
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  append_range(Parameters, Extras);
  Function *New = declareLike(F, F.getReturnType(), Parameters);
  New->clearMetadata();
  for (auto [From, To] : zip(F.args(), New->args()))
    Map[&From] = &To;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(New, &F, Map, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  for (Argument &Extra : drop_begin(New->args(), F.arg_size()))
    Extra.addAttr(roleAttribute(F.getContext(), Role::Extra, FirstExtra++));
  return New;
}

Function *kfe::schedule::cloneWithLevel(Function &F, ValueToValueMapTy &Map) {
  Function *Deeper =
      cloneWithExtras(F, Type::getInt64Ty(F.getContext()), 0, Map);
  Argument *Index = Deeper->arg_end() - 1;
  Deeper->removeParamAttr(Index->getArgNo(), "kfe.extra");
  Index->addAttr(roleAttribute(F.getContext(), Role::Index, levelCount(F)));
  return Deeper;
}

Function *kfe::schedule::clone(Function &F) {
  ValueToValueMapTy Map;
  return cloneWithExtras(F, {}, 0, Map);
}

SmallVector<Value *> kfe::schedule::returnedState(Function &F) {
  SmallVector<Value *> State;
  for (BasicBlock &Block : F) {
    auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
    if (!Return || !Return->getReturnValue())
      continue;
    for (unsigned Field : seq(F.getReturnType()->getStructNumElements()))
      State.push_back(FindInsertedValue(Return->getReturnValue(), Field));
  }
  return State;
}

Type *kfe::schedule::stateType(LLVMContext &Context, ArrayRef<Type *> Fields) {
  return Fields.empty() ? Type::getVoidTy(Context)
                        : StructType::get(Context, Fields);
}

void kfe::schedule::returnState(IRBuilderBase &B, ArrayRef<Value *> State) {
  if (State.empty())
    B.CreateRetVoid();
  else
    B.CreateAggregateRet(State.data(), State.size());
}
