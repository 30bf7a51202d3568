// A program's own allocator replaces the standard one for the whole process,
// and a driver's compiler would take megabytes from it, on threads of its own.
// So each replacement first offers the request to libkfe. This comes before
// inlining, so that it holds for every copy.

#include "pass/builtins/DivertAllocator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

namespace {
/// A function that allocates, and which of its parameters say what.
struct Allocator {
  StringLiteral Name;
  int Count, Size, Alignment;
  /// What frees its blocks. A standard one would not know libkfe's.
  StringLiteral Partner;
};
} // namespace

static constexpr int None = -1;
static constexpr Allocator Allocators[] = {
    {"_Znwm", None, 0, None, "_ZdlPv"},
    {"_Znam", None, 0, None, "_ZdaPv"},
    {"_ZnwmRKSt9nothrow_t", None, 0, None, "_ZdlPv"},
    {"_ZnamRKSt9nothrow_t", None, 0, None, "_ZdaPv"},
    {"_ZnwmSt11align_val_t", None, 0, 1, "_ZdlPvSt11align_val_t"},
    {"_ZnamSt11align_val_t", None, 0, 1, "_ZdaPvSt11align_val_t"},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", None, 0, 1, "_ZdlPvSt11align_val_t"},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", None, 0, 1, "_ZdaPvSt11align_val_t"},
    {"malloc", None, 0, None, "free"},
    {"calloc", 0, 1, None, "free"},
    {"aligned_alloc", None, 1, 0, "free"},
    {"memalign", None, 1, 0, "free"}};

static constexpr char DivertedAttribute[] = "kfe.diverted";

/// The function \p Name, if \p M replaces the library's.
static Function *replacementOf(Module &M, StringRef Name) {
  Function *F = M.getFunction(Name);
  return F && !F->isDeclarationForLinker() && !F->hasLocalLinkage() ? F
                                                                    : nullptr;
}

/// Makes \p F begin by calling libkfe's \p Entry, if the program has libkfe,
/// and return if that gives a pointer.
static void offerTo(Function &F, StringRef Entry, ArrayRef<Value *> Arguments,
                    ArrayRef<Type *> Parameters) {
  IRBuilder<> Builder(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
  bool ReturnsBlock = F.getReturnType()->isPointerTy();
  if (F.hasFnAttribute(DivertedAttribute) ||
      !(ReturnsBlock || F.getReturnType()->isVoidTy()) ||
      !equal(Arguments, Parameters,
             [](Value *V, Type *T) { return V && V->getType() == T; }))
    return;
  F.addFnAttr(DivertedAttribute);
  FunctionCallee Callee = F.getParent()->getOrInsertFunction(
      Entry, FunctionType::get(Builder.getPtrTy(), Parameters, false));
  cast<Function>(Callee.getCallee())
      ->setLinkage(GlobalValue::ExternalWeakLinkage);

  auto EnterIf = [&](Value *Pointer) {
    Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        Builder.CreateIsNotNull(Pointer), Builder.GetInsertPoint(), false));
  };
  EnterIf(Callee.getCallee());
  CallInst *Block = Builder.CreateCall(Callee, Arguments);
  Block->setDoesNotThrow();
  EnterIf(Block);
  ReplaceInstWithInst(
      &*Builder.GetInsertPoint(),
      ReturnInst::Create(F.getContext(), ReturnsBlock ? Block : nullptr));
}

PreservedAnalyses DivertAllocatorPass::run(Module &M, ModuleAnalysisManager &) {
  Type *Word = Type::getInt64Ty(M.getContext());
  Type *Pointer = PointerType::getUnqual(M.getContext());
  auto Parameter = [&](Function &F, int Position) -> Value * {
    if (Position == None)
      return ConstantInt::get(Word, 1);
    return unsigned(Position) < F.arg_size() ? F.getArg(Position) : nullptr;
  };

  SmallVector<Function *> Deallocators;
  for (Function &F : M)
    if ((F.getName() == "free" || F.getName().starts_with("_ZdlPv") ||
         F.getName().starts_with("_ZdaPv")) &&
        replacementOf(M, F.getName()))
      Deallocators.push_back(&F);
  if (Deallocators.empty())
    return PreservedAnalyses::all();
  for (Function *F : Deallocators)
    offerTo(*F, "kfe_deallocate", Parameter(*F, 0), Pointer);

  Function *Realloc = replacementOf(M, "realloc");
  if (Realloc && replacementOf(M, "free"))
    offerTo(*Realloc, "kfe_reallocate",
            {Parameter(*Realloc, 0), Parameter(*Realloc, 1)}, {Pointer, Word});
  for (const Allocator &Each : Allocators)
    if (Function *F = replacementOf(M, Each.Name);
        F && replacementOf(M, Each.Partner) &&
        (Each.Partner != "free" || Realloc))
      offerTo(*F, "kfe_allocate",
              {Parameter(*F, Each.Count), Parameter(*F, Each.Size),
               Parameter(*F, Each.Alignment)},
              {Word, Word, Word});
  return PreservedAnalyses::none();
}
