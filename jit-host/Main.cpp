// kfe-run's command line.

#include "jit-host/Compile.h"
#include "jit-host/Execute.h"
#include "pass/driver/Toolchain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/WithColor.h"
#include <dlfcn.h>

using namespace llvm;
using namespace kfe;

namespace {

enum class Stage { AnnotatedIR, KernelIR, HostIR, OpenCL };

cl::OptionCategory Category("kfe-run options");

cl::list<std::string> Files(cl::Positional, cl::cat(Category),
                            cl::desc("FILE... [-- ARGS]"));
cl::list<std::string> Includes("I", cl::Prefix, cl::cat(Category),
                               cl::value_desc("directory"),
                               cl::desc("Search for headers here"));
cl::list<std::string> Macros("D", cl::Prefix, cl::cat(Category),
                             cl::value_desc("name[=value]"),
                             cl::desc("Define a macro"));
cl::opt<std::string> Level("O", cl::Prefix, cl::init("2"), cl::cat(Category),
                           cl::value_desc("level"),
                           cl::desc("Optimisation level (default 2)"));
cl::opt<std::string> Standard("std", cl::cat(Category),
                              cl::value_desc("standard"),
                              cl::desc("The C or C++ standard"));
cl::list<std::string> Libraries("l", cl::Prefix, cl::cat(Category),
                                cl::value_desc("name"),
                                cl::desc("Load a shared or static library"));
cl::list<std::string> LibraryDirectories("L", cl::Prefix, cl::cat(Category),
                                         cl::value_desc("directory"),
                                         cl::desc("Search for libraries here"));
cl::list<std::string> PassOptions("mllvm", cl::cat(Category),
                                  cl::value_desc("option"),
                                  cl::desc("Pass an option to LLVM or KFE.so"));
cl::list<std::string> ClangOptions(cl::Sink, cl::cat(Category));
cl::opt<bool> OffloadOpenMP("offload-openmp", cl::cat(Category),
                            cl::desc("Also offload OpenMP's worksharing loops "
                                     "(implies -fopenmp)"));
cl::opt<bool> OffloadOpenACC("offload-openacc", cl::cat(Category),
                             cl::desc("Also offload OpenACC"));
cl::alias OpenACC("fopenacc", cl::aliasopt(OffloadOpenACC));
cl::opt<bool> OffloadStdpar("offload-stdpar", cl::cat(Category),
                            cl::desc("Also offload C++'s parallel algorithms"));
cl::opt<bool>
    OffloadAuto("offload-auto", cl::cat(Category),
                cl::desc("Also offload loops that have no directive"));
cl::opt<bool> ListDevices("list-devices", cl::cat(Category),
                          cl::desc("List the OpenCL devices and exit"));
cl::opt<Stage> Emit(
    "emit", cl::cat(Category), cl::desc("Print a stage instead of running"),
    cl::values(clEnumValN(Stage::AnnotatedIR, "annotated-ir", "KFE's input"),
               clEnumValN(Stage::KernelIR, "kernel-ir", "The kernels' LLVM IR"),
               clEnumValN(Stage::HostIR, "host-ir", "The host's LLVM IR"),
               clEnumValN(Stage::OpenCL, "opencl", "The kernels' OpenCL C")));

} // namespace

static CompileOptions compileOptions() {
  CompileOptions Options{
      {"-O" + Level},
      Standard,
      {OffloadOpenMP, OffloadOpenACC, OffloadStdpar, OffloadAuto}};
  for (const std::string &Directory : Includes)
    append_values(Options.ClangArguments, "-I", Directory);
  for (const std::string &Macro : Macros)
    append_values(Options.ClangArguments, "-D", Macro);
  for (const std::string &Option : PassOptions)
    append_values(Options.ClangArguments, "-mllvm", Option);
  append_range(Options.ClangArguments, ClangOptions);
  return Options;
}

static Error listDevices() {
  Expected<void *> Runtime = loadRuntime();
  if (!Runtime)
    return Runtime.takeError();
  void *List = dlsym(*Runtime, "kfe_list_devices");
  if (!List)
    return createStringError(dlerror());
  return reinterpret_cast<int (*)()>(List)() == 0 ? Error::success()
                                                  : make_error<ReportedError>();
}

static Error printStages() {
  static constexpr StringRef Suffixes[] = {".annotated.ll", ".kernel.ll",
                                           ".host.ll", ".cl"};
  return printStage(Files, Suffixes[int(Emit.getValue())], compileOptions());
}

static Error run(ArrayRef<char *> ProgramArguments) {
  if (ListDevices)
    return listDevices();
  if (Files.empty())
    return createStringError("no input files; see 'kfe-run --help'");
  if (Emit.getNumOccurrences())
    return printStages();

  auto Context = std::make_unique<LLVMContext>();
  auto Program = compileProgram(Files, compileOptions(), *Context);
  if (!Program)
    return Program.takeError();
  ExecuteOptions Options{Libraries, LibraryDirectories, {Files.front()}};
  append_range(Options.Arguments, ProgramArguments);
  if (Level == "0")
    Options.Level = CodeGenOptLevel::None;
  return execute(std::move(*Program), std::move(Context), std::move(Options));
}

extern "C" int kfeRunMain(int Count, char **Values) {
  ArrayRef<char *> All(Values, Count);
  ArrayRef<char *> Own =
      All.take_until([](StringRef Argument) { return Argument == "--"; });
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](raw_ostream &Stream) {
    Stream << "kfe-run (KFE) " << version() << "\n";
  });
  cl::ParseCommandLineOptions(
      Own.size(), Own.data(),
      "Runs C, C++ and LLVM IR files, with their annotated loops on an OpenCL "
      "device.\n\n  ARGS go to the program. Other one-word options, such as "
      "-Rpass=kfe, go to Clang.\n");

  Error Failure = run(All.drop_front(std::min(Own.size() + 1, All.size())));
  if (!Failure)
    return 0;
  handleAllErrors(
      std::move(Failure), [](const ReportedError &) {},
      [](const ErrorInfoBase &Problem) {
        WithColor::error(errs(), "kfe-run") << Problem.message() << "\n";
      });
  return 1;
}
