#include "pass/analyse/canonicalise/Inlining.h"
#include "pass/analyse/loop/HostLoops.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/builtins/Builtins.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;

static bool isRecursive(Function &F) {
  SmallPtrSet<Function *, 16> Seen;
  SmallVector<Function *> Pending = {&F};
  while (!Pending.empty())
    for (Instruction &I : instructions(*Pending.pop_back_val())) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee == &F)
        return true;
      if (Callee && Seen.insert(Callee).second)
        Pending.push_back(Callee);
    }
  return false;
}

/// Hints and bookkeeping, which a kernel can do without.
static bool isDroppable(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->use_empty() &&
         (Call->isAssumeLikeIntrinsic() ||
          is_contained({Intrinsic::prefetch, Intrinsic::stackrestore,
                        Intrinsic::fake_use, Intrinsic::donothing},
                       Call->getIntrinsicID()));
}

static void dropUnwindingAndHints(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  removeUnreachableBlocks(F);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.dropDbgRecords();
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Load->setVolatile(false);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      Store->setVolatile(false);
    else if (isDroppable(I))
      I.eraseFromParent();
  }
}

/// The function that \p Call runs, seen through aliases and K&R declarations.
static Function *resolveCallee(CallInst &Call) {
  auto *Callee = dyn_cast<Function>(
      Call.getCalledOperand()->stripPointerCastsAndAliases());
  if (!Callee || Callee->getFunctionType() != Call.getFunctionType())
    return nullptr;
  Call.setCalledFunction(Callee);
  return Callee;
}

Expected<bool> kfe::inlineCalls(Function &F) {
  DenseMap<Function *, bool> Inlinable;
  auto IsInlinable = [&](Function &Callee) {
    auto [Known, IsNew] = Inlinable.try_emplace(&Callee);
    if (IsNew)
      Known->second = !Callee.isInterposable() &&
                      !privatisesOuterMemory(Callee) && !isRecursive(Callee);
    return Known->second;
  };

  for (bool Changed = false;; Changed = true) {
    dropUnwindingAndHints(F);
    uint64_t Size = F.getInstructionCount();
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I))
        Calls.push_back(Call);

    bool Progress = false;
    // Last first, so that splitting a block moves few instructions.
    for (CallInst *Call : reverse(Calls)) {
      Function *Callee = resolveCallee(*Call);
      if (Callee && Callee->isDeclaration()) {
        Progress |= expandLibraryCall(*Call);
      } else if (Callee && IsInlinable(*Callee)) {
        Size += Callee->getInstructionCount();
        if (Size > MaxInstructions)
          break;
        InlineFunctionInfo Info;
        Progress |= InlineFunction(*Call, Info, /*MergeAttributes=*/false,
                                   nullptr, /*InsertLifetime=*/false)
                        .isSuccess();
      }
    }
    if (Size > MaxInstructions)
      return refuse(Reason::Limit, nullptr,
                    Twine(MaxInstructions) + " instructions after inlining");
    if (!Progress)
      return Changed;
  }
}

Error kfe::refuseCall(CallBase &Call) {
  if (Call.isInlineAsm())
    return refuse(Reason::InlineAssembly, &Call);
  std::string Name = displayName(*Call.getCalledOperand());
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee)
    return refuse(Reason::IndirectCall, &Call, Name);
  if (isRecursive(*Callee))
    return refuse(Reason::Recursion, &Call, Name);
  if (Callee->isIntrinsic() || !Callee->isDeclaration())
    return refuse(Reason::Unsupported, &Call, "a call to '" + Name + "'");

  static const std::pair<Reason, const char *> Families[] = {
      {Reason::Throw,
       "^__cxa_(allocate_exception|throw|rethrow)|__throw_|^exit$"},
      {Reason::Allocation,
       "^(malloc|calloc|realloc|aligned_alloc|free)$|^operator (new|delete)"},
      {Reason::InputOutput,
       "printf|scanf|^f?(put|get)(s|c|char)$|^f?(read|write|open|close|flush)$|"
       "^perror$|[io]stream|operator<<"},
      {Reason::Synchronisation, "^(pthread_|mtx_|__kmpc_|__cxa_guard_)"}};
  for (auto [Why, Pattern] : Families)
    if (Regex(Pattern).match(Name))
      return refuse(Why, &Call, Name);
  return refuse(Reason::OpaqueCall, &Call, Name);
}
