// What a launcher does around the kernel of a loop that runs in stages.

#include "kfe/transfers.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/extract/LauncherBuilder.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace kfe;

void LauncherBuilder::allocateBuffers() {
  for (CallInst *Buffer : findMarkers(*Parallel.Copy->F, Marker::Buffer)) {
    if (Buffer->arg_empty()) {
      Copies[Buffer] = F->getArg(F->arg_size() - 1);
      continue;
    }
    Value *Bytes = copyOf(Buffer->getArgOperand(0));
    Value *Block =
        callRuntime(Builder, "kfe_allocate_buffer", Builder.getPtrTy(), Bytes);
    leaveUnless(Builder.CreateIsNotNull(Block), KFE_HOST_NO_BUFFER);
    Buffers.emplace_back(Copies[Buffer] = Block, Bytes);
  }
}

void LauncherBuilder::freeBuffers() {
  for (auto [Block, Bytes] : Buffers)
    callRuntime(Builder, "kfe_free_buffer", Builder.getVoidTy(),
                {Block, Bytes});
}

void LauncherBuilder::runPrelude(CallInst &Prelude) {
  Function *First = LauncherBuilder(*Parts.Prelude, ".submit").buildSubmit();
  SmallVector<Value *> Arguments(make_pointer_range(F->args()));
  Arguments.back() = copyOf(Prelude.getArgOperand(0));
  Value *IsDone = temporary(Builder.getInt1Ty());
  Builder.CreateStore(Builder.getTrue(), IsDone);
  when(copyOf(Prelude.getArgOperand(1)), [&] {
    CallInst *Call = Builder.CreateCall(First, Arguments);
    Call->setCallingConv(First->getCallingConv());
    Builder.CreateStore(Call, IsDone);
  });
  leaveUnless(Builder.CreateLoad(Builder.getInt1Ty(), IsDone),
              KFE_HOST_NO_TOTALS);
}

/// The prelude has run in vain, and is likely to again.
void LauncherBuilder::restPrelude() {
  constexpr uint64_t Launches = 15;
  for (auto [Field, Number] : {std::pair(&kfe_loop::skip_count, Launches),
                               {&kfe_loop::skip_work, INT64_MAX}})
    Builder
        .CreateAlignedStore(
            Builder.getInt64(Number),
            slotAddress(Builder, Parts.Prelude->Descriptor, slotOf(Field)),
            Align(8))
        ->setAtomic(AtomicOrdering::Monotonic);
}

void LauncherBuilder::runRemainder(CallInst &Remainder) {
  auto Fetch = [&](Value *Address, Value *Bytes, bool Writes) {
    callRuntime(Builder, "kfe_touch", Builder.getVoidTy(),
                {Address, Bytes,
                 Builder.getInt64(Writes ? KFE_TOUCH_WRITE : KFE_TOUCH_READ)});
  };
  for (auto [Block, Bytes] : Buffers)
    Fetch(Block, Bytes, false);
  for (CallInst *Range : findMarkers(*Parallel.Copy->F, Marker::Reserve))
    Fetch(copyOf(Range->getArgOperand(0)), copyOf(Range->getArgOperand(1)),
          constantOperand(*Range, 2));
  Value *Results = Builder.CreateCall(
      cast<Function>(Remainder.getArgOperand(0)),
      map_to_vector(drop_begin(Remainder.args()),
                    [&](Value *Argument) { return copyOf(Argument); }));
  for (CallInst *Result : findMarkers(*Parallel.Copy->F, Marker::Result))
    Copies[Result] =
        Builder.CreateExtractValue(Results, constantOperand(*Result, 0));
}
