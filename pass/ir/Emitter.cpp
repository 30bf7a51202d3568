#include "pass/ir/Emitter.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

BasicBlock *Emitter::newBlock(const Twine &Name) {
  return BasicBlock::Create(Context, Name, &function());
}

void Emitter::ifThen(Value *Condition, Action Then, Action Else) {
  auto Run = [](Action Arm) -> Value * {
    if (Arm)
      Arm();
    return nullptr;
  };
  choose(Condition, [&] { return Run(Then); }, [&] { return Run(Else); });
}

Value *Emitter::choose(Value *Condition, function_ref<Value *()> Then,
                       function_ref<Value *()> Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition))
    return Known->isOne() ? Then() : Else();
  BasicBlock *Arms[] = {newBlock("then"), newBlock("else")};
  BasicBlock *Join = newBlock("join");
  CreateCondBr(Condition, Arms[0], Arms[1]);
  Value *Results[2];
  for (unsigned Arm : {0, 1}) {
    SetInsertPoint(Arms[Arm]);
    Results[Arm] = Arm == 0 ? Then() : Else();
    Arms[Arm] = CreateBr(Join)->getParent();
  }
  SetInsertPoint(Join);
  if (!Results[0])
    return nullptr;
  PHINode *Result = CreatePHI(Results[0]->getType(), 2);
  for (unsigned Arm : {0, 1})
    Result->addIncoming(Results[Arm], Arms[Arm]);
  return Result;
}

void Emitter::advance(Value *Begin, Value *End, const Twine &Name,
                      function_ref<Value *(Value *)> Body) {
  BasicBlock *Before = GetInsertBlock();
  BasicBlock *Header = newBlock(Name + ".loop");
  BasicBlock *Exit = newBlock(Name + ".done");
  CreateCondBr(CreateICmpSLT(Begin, End), Header, Exit);
  SetInsertPoint(Header);
  PHINode *Counter = CreatePHI(Begin->getType(), 2, Name);
  Counter->addIncoming(Begin, Before);
  Value *Next = Body(Counter);
  Counter->addIncoming(Next, GetInsertBlock());
  LastBackedge = CreateCondBr(CreateICmpSLT(Next, End), Header, Exit);
  SetInsertPoint(Exit);
}

void Emitter::loop(Value *Begin, Value *End, Value *Step, const Twine &Name,
                   LoopBody Body) {
  advance(Begin, End, Name, [&](Value *Counter) {
    Body(Counter);
    return add(Counter, Step);
  });
}

void Emitter::keepRolled() {
  MDNode *Property =
      MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.disable"));
  LastBackedge->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(Context, nullptr, {}, Property));
}

AllocaInst *Emitter::variable(Type *Type, const Twine &Name) {
  InsertPointGuard Restore(*this);
  BasicBlock &Entry = function().getEntryBlock();
  SetInsertPoint(&Entry, Entry.begin());
  return CreateAlloca(Type, nullptr, Name);
}

Value *Emitter::divideUp(Value *A, Value *B) {
  return CreateUDiv(CreateSub(add(A, B), getInt64(1)), B);
}

Value *Emitter::wholeEnd(Value *Begin, Value *End, uint64_t Step) {
  if (Step == 1)
    return End;
  return CreateSub(End, CreateURem(CreateSub(End, Begin), getInt64(Step)));
}

Value *Emitter::query(StringRef Name, unsigned Dimension) {
  FunctionCallee Callee = function().getParent()->getOrInsertFunction(
      ("kfe." + Name).str(), getInt64Ty(), getInt32Ty());
  auto *Declaration = cast<Function>(Callee.getCallee());
  Declaration->setDoesNotAccessMemory();
  Declaration->setDoesNotThrow();
  Declaration->setWillReturn();
  return CreateCall(Callee, getInt32(Dimension));
}

void Emitter::barrier() {
  FunctionCallee Callee =
      function().getParent()->getOrInsertFunction("kfe.barrier", getVoidTy());
  cast<Function>(Callee.getCallee())->setConvergent();
  cast<Function>(Callee.getCallee())->setDoesNotThrow();
  CreateCall(Callee);
}

Value *Emitter::localArray(Type *Element, uint64_t Count, const Twine &Name) {
  auto *Whole = ArrayType::get(Element, Count);
  auto *Array = new GlobalVariable(*function().getParent(), Whole, false,
                                   GlobalValue::InternalLinkage,
                                   UndefValue::get(Whole), Name, nullptr,
                                   GlobalValue::NotThreadLocal, LocalSpace);
  // An atomic update of a byte takes the word around it.
  Array->setAlignment(
      std::max(function().getDataLayout().getABITypeAlign(Element), Align(4)));
  return Array;
}

Value *Emitter::localArray(const AllocaInst &Model) {
  const Align Unit = std::min(Model.getAlign(), Align(8));
  return localArray(
      getIntNTy(8 * Unit.value()),
      divideCeil(*Model.getAllocationSize(Model.getDataLayout()), Unit.value()),
      Model.getName().split('.').first);
}

void kfe::insertBefore(Instruction &Next, function_ref<void(Emitter &)> Emit) {
  BasicBlock *Block = Next.getParent(), *Rest = Block->splitBasicBlock(&Next);
  Block->getTerminator()->eraseFromParent();
  Emitter B(Block);
  Emit(B);
  B.CreateBr(Rest);
}
