// Clang runs as a child process: OpenCL drivers that bring their own Clang
// crash in a process that has ours.

#include "jit-host/Compile.h"
#include "pass/driver/Toolchain.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace kfe;

char ReportedError::ID;

enum class Language { C, CXX, IR };

static Expected<Language> languageOf(const std::string &File) {
  if (auto Contents = MemoryBuffer::getFile(File); !Contents)
    return createFileError(File, Contents.getError());
  StringRef Suffix = sys::path::extension(File);
  if (Suffix == ".c" || Suffix == ".i")
    return Language::C;
  if (is_contained({".cpp", ".cc", ".cxx", ".C", ".ii"}, Suffix))
    return Language::CXX;
  if (Suffix == ".ll" || Suffix == ".bc")
    return Language::IR;
  return createStringError("'" + File +
                           "' is not a .c, .cpp, .ll or .bc file; the "
                           "program's own arguments go after '--'");
}

static Expected<std::unique_ptr<Module>> readIR(const std::string &File,
                                                LLVMContext &Context) {
  // Upgrading debug info would abort on an invalid module before we could
  // explain it.
  cl::getRegisteredOptions()
      .lookup("disable-auto-upgrade-debug-info")
      ->addOccurrence(0, "", "true");
  SMDiagnostic Failure;
  std::unique_ptr<Module> M = parseIRFile(File, Failure, Context);
  if (!M) {
    Failure.print(nullptr, errs());
    return make_error<ReportedError>();
  }
  std::string Problem;
  raw_string_ostream Stream(Problem);
  bool HasBadDebugInfo = false;
  if (verifyModule(*M, &Stream, &HasBadDebugInfo))
    return createStringError(
        "'" + File + "' is not valid LLVM IR: " + StringRef(Problem).rtrim());
  return M;
}

/// Writes \p File's host IR to \p Output; with \p Defer, its annotated IR.
static Error runClang(const std::string &File, const std::string &Output,
                      const CompileOptions &Options, bool Defer = false) {
  Expected<Language> Kind = languageOf(File);
  if (!Kind)
    return Kind.takeError();
  if (*Kind == Language::IR) {
    LLVMContext Scratch;
    if (Error Failure = readIR(File, Scratch).takeError())
      return Failure;
  }

  std::vector<std::string> Command = {clangPath(),
                                      "-c",
                                      "-emit-llvm",
                                      "-fPIC",
                                      "-fno-semantic-interposition",
                                      "-Qunused-arguments",
                                      "-Wno-override-module"};
  PluginOptions Plugin = Options.Plugin;
  Plugin.Defer = Defer;
  append_range(Command, pluginArguments(Plugin));
  append_range(Command, Options.ClangArguments);
  if (!Options.Standard.empty() &&
      StringRef(Options.Standard).contains("++") == (*Kind == Language::CXX))
    Command.push_back("-std=" + Options.Standard);
  append_values(Command, "-o", Output, File);

  std::string Problem;
  int Status =
      sys::ExecuteAndWait(clangPath(), to_vector_of<StringRef>(Command),
                          std::nullopt, {}, 0, 0, &Problem);
  if (Status < 0)
    return createStringError(Twine(clangPath()) + ": " + Problem);
  return Status == 0 ? Error::success() : make_error<ReportedError>();
}

static Error
withTemporaryDirectory(function_ref<Error(const std::string &)> Work) {
  SmallString<128> Directory;
  if (std::error_code Code =
          sys::fs::createUniqueDirectory("kfe-run", Directory))
    return createFileError(Directory, Code);
  scope_exit Remove([&] {
    if (sys::fs::remove_directories(Directory, /*IgnoreErrors=*/false))
      errs() << "kfe-run: warning: cannot remove '" << Directory << "'\n";
  });
  return Work(Directory.str().str());
}

static Error linkInto(Module &Program, std::unique_ptr<Module> Part,
                      const std::string &File) {
  std::string Problem;
  LLVMContext &Context = Program.getContext();
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Diagnostic, void *Text) {
        raw_string_ostream Stream(*static_cast<std::string *>(Text));
        DiagnosticPrinterRawOStream Printer(Stream);
        if (Diagnostic->getSeverity() == DS_Error)
          Diagnostic->print(Printer);
      },
      &Problem);
  bool Failed = Linker::linkModules(Program, std::move(Part));
  Context.setDiagnosticHandlerCallBack(nullptr);
  return Failed ? createStringError("cannot link '" + File + "': " + Problem)
                : Error::success();
}

/// Writes the host IR of \p Files to \p Output. They are linked before KFE sees
/// them, so that a loop may call into another file.
static Error compileTogether(ArrayRef<std::string> Files,
                             const std::string &Output,
                             const CompileOptions &Options) {
  if (Files.size() == 1)
    return runClang(Files.front(), Output, Options);
  LLVMContext Context;
  Module Program(Files.front(), Context);
  for (const std::string &File : Files) {
    if (Error Failure = runClang(File, Output, Options, /*Defer=*/true))
      return Failure;
    Expected<std::unique_ptr<Module>> Part = readIR(Output, Context);
    if (Error Failure =
            Part ? linkInto(Program, std::move(*Part), File) : Part.takeError())
      return Failure;
  }
  const std::string Linked = Output + ".linked.bc";
  if (Error Failure = writeToOutput(Linked, [&](raw_ostream &Stream) {
        WriteBitcodeToFile(Program, Stream);
        return Error::success();
      }))
    return Failure;
  return runClang(Linked, Output, Options);
}

Expected<std::unique_ptr<Module>>
kfe::compileProgram(ArrayRef<std::string> Files, const CompileOptions &Options,
                    LLVMContext &Context) {
  std::unique_ptr<Module> Program;
  if (Error Failure = withTemporaryDirectory([&](const std::string &Directory) {
        std::string Output = Directory + "/host.bc";
        if (Error Failure = compileTogether(Files, Output, Options))
          return Failure;
        return readIR(Output, Context).moveInto(Program);
      }))
    return Failure;
  return Program;
}

Error kfe::printStage(ArrayRef<std::string> Files, StringRef Suffix,
                      const CompileOptions &Options) {
  return withTemporaryDirectory([&](const std::string &Directory) -> Error {
    CompileOptions Saving = Options;
    append_values(Saving.ClangArguments, "-mllvm",
                  "-kfe-save-temps=" + Directory);
    if (Error Failure = compileTogether(Files, Directory + "/host.bc", Saving))
      return Failure;

    // An IR file's stages are named after the source that it came from.
    std::error_code Code;
    for (sys::fs::directory_iterator Entry(Directory, Code), End;
         Entry != End && !Code; Entry.increment(Code)) {
      if (!StringRef(Entry->path()).ends_with(Suffix))
        continue;
      auto Stage = MemoryBuffer::getFile(Entry->path());
      if (!Stage)
        return createFileError(Entry->path(), Stage.getError());
      outs() << (*Stage)->getBuffer();
      return Error::success();
    }
    errs() << "kfe-run: note: '" << join(Files, "', '")
           << (Files.size() == 1 ? "' has" : "' have")
           << " no loop to offload\n";
    return Error::success();
  });
}
