// kfe-translate: the backend alone.

#include "backend/Backend.h"
#include "backend/legalise/Passes.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace kfe;

static Error verify(const Module &M) {
  std::string Faults;
  raw_string_ostream OS(Faults);
  if (verifyModule(M, &OS))
    return createStringError("invalid IR: " + StringRef(Faults).rtrim());
  return Error::success();
}

/// Runs the named passes, or all of them, and returns the IR.
static Expected<std::string> runPasses(Module &M, ArrayRef<std::string> Names) {
  std::vector<legalise::Pass> Chosen;
  for (const std::string &Name : Names) {
    ArrayRef<legalise::Pass> All = legalise::pipeline();
    const auto *Found =
        find_if(All, [&](auto &Pass) { return Pass.Name == Name; });
    if (Name == "all")
      append_range(Chosen, All);
    else if (Found != All.end())
      Chosen.push_back(*Found);
    else
      return createStringError("there is no pass called '" + Name + "'");
  }
  for (const legalise::Pass &Pass : Chosen) {
    if (Error Failure = Pass.Run(M))
      return Failure;
    if (Error Failure = verify(M))
      return createStringError("after " + Pass.Name + ": " +
                               toString(std::move(Failure)));
  }
  std::string Text;
  raw_string_ostream(Text) << M;
  return Text;
}

static Expected<std::string> translate(Module &M, ArrayRef<std::string> Passes,
                                       Dialect Style) {
  if (Error Failure = verify(M))
    return Failure;
  if (!Passes.empty())
    return runPasses(M, Passes);
  Expected<OpenCLProgram> Program = translateToOpenCL(M, Style);
  if (!Program)
    return Program.takeError();
  return Program->Source;
}

int main(int argc, char **argv) {
  InitLLVM Init(argc, argv);
  cl::OptionCategory Own("kfe-translate options");
  cl::opt<std::string> Input(cl::Positional, cl::desc("<kernel IR>"),
                             cl::init("-"), cl::cat(Own));
  cl::opt<std::string> Output("o", cl::desc("Write to this file"),
                              cl::value_desc("file"), cl::init("-"),
                              cl::cat(Own));
  cl::list<std::string> Passes(
      "passes", cl::CommaSeparated, cl::value_desc("names"), cl::cat(Own),
      cl::desc("Run only these legalising passes, or 'all', and write IR"));
  cl::opt<bool> Hooks(
      "hooks", cl::cat(Own),
      cl::desc(
          "Add the macros through which the runtime avoids drivers' faults"));
  cl::HideUnrelatedOptions(Own);
  cl::SetVersionPrinter([](raw_ostream &Stream) {
    Stream << "kfe-translate (KFE) " KFE_VERSION "\n";
  });
  cl::ParseCommandLineOptions(argc, argv, "Translates kernel IR to OpenCL C\n");

  LLVMContext Context;
  SMDiagnostic Diagnostic;
  std::unique_ptr<Module> M = parseIRFile(Input, Diagnostic, Context);
  if (!M) {
    Diagnostic.print("kfe-translate", errs());
    return 1;
  }
  ExitOnError Check("kfe-translate: error: ");
  Expected<std::string> Text =
      translate(*M, Passes, Hooks ? Dialect::Hooked : Dialect::Plain);
  if (!Text)
    Check(createFileError(M->getModuleIdentifier(), Text.takeError()));
  Check(writeToOutput(Output, [&](raw_ostream &OS) {
    OS << *Text;
    return Error::success();
  }));
  return 0;
}
