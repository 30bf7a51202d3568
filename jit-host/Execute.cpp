// The program should not be able to tell that it was never linked. So it uses
// the C library's own exit handlers, not ORC's, and its code is never unloaded:
// `exit`, a return from `main` and threads that outlive it all behave as usual.

#include "jit-host/Execute.h"
#include "pass/driver/Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/EHFrameRegistrationPlugin.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TargetSelect.h"
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <pthread.h>
#include <unistd.h>

using namespace llvm;
using namespace llvm::orc;
using namespace kfe;

static Expected<void *> loadLibrary(const std::string &Name) {
  if (void *Handle = dlopen(Name.c_str(), RTLD_LAZY | RTLD_GLOBAL))
    return Handle;
  return createStringError(Twine("cannot load ") + dlerror());
}

Expected<void *> kfe::loadRuntime() {
  return loadLibrary(libraryDirectory() / "libkfe.so");
}

static Error addLibrary(LLJIT &JIT, const std::string &Name,
                        ArrayRef<std::string> Directories) {
  for (const std::string &Directory : Directories) {
    std::string Stem = (Twine(Directory) + "/lib" + Name).str();
    if (sys::fs::exists(Stem + ".so"))
      return loadLibrary(Stem + ".so").takeError();
    if (sys::fs::exists(Stem + ".a"))
      return JIT.linkStaticLibraryInto(JIT.getMainJITDylib(),
                                       (Stem + ".a").c_str());
  }
  // These are always loaded, and some of their files are linker scripts.
  if (is_contained({"c", "m", "dl", "rt", "pthread", "stdc++", "kfe", "omp"},
                   StringRef(Name)))
    return Error::success();
  return loadLibrary("lib" + Name + ".so").takeError();
}

static bool usesOpenMP(const Module &Program) {
  return any_of(Program, [](const Function &F) {
    return F.getName().starts_with("__kmpc_") ||
           F.getName().starts_with("omp_");
  });
}

static Error addLibraries(LLJIT &JIT, const Module &Program,
                          const ExecuteOptions &Options) {
  SmallVector<std::string> Standard = {"libm.so.6", "libgcc_s.so.1",
                                       "libstdc++.so.6"};
  if (usesOpenMP(Program))
    Standard.push_back(KFE_LIBOMP);
  for (const std::string &Name : Standard)
    if (Error Failure = loadLibrary(Name).takeError())
      return Failure;
  for (const std::string &Name : Options.Libraries)
    if (Error Failure = addLibrary(JIT, Name, Options.LibraryDirectories))
      return Failure;
  if (Error Failure = loadRuntime().takeError())
    return Failure;

  // glibc has these only in the static part of the C library.
  auto Address = [](auto *Function) {
    return ExecutorSymbolDef::fromPtr(Function, JITSymbolFlags::Exported);
  };
  using Registrar = int(void (*)());
  return JIT.getProcessSymbolsJITDylib()->define(absoluteSymbols(
      {{JIT.mangleAndIntern("atexit"), Address((Registrar *)std::atexit)},
       {JIT.mangleAndIntern("at_quick_exit"),
        Address((Registrar *)std::at_quick_exit)},
       {JIT.mangleAndIntern("pthread_atfork"), Address(pthread_atfork)}}));
}

/// The JIT emulates thread-local storage, which cannot reach a library's native
/// variables, such as those behind std::call_once. dlsym can.
static void lookUpForeignThreadLocals(Module &Program) {
  PointerType *Ptr = PointerType::get(Program.getContext(), 0);
  for (GlobalVariable &Variable : Program.globals()) {
    if (!Variable.isThreadLocal() || !Variable.isDeclaration() ||
        !dlsym(RTLD_DEFAULT, Variable.getName().str().c_str()))
      continue;
    for (User *U : make_early_inc_range(Variable.users())) {
      auto *Address = dyn_cast<IntrinsicInst>(U);
      if (!Address ||
          Address->getIntrinsicID() != Intrinsic::threadlocal_address)
        continue;
      IRBuilder<> Builder(Address);
      Address->replaceAllUsesWith(Builder.CreateCall(
          Program.getOrInsertFunction("dlsym", Ptr, Ptr, Ptr),
          {ConstantPointerNull::get(Ptr),
           Builder.CreateGlobalString(Variable.getName())}));
      Address->eraseFromParent();
    }
  }
}

/// Does what a static linker would have done.
static void finishLinking(Module &Program) {
  GlobalVariable *Handle = Program.getNamedGlobal("__dso_handle");
  if (Handle && Handle->isDeclaration()) {
    Handle->setLinkage(GlobalValue::ExternalLinkage);
    Handle->setInitializer(Constant::getNullValue(Handle->getValueType()));
  }
  // Libraries may lie further away than a direct reference can reach.
  for (GlobalValue &Global : Program.global_values())
    if (Global.isDeclaration() && Global.hasDefaultVisibility())
      Global.setDSOLocal(false);
  lookUpForeignThreadLocals(Program);
}

