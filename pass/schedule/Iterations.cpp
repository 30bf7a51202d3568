#include "pass/schedule/Iterations.h"
#include "pass/ir/Emitter.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

static void forgetHostFacts(Function &Iteration) {
  stripDebugInfo(Iteration);
  if (Function *Combine = infoOf(Iteration).Combine)
    stripDebugInfo(*Combine);
  for (Instruction &I : instructions(Iteration)) {
    // An array's base may lie outside its buffer.
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      Address->setNoWrapFlags(GEPNoWrapFlags::none());
    if (auto *Array = dyn_cast<AllocaInst>(&I))
      setPrivateArray(*Array);
    Use *Address = addressUse(I);
    if (!Address || I.isAtomic())
      continue;
    // Buffers and copies keep the alignment of elements, not of whole arrays.
    uint64_t Size = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    setLoadStoreAlignment(&I, commonAlignment(getLoadStoreAlignment(&I),
                                              std::min<uint64_t>(Size, 8)));
  }
}

/// InstCombine would turn these into masks and shifts, losing the flags.
static void skipNarrowCounters(Function &Iteration) {
  for (Instruction &I : instructions(Iteration)) {
    Value *Wide = nullptr;
    if ((match(&I, m_SExtLike(m_NSWTrunc(m_Value(Wide)))) ||
         match(&I, m_ZExt(m_NUWTrunc(m_Value(Wide))))) &&
        Wide->getType() == I.getType())
      I.replaceAllUsesWith(Wide);
  }
}

void kfe::schedule::forEachIteration(Module &M,
                                     function_ref<void(Function &)> Visit) {
  // The names of values end up in the OpenCL C.
  LLVMContext &Context = M.getContext();
  bool DiscardedNames = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  for (Function *Iteration :
       to_vector(make_pointer_range(make_filter_range(M, isIteration)))) {
    forgetHostFacts(*Iteration);
    skipNarrowCounters(*Iteration);
    Visit(*Iteration);
  }
  Context.setDiscardValueNames(DiscardedNames);
}

void kfe::schedule::eraseIterations(Module &M, ModuleAnalysisManager &AM,
                                    ArrayRef<Function *> Kept) {
  SetVector<Function *> Dead;
  for (Function &F : make_filter_range(M, isIteration)) {
    Dead.insert(&F);
    if (Function *Combine = infoOf(F).Combine)
      Dead.insert(Combine);
  }
  for (Function *F : Kept) {
    Dead.remove(F);
    Dead.remove(infoOf(*F).Combine);
  }
  for (Function *F : Dead)
    F->dropAllReferences();
  if (Function *Lookup = M.getFunction(PoolLookupName);
      Lookup && Lookup->use_empty())
    Dead.insert(Lookup);

  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function *F : Dead) {
    Analyses.clear(*F, F->getName());
    F->eraseFromParent();
  }
  for (GlobalVariable &Array : make_early_inc_range(M.globals()))
    if (Array.getAddressSpace() == LocalSpace && Array.hasLocalLinkage() &&
        Array.hasZeroLiveUses()) {
      Array.removeDeadConstantUsers();
      Array.eraseFromParent();
    }
}
