#include "pass/extract/PoolLookup.h"
#include "kfe/abi.h"
#include "pass/analyse/Markers.h"
#include "pass/extract/Iteration.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

/// A binary search for the last span that starts at or before the address. It
/// takes as many steps for every address, so lanes do not diverge. The pointer
/// may be one that is never used, and the table empty.
static void expandLookup(CallInst &Loaded, Value *Table) {
  IRBuilder<> Builder(&Loaded);
  Type *Int64 = Builder.getInt64Ty();
  auto Entry = [&](Value *Index) {
    return Builder.CreateAlignedLoad(
        Int64, Builder.CreateGEP(Int64, Table, Index), Align(8));
  };
  auto FieldOf = [&](Value *Span, unsigned Field) {
    return Builder.CreateAdd(Builder.CreateShl(Span, 1),
                             Builder.getInt64(1 + Field));
  };
  Value *Address = Loaded.getArgOperand(0);
  Value *Count = Entry(Builder.getInt64(0));

  BasicBlock *Before = Loaded.getParent();
  BasicBlock *Header = SplitBlock(Before, &Loaded);
  Builder.SetInsertPoint(&Loaded);
  PHINode *Span = Builder.CreatePHI(Int64, 2, "span");
  PHINode *Left = Builder.CreatePHI(Int64, 2, "left");
  auto *Latch = cast<BranchInst>(SplitBlockAndInsertIfThen(
      Builder.CreateICmpUGT(Left, Builder.getInt64(1)), &Loaded, false));
  Latch->setSuccessor(0, Header);
  Builder.SetInsertPoint(Latch);
  Value *Half = Builder.CreateLShr(Left, 1);
  Value *Middle = Builder.CreateAdd(Span, Half, "middle");
  Value *IsAbove = Builder.CreateICmpULE(Entry(FieldOf(Middle, 0)), Address);
  Span->addIncoming(Builder.getInt64(0), Before);
  Span->addIncoming(Builder.CreateSelect(IsAbove, Middle, Span),
                    Latch->getParent());
  Left->addIncoming(Count, Before);
  Left->addIncoming(Builder.CreateSub(Left, Half), Latch->getParent());

  Builder.SetInsertPoint(&Loaded);
  Value *Shift = Entry(Builder.CreateSelect(Builder.CreateIsNull(Count), Count,
                                            FieldOf(Span, 1)));
  Loaded.replaceAllUsesWith(Builder.CreateAdd(Address, Shift));
  Loaded.eraseFromParent();
}

void kfe::expandPoolLookups(const ParallelLoop &Parallel, Function &Iteration) {
  for (Argument &Parameter : Iteration.args())
    if (auto Index = roleOf(Parameter, "kfe.array");
        Index && (Parallel.Arrays[*Index].Flags & KFE_ARRAY_POOL_TABLE))
      for (CallInst *Loaded : findMarkers(Iteration, Marker::Loaded))
        expandLookup(*Loaded, &Parameter);
}
