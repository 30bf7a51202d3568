#include "pass/analyse/stages/Staging.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/ranges/IndexRanges.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace kfe;

CallInst *kfe::createBuffer(IRBuilderBase &Builder, Value *Count,
                            uint64_t ElementBytes, const Twine &Name) {
  // The program has not planned for this memory.
  constexpr uint64_t MaxBytes = 256 << 20;
  createMarker(
      Builder, Marker::Require, Builder.getVoidTy(),
      {Builder.CreateICmpULE(Count, Builder.getInt64(MaxBytes / ElementBytes)),
       Builder.getInt64(KFE_HOST_NO_BUFFER)});
  // The number keeps two buffers of one size apart.
  const size_t Number =
      findMarkers(*Builder.GetInsertBlock()->getParent(), Marker::Buffer)
          .size();
  return createMarker(Builder, Marker::Buffer, Builder.getPtrTy(),
                      {Builder.CreateMul(Count, Builder.getInt64(ElementBytes)),
                       Builder.getInt32(Number)},
                      Name);
}

static Interval indicesOf(Instruction &Access, ScratchLoop &Copy,
                          const CountedNest &Loops, IntervalBuilder &Math) {
  return IndexRanges(Copy.FAM, Loops, Math, *Access.getParent())
      .rangeOf(FlatAddress(Access).Index);
}

bool kfe::canReserve(ScratchLoop &Copy, const CountedNest &Loops,
                     Instruction &Access) {
  const Loop &L = Loops.outermost();
  IntervalBuilder Math(*L.getLoopPreheader()->getTerminator());
  return L.isLoopInvariant(FlatAddress(Access).Root) &&
         !Math.isUnbounded(indicesOf(Access, Copy, Loops, Math));
}

void kfe::reserve(ScratchLoop &Copy, const CountedNest &Loops,
                  ArrayRef<Instruction *> Accesses) {
  constexpr unsigned IndexBits = 48;
  IntervalBuilder Math(*Loops.outermost().getLoopPreheader()->getTerminator());
  for (Instruction *Access : Accesses) {
    const FlatAddress Address(*Access);
    const Interval Index = indicesOf(*Access, Copy, Loops, Math);
    createMarker(Math.IR, Marker::Require, Math.IR.getVoidTy(),
                 {Math.contains(Math.ofType(IndexBits), Index),
                  Math.IR.getInt64(KFE_HOST_UNPROVEN)});
    const Interval Offset =
        Math.multiply(Index, Math.exactly(Math.wide(Address.Unit)));
    Value *Bytes = Math.add(Math.subtract(Offset.High, Offset.Low),
                            Math.wide(accessedBytes(*Access)));
    createMarker(
        Math.IR, Marker::Reserve, Math.IR.getVoidTy(),
        {Math.IR.CreatePtrAdd(Address.Root, Math.extend(Offset.Low, 64)),
         Math.extend(Math.max(Bytes, Math.wide(0)), 64),
         Math.IR.getInt1(writesMemory(*Access))});
  }
}

void kfe::eraseDeadCode(Function &F, FunctionAnalysisManager &FAM) {
  FunctionPassManager Passes;
  Passes.addPass(ADCEPass());
  Passes.addPass(createFunctionToLoopPassAdaptor(LoopDeletionPass()));
  Passes.addPass(InstSimplifyPass());
  Passes.addPass(ADCEPass());
  Passes.addPass(LoopSimplifyPass());
  FAM.invalidate(F, PreservedAnalyses::none());
  Passes.run(F, FAM);
}