/// Moves the entries of llvm.global_ctors or _dtors into one function, \p Name.
static void gatherCalls(Module &Program, StringRef List, StringRef Name,
                        bool Backwards) {
  GlobalVariable *Entries = Program.getNamedGlobal(List);
  std::multimap<unsigned, Function *> ByPriority;
  for (CtorDtorIterator Entry(Entries, false), End(Entries, true); Entry != End;
       ++Entry)
    ByPriority.emplace((*Entry).Priority, (*Entry).Func);

  LLVMContext &Context = Program.getContext();
  auto *Type = FunctionType::get(Type::getVoidTy(Context), false);
  IRBuilder<> Builder(BasicBlock::Create(
      Context, "",
      Function::Create(Type, GlobalValue::ExternalLinkage, Name, Program)));
  auto Callees = to_vector(make_second_range(ByPriority));
  for (Function *Callee : reverse_conditionally(Callees, Backwards))
    if (Callee)
      Builder.CreateCall(Type, Callee);
  Builder.CreateRetVoid();
  if (Entries)
    Entries->eraseFromParent();
}

static Expected<std::unique_ptr<LLJIT>> createJIT(CodeGenOptLevel Level) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  Expected<JITTargetMachineBuilder> Machine =
      JITTargetMachineBuilder::detectHost();
  if (!Machine)
    return Machine.takeError();
  Machine->setCodeGenOptLevel(Level);
  return LLJITBuilder()
      .setJITTargetMachineBuilder(std::move(*Machine))
      .setPlatformSetUp([](LLJIT &JIT) -> Expected<JITDylibSP> {
        auto Unwinding =
            EHFrameRegistrationPlugin::Create(JIT.getExecutionSession());
        if (!Unwinding)
          return Unwinding.takeError();
        cast<ObjectLinkingLayer>(JIT.getObjLinkingLayer())
            .addPlugin(std::move(*Unwinding));
        return setUpInactivePlatform(JIT);
      })
      .create();
}

static std::string explain(Error Failure) {
  return toString(
      handleErrors(std::move(Failure), [](SymbolsNotFound &Missing) {
        SmallVector<std::string> Names;
        for (const SymbolStringPtr &Symbol : Missing.getSymbols())
          Names.push_back("'" + demangle(*Symbol) + "'");
        sort(Names);
        return createStringError("undefined reference to " + join(Names, ", ") +
                                 "; add the file or the -l option that has it");
      }));
}

Error kfe::execute(std::unique_ptr<Module> Program,
                   std::unique_ptr<LLVMContext> Context,
                   ExecuteOptions Options) {
  Module &M = *Program;
  ThreadSafeModule Owner(std::move(Program), std::move(Context));
  const Function *Main = M.getFunction("main");
  if (!Main || Main->isDeclaration())
    return createStringError("no input file defines 'main'");
  bool HasStatus = Main->getReturnType()->isIntegerTy();

  // The session reports the cause of a failure, and the lookup only its effect.
  std::string Cause;
  Expected<std::unique_ptr<LLJIT>> Created = createJIT(Options.Level);
  if (!Created)
    return Created.takeError();
  LLJIT &JIT = **Created;
  JIT.getExecutionSession().setErrorReporter(
      [&](Error Failure) { Cause = explain(std::move(Failure)); });
  if (Error Failure = addLibraries(JIT, M, Options))
    return Failure;

  finishLinking(M);
  gatherCalls(M, "llvm.global_ctors", "kfe.start", /*Backwards=*/false);
  gatherCalls(M, "llvm.global_dtors", "kfe.finish", /*Backwards=*/true);
  if (Error Failure = JIT.addIRModule(std::move(Owner)))
    return Failure;
  StringMap<ExecutorAddr> Entries;
  for (StringRef Name : {"kfe.start", "kfe.finish", "main"})
    if (Error Failure = JIT.lookup(Name).moveInto(Entries[Name])) {
      std::string Effect = toString(std::move(Failure));
      return createStringError(Cause.empty() ? Effect : Cause);
    }

  std::vector<char *> Arguments;
  Arguments.reserve(Options.Arguments.size() + 1);
  for (std::string &Argument : Options.Arguments)
    Arguments.push_back(Argument.data());
  Arguments.push_back(nullptr);
  std::atexit(Entries["kfe.finish"].toPtr<void()>());
  Entries["kfe.start"].toPtr<void()>()();
  int Status = Entries["main"].toPtr<int(int, char **, char **)>()(
      Options.Arguments.size(), Arguments.data(), environ);
  std::exit(HasStatus ? Status : 0);
}
