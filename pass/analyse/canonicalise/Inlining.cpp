#include "pass/analyse/canonicalise/Inlining.h"
#include "pass/analyse/loop/HostLoops.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/builtins/Builtins.h"
#include "pass/support/Functions.h"
#include "pass/support/Scopes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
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

static void dropUnwindingAndHints(ScratchLoop &Copy) {
  Function &F = *Copy.F;
  Copy.Catches |= any_of(instructions(F), [](const Instruction &I) {
    return calleeName(I) == "__cxa_begin_catch";
  });
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  removeUnreachableBlocks(F);
  noteScopes(F);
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

Expected<bool> kfe::inlineCalls(ScratchLoop &Copy, bool IfRecursive) {
  Function &F = *Copy.F;
  DenseMap<Function *, bool> Inlinable;
  auto IsInlinable = [&](Function &Callee) {
    auto [Known, IsNew] = Inlinable.try_emplace(&Callee);
    if (IsNew)
      Known->second = !Callee.isInterposable() &&
                      !privatisesOuterMemory(Callee) &&
                      (IfRecursive || !isRecursive(Callee));
    return Known->second;
  };

  for (bool Changed = false;; Changed = true) {
    dropUnwindingAndHints(Copy);
    if (Changed && IfRecursive)
      return true;
    uint64_t Size = F.getInstructionCount();
    SmallVector<CallInst *> Calls;
    // What follows a failed check stays on the host.
    const BlockSet Live = blocksThatReturn(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && Live.contains(I.getParent()))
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

/// What the user has written, if \p Name is a function of a run-time library.
static std::string inUsersTerms(StringRef Name) {
  if (Name.starts_with("_FortranAio"))
    return "print, read or write";
  if (Name.starts_with("_FortranAAllocatable") ||
      Name.starts_with("_FortranAPointer"))
    return "allocate";
  if (!Name.consume_front("_FortranA"))
    return Name.str();
  Name.consume_front("Cpp");
  size_t End = Name.find_if_not(isLower, 1);
  return Name.take_front(End + Name.starts_with("Norm2")).lower();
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
  if (Name == HostOnlyName)
    return refuse(Reason::Unsupported, &Call,
                  "a rare form of an array assignment or intrinsic");

  static const std::pair<Reason, const char *> Families[] = {
      {Reason::Allocation,
       "^(malloc|calloc|realloc|aligned_alloc|free)$|^operator (new|delete)|"
       "^_FortranA(Allocatable|Pointer)"},
      {Reason::InputOutput,
       "printf|scanf|^f?(put|get)(s|c|char)$|^f?(read|write|open|close|flush)$|"
       "^perror$|[io]stream|operator<<|^_FortranAio"},
      {Reason::Synchronisation, "^(pthread_|mtx_|__kmpc_|__cxa_guard_)"}};
  for (auto [Why, Pattern] : Families)
    if (Regex(Pattern).match(Name))
      return refuse(Why, &Call, inUsersTerms(Name));
  if (Name.starts_with("_FortranA"))
    return refuse(Reason::Unsupported, &Call,
                  "this form of '" + inUsersTerms(Name) + "'");
  if (Name.starts_with("omp_"))
    return refuse(Reason::Unsupported, &Call, "a call to '" + Name + "'");
  // Would -flto bring no body either?
  const Module &M = *Callee->getParent();
  const TargetLibraryInfoImpl Libraries(M.getTargetTriple());
  LibFunc Known;
  const bool IsInLibrary =
      M.getModuleFlag(DeferredFlag) || Name.starts_with("std::") ||
      Regex("^(s?random|[dejlmns]rand48|s?rand(_r)?)$").match(Name) ||
      TargetLibraryInfo(Libraries).getLibFunc(*Callee, Known);
  return refuse(IsInLibrary ? Reason::LibraryCall : Reason::OpaqueCall, &Call,
                Name);
}
