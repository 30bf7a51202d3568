#include "pass/extract/PoolLookup.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"

using namespace llvm;
using namespace kfe;

/// A binary search for the last span that starts at or before the address. It
/// takes as many steps for every address, so lanes do not diverge. The pointer
/// may be one that is never used, and the table empty.
static void defineLookup(Function &F) {
  LLVMContext &Context = F.getContext();
  auto *Start = BasicBlock::Create(Context, "entry", &F);
  auto *Test = BasicBlock::Create(Context, "search", &F);
  auto *Halve = BasicBlock::Create(Context, "halve", &F);
  auto *Found = BasicBlock::Create(Context, "found", &F);
  IRBuilder<> Builder(Start);
  Type *Int64 = Builder.getInt64Ty();
  Value *Table = F.getArg(0), *Address = F.getArg(1);
  auto Entry = [&](Value *Index) {
    return Builder.CreateAlignedLoad(
        Int64, Builder.CreateGEP(Int64, Table, Index), Align(8));
  };
  auto FieldOf = [&](Value *Span, unsigned Field) {
    return Builder.CreateAdd(Builder.CreateShl(Span, 1),
                             Builder.getInt64(1 + Field));
  };
  Value *Count = Entry(Builder.getInt64(0));
  Builder.CreateBr(Test);

  Builder.SetInsertPoint(Test);
  PHINode *Span = Builder.CreatePHI(Int64, 2, "span");
  PHINode *Left = Builder.CreatePHI(Int64, 2, "left");
  Span->addIncoming(Builder.getInt64(0), Start);
  Left->addIncoming(Count, Start);
  Builder.CreateCondBr(Builder.CreateICmpUGT(Left, Builder.getInt64(1)), Halve,
                       Found);

  Builder.SetInsertPoint(Halve);
  Value *Half = Builder.CreateLShr(Left, 1);
  Value *Middle = Builder.CreateAdd(Span, Half, "middle");
  Value *IsAbove = Builder.CreateICmpULE(Entry(FieldOf(Middle, 0)), Address);
  Span->addIncoming(Builder.CreateSelect(IsAbove, Middle, Span), Halve);
  Left->addIncoming(Builder.CreateSub(Left, Half), Halve);
  Builder.CreateBr(Test);

  Builder.SetInsertPoint(Found);
  Value *Shift = Entry(Builder.CreateSelect(Builder.CreateIsNull(Count), Count,
                                            FieldOf(Span, 1)));
  Builder.CreateRet(Builder.CreateAdd(Address, Shift));
}

/// LLVM can hoist a call out of a loop, as it cannot a search.
static Function *lookupIn(Module &M, Type *Table) {
  if (Function *Existing = M.getFunction(PoolLookupName))
    return Existing;
  Type *Int64 = Type::getInt64Ty(M.getContext());
  Function *F =
      Function::Create(FunctionType::get(Int64, {Table, Int64}, false),
                       GlobalValue::InternalLinkage, PoolLookupName, M);
  F->setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Ref));
  F->setDoesNotThrow();
  F->setWillReturn();
  F->setSpeculatable();
  defineLookup(*F);
  return F;
}

static void replaceByLookup(CallInst &Loaded, Argument &Table) {
  Loaded.replaceAllUsesWith(IRBuilder<>(&Loaded).CreateCall(
      lookupIn(*Loaded.getModule(), Table.getType()),
      {&Table, Loaded.getArgOperand(0)}));
  Loaded.eraseFromParent();
}

void kfe::callPoolLookups(const ParallelLoop &Parallel, Function &Iteration) {
  for (Argument &Parameter : Iteration.args())
    if (auto Index = numberIn(Role::Array, Parameter);
        Index && (Parallel.Arrays[*Index].Flags & KFE_ARRAY_POOL_TABLE))
      for (CallInst *Loaded : findMarkers(Iteration, Marker::Loaded))
        replaceByLookup(*Loaded, Parameter);
}
