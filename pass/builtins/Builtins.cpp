// Inlines the functions of libc/Library.c into a user's module.

#include "pass/builtins/Builtins.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <cstddef>

using namespace llvm;

extern "C" const unsigned char KFELibraryBitcode[];
extern "C" const size_t KFELibraryBitcodeSize;

Module &kfe::openLibrary(LLVMContext &Context) {
  // The context owns the module, and clears this handle when it deletes it.
  static thread_local WeakVH AnyFunction;
  if (!AnyFunction || &AnyFunction->getContext() != &Context) {
    StringRef Bitcode(reinterpret_cast<const char *>(KFELibraryBitcode),
                      KFELibraryBitcodeSize);
    AnyFunction =
        &*cantFail(getLazyBitcodeModule({Bitcode, "kfe-libc"}, Context))
              .release()
              ->begin();
  }
  return *cast<Function>(AnyFunction)->getParent();
}

/// Declares in \p M a function that the library calls. Nearly all are pure.
static Value *declareIn(Module &M, const Function &Callee) {
  if (is_contained<StringRef>({"malloc", "free", kfe::HostOnlyName},
                              Callee.getName()))
    return M.getOrInsertFunction(Callee.getName(), Callee.getFunctionType())
        .getCallee();
  LLVMContext &Context = M.getContext();
  AttrBuilder Pure(Context);
  Pure.addAttribute(Attribute::NoUnwind)
      .addAttribute(Attribute::WillReturn)
      .addAttribute(Attribute::Speculatable)
      .addMemoryAttr(MemoryEffects::none());
  AttributeList Attributes =
      Callee.isIntrinsic()
          ? Callee.getAttributes()
          : AttributeList::get(Context, AttributeList::FunctionIndex, Pure);
  return M
      .getOrInsertFunction(Callee.getName(), Callee.getFunctionType(),
                           Attributes)
      .getCallee();
}

/// Moves the body of \p Source to a new, nameless function of \p M.
static Function *moveInto(Module &M, Function &Source) {
  for (Instruction &I : instructions(Source))
    if (auto *Call = dyn_cast<CallInst>(&I)) {
      Call->setCalledOperand(declareIn(M, *Call->getCalledFunction()));
      Call->setAttributes(
          Call->getAttributes().removeFnAttributes(M.getContext()));
      Call->setTailCall(false);
    } else if (is_contained(
                   {Instruction::FAdd, Instruction::FSub, Instruction::FMul},
                   I.getOpcode())) {
      // This only notes that the host's library may round otherwise.
      I.setHasApproxFunc(true);
    }
  Function *Moved = Function::Create(Source.getFunctionType(),
                                     GlobalValue::PrivateLinkage, "", M);
  Moved->stealArgumentListFrom(Source);
  Moved->splice(Moved->end(), &Source);
  return Moved;
}

unsigned kfe::characterTableEntryBytes(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || !Call->arg_empty())
    return 0;
  return StringSwitch<unsigned>(Callee->getName())
      .Case("__ctype_b_loc", 2)
      .Cases({"__ctype_tolower_loc", "__ctype_toupper_loc"}, 4)
      .Default(0);
}

bool kfe::isLibraryFunction(const Function &Declaration) {
  return openLibrary(Declaration.getContext())
             .getFunction(Declaration.getName()) != nullptr;
}

bool kfe::expandLibraryCall(CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic())
    return false;

  Function *Source =
      openLibrary(Call.getContext()).getFunction(Callee->getName());
  // The same name with another type is a function of the user's own.
  if (!Source || Source->isDeclaration() ||
      Source->getFunctionType() != Call.getFunctionType())
    return false;
  cantFail(Source->materialize());

  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(Source, Map);
  Function *Body = moveInto(*Call.getModule(), *Copy);
  Copy->eraseFromParent();
  Call.setCalledFunction(Body);
  InlineFunctionInfo Info;
  bool Inlined = InlineFunction(Call, Info, /*MergeAttributes=*/false,
                                /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false)
                     .isSuccess();
  if (!Inlined)
    Call.setCalledFunction(Callee);
  Body->eraseFromParent();
  return Inlined;
}
