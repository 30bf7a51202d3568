#include "pass/schedule/vectorise/LaneEmitter.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

LaneEmitter::LaneEmitter(const LaneShapes &Shapes, unsigned Lanes,
                         Function &Wide)
    : Emitter(BasicBlock::Create(Wide.getContext(), "entry", &Wide)),
      Shapes(Shapes), Lanes(Lanes) {
  for (auto [Old, New] : zip_equal(Shapes.function().args(), Wide.args())) {
    Shape Lane = Shapes.of(&Old);
    set(&Old, Lane.Kind == Shape::Varying ? Facet::Lanes : Facet::First, &New);
    if (!Lane.isAffine())
      continue;
    set(&Old, Facet::Step, getInt64(1));
    set(&Old, Facet::Lanes,
        CreateAdd(CreateVectorSplat(Lanes, &New), ramp(New.getType(), 1)));
  }
}

Value *LaneEmitter::ramp(Type *Element, int64_t Stride) {
  SmallVector<Constant *> Numbers;
  for (int64_t Lane : seq<int64_t>(Lanes))
    Numbers.push_back(ConstantInt::getSigned(Element, Lane * Stride));
  return ConstantVector::get(Numbers);
}

SmallVector<Facet, 3> LaneEmitter::facetsOf(const Value *V) const {
  if (Shapes.isUniform(V))
    return {Facet::First};
  if (Shapes.of(V).isAffine())
    return {Facet::First, Facet::Step, Facet::Lanes};
  return {Facet::Lanes};
}

Type *LaneEmitter::typeOf(const Value *V, Facet Form) const {
  return Form == Facet::Lanes ? vectorOf(V->getType()) : V->getType();
}

Value *LaneEmitter::get(Value *V, Facet Form) {
  if (Shapes.isUniform(V) && Form == Facet::Lanes)
    return CreateVectorSplat(Lanes, first(V));
  if (Form == Facet::Step && Shapes.of(V).Stride)
    return ConstantInt::getSigned(V->getType(), *Shapes.of(V).Stride);
  if (isa<Constant>(V))
    return V;
  return read(Variables.lookup({V, Form}));
}

void LaneEmitter::set(Value *V, Facet Form, Value *Contents) {
  AllocaInst *&Variable = Variables[{V, Form}];
  if (!Variable)
    Variable = variable(typeOf(V, Form), V->getName());
  CreateStore(Contents, Variable);
}

Value *LaneEmitter::emitScalar(Instruction &I) {
  Instruction *Copy = I.clone();
  for (Use &Operand : Copy->operands())
    if (isa<Instruction, Argument>(Operand))
      Operand = first(Operand);
  return Insert(Copy, I.getName());
}

Value *LaneEmitter::emitStep(Instruction &I) {
  auto Step = [&](unsigned Operand) {
    return get(I.getOperand(Operand), Facet::Step);
  };
  if (Shapes.of(&I).Stride)
    return get(&I, Facet::Step);
  if (isa<CastInst>(I))
    return CreateSExtOrTrunc(Step(0), I.getType());
  switch (I.getOpcode()) {
  case Instruction::Select: {
    Value *Condition = first(I.getOperand(0)), *IfTrue = Step(1);
    return CreateSelect(Condition, IfTrue, Step(2));
  }
  case Instruction::Xor:
    return CreateNeg(Step(0));
  case Instruction::Shl:
    return CreateShl(Step(0), I.getOperand(1));
  case Instruction::Mul: {
    unsigned Moving = Shapes.isUniform(I.getOperand(0)) ? 1 : 0;
    Value *Factor = first(I.getOperand(1 - Moving));
    return CreateMul(Step(Moving), Factor);
  }
  default: {
    Value *Left = Step(0);
    return I.getOpcode() == Instruction::Sub ? CreateSub(Left, Step(1))
                                             : CreateAdd(Left, Step(1));
  }
  }
}

Value *LaneEmitter::emitCall(CallInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  SmallVector<Value *> Arguments;
  for (auto [Position, Argument] : enumerate(Call.args()))
    Arguments.push_back(
        ID && isVectorIntrinsicWithScalarOpAtArg(ID, Position, nullptr)
            ? first(Argument)
            : lanes(Argument));
  Type *Result = vectorOf(Call.getType());
  if (ID)
    return CreateIntrinsic(Result, ID, Arguments);

  auto Types = map_to_vector(Arguments, std::mem_fn(&Value::getType));
  return CreateCall(widenMathBuiltin(*Call.getCalledFunction(),
                                     FunctionType::get(Result, Types, false)),
                    Arguments);
}

Value *LaneEmitter::emitVector(Instruction &I, Value *Mask) {
  if (auto *Call = dyn_cast<CallInst>(&I))
    return emitCall(*Call);
  Value *Source = I.getOperand(0);
  // Narrowing the index before it is spread saves 64-bit lanes.
  if (isa<TruncInst>(I) && Shapes.of(&I).isAffine() && isa<Argument>(Source)) {
    Value *First = CreateTrunc(first(Source), I.getType());
    return CreateAdd(CreateVectorSplat(Lanes, First), ramp(I.getType(), 1));
  }
  Instruction *Copy = I.clone();
  Copy->mutateType(vectorOf(I.getType()));
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUnknownNonDebugMetadata();
  for (Use &Operand : Copy->operands()) {
    bool ChoosesAll = isa<SelectInst>(I) && Operand.getOperandNo() == 0 &&
                      Shapes.isUniform(Operand);
    Operand = ChoosesAll ? first(Operand) : lanes(Operand);
  }
  if (Mask && I.isIntDivRem() && !isSafeToSpeculativelyExecute(&I))
    Copy->setOperand(1, CreateSelect(Mask, Copy->getOperand(1),
                                     ConstantInt::get(Copy->getType(), 1)));
  return Insert(Copy, I.getName());
}

Value *LaneEmitter::emitLeast(Value *V, Value *Mask) {
  if (Shapes.isUniform(V))
    return first(V);
  Value *All = lanes(V);
  if (Mask)
    All = CreateSelect(Mask, All, Constant::getAllOnesValue(All->getType()));
  return CreateIntMinReduce(All, /*IsSigned=*/false);
}

void LaneEmitter::emit(Instruction &I, Value *Mask) {
  if (isHint(I) || isa<InsertValueInst>(I))
    return;
  if (auto *Private = dyn_cast<AllocaInst>(&I))
    return set(&I, Facet::First, emitPrivateArray(*Private));
  if (isLeastOfLanes(I))
    return set(&I, Facet::First, emitLeast(I.getOperand(0), Mask));
  Shape Lane = Shapes.of(&I);
  if (Lane.Kind != Shape::Varying) {
    Value *First = emitScalar(I);
    if (!isa<StoreInst>(I))
      set(&I, Facet::First, First);
  }
  // An access works out its lanes' addresses for itself.
  if (Lane.isUniform() || isa<GetElementPtrInst>(I))
    return;
  if (Lane.isAffine())
    set(&I, Facet::Step, emitStep(I));
  if (Value *Result = addressUse(I) ? emitAccess(I, Mask) : emitVector(I, Mask))
    set(&I, Facet::Lanes, Result);
}
